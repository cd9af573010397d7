#pragma once

#include <string>

namespace geoshard {

/// Every command with its typed options, as JSON, for programs that call geoshard.
std::string describe_commands();

}  // namespace geoshard
