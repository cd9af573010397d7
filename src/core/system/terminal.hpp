#pragma once

#include <string>
#include <string_view>

namespace geoshard {

/// Text that a terminal cannot take for a command: control characters, other than those in `kept`,
/// and bytes that are not UTF-8 become U+FFFD.
std::string printable(std::string_view text, std::string_view kept = {});

/// Writes whole lines to standard error, made printable. A log that cannot be written ends no job.
void tell(std::string_view lines);

}  // namespace geoshard
