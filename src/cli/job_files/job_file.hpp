#pragma once

#include <memory>
#include <string>
#include <vector>

#include "cli/command.hpp"

namespace geoshard {

/// The jobs of a JSON file, each with its options applied: one object or a list of them, whose key
/// "job" names the command and whose other keys are its flags. `path` is only for messages.
std::vector<std::unique_ptr<Command>> parse_job_file(const std::string& path,
                                                     const std::string& text);

}  // namespace geoshard
