#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace geoshard {

// Quantities as users type them. Each parser throws a UsageError that lists its units.

/// "15min", "2h"; a bare number counts `bare_unit_s`.
double parse_duration_s(std::string_view text, double bare_unit_s = 1);

/// "500m", "2km"; a bare number is metres.
double parse_length_m(std::string_view text);

/// "200km/h", "30kn"; a bare number is metres per second.
double parse_speed_m_per_s(std::string_view text);

/// "2GiB", "500MB"; a bare number is bytes.
std::uint64_t parse_size_bytes(std::string_view text);

std::string format_size(double bytes);

}  // namespace geoshard
