#include "core/system/terminal.hpp"

#include <cstdio>

#include "core/utf8.hpp"

namespace geoshard {

std::string printable(std::string_view text, std::string_view kept) {
  const std::string valid = repaired_utf8(text);
  std::string shown;
  for (std::size_t i = 0; i < valid.size(); ++i) {
    const auto byte = static_cast<unsigned char>(valid[i]);
    // U+0080 to U+009F, among them a one-character form of "ESC [".
    const bool is_high_control = byte == 0xC2 && static_cast<unsigned char>(valid[i + 1]) < 0xA0;
    const bool is_low_control =
        (byte < ' ' || byte == 127) && kept.find(valid[i]) == std::string_view::npos;
    if (is_high_control) ++i;
    if (is_high_control || is_low_control) {
      shown += "\xEF\xBF\xBD";
    } else {
      shown += valid[i];
    }
  }
  return shown;
}

void tell(std::string_view lines) { std::fputs(printable(lines, "\n").c_str(), stderr); }

}  // namespace geoshard
