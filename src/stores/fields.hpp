#pragma once

#include <charconv>
#include <concepts>
#include <string>
#include <string_view>

#include "geoshard/error.hpp"

// What a store remembers is written as netstrings, "5:hello,", which take any bytes and are the
// same on every machine.

namespace geoshard::stores {

inline void put_field(std::string& out, std::string_view text) {
  (((out += std::to_string(text.size())) += ':') += text) += ',';
}

void put_field(std::string& out, std::integral auto number) {
  put_field(out, std::to_string(number));
}

class Fields {
 public:
  explicit Fields(std::string_view all) : rest_(all) {}

  bool done() const { return rest_.empty(); }

  std::string_view text() {
    const std::size_t colon = rest_.find(':');
    const auto size = parse<std::size_t>(rest_.substr(0, colon));
    if (colon == std::string_view::npos || size >= rest_.size() - colon - 1) fail();
    const std::string_view field = rest_.substr(colon + 1, size);
    rest_.remove_prefix(colon + size + 2);
    return field;
  }

  template <std::integral Number>
  Number number() {
    return parse<Number>(text());
  }

 private:
  template <std::integral Number>
  static Number parse(std::string_view digits) {
    Number value = 0;
    const char* const last = std::to_address(digits.end());
    const auto [end, error] = std::from_chars(std::to_address(digits.begin()), last, value);
    if (error != std::errc() || end != last) fail();
    return value;
  }

  [[noreturn]] static void fail() {
    throw Error("the store's record of its inputs is damaged",
                "restore it from a backup, or load all inputs into a new store");
  }

  std::string_view rest_;
};

}  // namespace geoshard::stores
