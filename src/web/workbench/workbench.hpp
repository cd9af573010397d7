#pragma once

#include <optional>
#include <string>

namespace geoshard::web {

/// Changes to the root folder, prints the address and serves until the program is interrupted.
/// `description` is what `geoshard --describe` prints.
void run_workbench(const std::string& root, std::optional<int> port,
                   const std::string& description);

}  // namespace geoshard::web
