#pragma once

#include <map>
#include <string>
#include <vector>

namespace geoshard {

/// Keys under `configurations`, and their values.
using JedaiKeys = std::map<std::string, std::string>;

struct JedaiJob {
  std::vector<std::string> arguments;  ///< They start with "join".
  std::vector<std::string> notices;    ///< About keys that have no effect here.
  std::string output_folder;           ///< If not empty, it must exist before the join runs.
};

/// The join that a configuration file of JedAI-spatial asks for. Throws a UsageError that names a
/// key whose result the join cannot give. `path` is only for messages.
JedaiJob jedai_arguments(const std::string& path, const std::string& text,
                         const JedaiKeys& overrides);

}  // namespace geoshard
