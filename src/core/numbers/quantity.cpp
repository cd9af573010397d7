#include "core/numbers/quantity.hpp"

#include <fmt/format.h>

#include <initializer_list>

#include "core/numbers/number.hpp"
#include "core/text.hpp"
#include "geoshard/error.hpp"

namespace geoshard {
namespace {

struct Unit {
  std::string_view name;
  double size;
};

double parse_quantity(std::string_view text, std::string_view what, double bare_size,
                      std::initializer_list<Unit> units) {
  const std::size_t unit_start = text.find_last_of("0123456789.") + 1;
  const auto number = parse_number(text.substr(0, unit_start));
  const std::string name = lower_case(trim(text.substr(unit_start)));
  double size = name.empty() ? bare_size : 0;
  std::string names;
  for (const Unit& unit : units) {
    if (lower_case(unit.name) == name) size = unit.size;
    names += fmt::format("{}{}", names.empty() ? "" : ", ", unit.name);
  }
  if (!number || size == 0 || *number < 0 || *number * size > 1e18) {
    throw UsageError(fmt::format("{} is not a {}", excerpt(text), what),
                     "give a number that is not negative, and one of the units " + names);
  }
  return *number * size;
}

}  // namespace

double parse_duration_s(std::string_view text, double bare_unit_s) {
  return parse_quantity(text, "duration", bare_unit_s,
                        {{"ms", 0.001}, {"s", 1}, {"min", 60}, {"h", 3600}, {"d", 86400}});
}

double parse_length_m(std::string_view text) {
  return parse_quantity(text, "length", 1,
                        {{"m", 1}, {"km", 1000}, {"ft", 0.3048}, {"mi", 1609.344}, {"nmi", 1852}});
}

double parse_speed_m_per_s(std::string_view text) {
  return parse_quantity(text, "speed", 1,
                        {{"m/s", 1}, {"km/h", 1 / 3.6}, {"mph", 0.44704}, {"kn", 1852 / 3600.0}});
}

std::uint64_t parse_size_bytes(std::string_view text) {
  return static_cast<std::uint64_t>(parse_quantity(text, "size", 1,
                                                   {{"KiB", 0x1p10},
                                                    {"MiB", 0x1p20},
                                                    {"GiB", 0x1p30},
                                                    {"TiB", 0x1p40},
                                                    {"kB", 1e3},
                                                    {"MB", 1e6},
                                                    {"GB", 1e9},
                                                    {"TB", 1e12},
                                                    {"K", 0x1p10},
                                                    {"M", 0x1p20},
                                                    {"G", 0x1p30},
                                                    {"B", 1}}));
}

std::string format_size(double bytes) {
  if (bytes < 1024) return fmt::format("{:.0f} B", bytes);
  std::size_t power = 0;
  while (bytes >= 1024 * 1024 && power < 3) {
    bytes /= 1024;
    ++power;
  }
  return fmt::format("{:.1f} {}iB", bytes / 1024, "KMGT"[power]);
}

}  // namespace geoshard
