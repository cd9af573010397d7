#include "io/write/row_preference.hpp"

#include <algorithm>
#include <bit>
#include <optional>
#include <vector>

#include "core/hash.hpp"
#include "core/numbers/number.hpp"

namespace geoshard {
namespace {

using Row = std::span<const Value>;

/// Empty unless the table has them all.
std::vector<std::size_t> find_all(std::span<const Column> columns,
                                  std::initializer_list<std::string_view> names) {
  std::vector<std::size_t> places;
  for (const std::string_view name : names) {
    const auto found = std::ranges::find(columns, name, &Column::name);
    if (found == columns.end()) return {};
    places.push_back(found - columns.begin());
  }
  return places;
}

/// A file's values come as text.
std::uint64_t count_in(const Value& value) {
  if (const auto* const text = std::get_if<Bytes>(&value)) return parse_integer(*text).value_or(0);
  const auto* const count = std::get_if<std::int64_t>(&value);
  return count != nullptr ? *count : 0;
}

/// Of an ISO time, a number that rises with it.
std::uint64_t digits_of(const Value& value) {
  const auto* const text = std::get_if<Bytes>(&value);
  if (text == nullptr) return count_in(value);
  std::uint64_t number = 0;
  for (const char digit : text->substr(0, 19)) {
    if (digit >= '0' && digit <= '9') number = (10 * number) + (digit - '0');
  }
  return number;
}

}  // namespace

std::uint64_t hash_of_values(Row row) {
  std::uint64_t hash = 0;
  for (const Value& value : row) {
    std::uint64_t bits = 0;
    if (const auto* const whole = std::get_if<std::int64_t>(&value)) bits = *whole;
    if (const auto* const real = std::get_if<double>(&value))
      bits = std::bit_cast<std::uint64_t>(*real);
    if (const auto* const text = std::get_if<Bytes>(&value)) bits = hash_bytes(*text);
    if (const auto* const shape = std::get_if<GeometryView>(&value); shape && !shape->empty())
      bits = hash_bytes(bytes_of(shape->points().front()));
    hash = mix(hash + bits + 1);
  }
  return hash;
}

RowPreference preference_for(std::span<const Column> columns) {
  if (const auto at = find_all(columns, {"level", "count", "cell"}); !at.empty()) {
    return {"the coarsest levels, and the fullest cells of the last of them", [at](Row row) {
              constexpr int count_bits = 56;
              return Claim{((count_in(row[at[0]]) + 1) << count_bits) - count_in(row[at[1]]),
                           hash_of_values(row)};
            }};
  }
  if (const auto at = find_all(columns, {"trips", "origin_cell"}); !at.empty()) {
    return {"those with the most trips",
            [at](Row row) { return Claim{~count_in(row[at[0]]), hash_of_values(row)}; }};
  }
  if (const auto at = find_all(columns, {"role", "rep_obj", "rep_traj", "rep_sub"}); !at.empty()) {
    return {"a random choice of outliers and of clusters, of which one may lack members",
            [at](Row row) {
              const Bytes* const role = std::get_if<Bytes>(&row[at[0]]);
              const std::uint64_t own = hash_of_values(row);
              if (role == nullptr || *role == "O") return Claim{own};
              const Value cluster[] = {row[at[1]], row[at[2]], row[at[3]]};
              return Claim{hash_of_values(cluster), *role == "R" ? 0 : own};
            }};
  }
  auto start = find_all(columns, {"date", "arrival_count"});
  if (start.empty()) start = find_all(columns, {"startDate", "difference"});
  if (!start.empty()) {
    return {"the latest", [at = start[0]](Row row) {
              return Claim{~digits_of(row[at]) - 1, hash_of_values(row)};
            }};
  }
  return {"a random choice", [](Row row) { return Claim{hash_of_values(row)}; }};
}

}  // namespace geoshard
