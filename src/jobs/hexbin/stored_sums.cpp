#include "jobs/hexbin/stored_sums.hpp"

#include <algorithm>
#include <cmath>

#include "core/numbers/number.hpp"
#include "core/text.hpp"
#include "geoshard/error.hpp"

namespace geoshard::hexbin {

std::string StoredSums::text() const {
  std::string out = has_area ? "a" : "";
  append_integer(out, count);
  if (!values) return out;
  append_integer(out += ',', static_cast<std::int64_t>(values->count.value));
  if (!has_sum()) return out;
  append_number(out += ',', values->min.value);
  append_number(out += ',', values->max.value);
  const std::vector<double> terms = values->sum.terms();
  for (std::size_t i = 0; i < terms.size(); ++i) {
    append_number(out += i == 1 ? ';' : ',', checked_sum(terms[i]));
  }
  return out;
}

StoredSums StoredSums::parse(std::string_view text) {
  StoredSums sums{.has_area = text.starts_with('a')};
  std::string_view rest = text.substr(sums.has_area ? 1 : 0);
  const auto next = [&](auto read) {
    const std::size_t end = std::min(rest.find_first_of(",;"), rest.size());
    const auto number = read(rest.substr(0, end));
    if (!number) {
      throw Error("the store has a row whose figures cannot be read: " + excerpt(text),
                  "correct the row, or give --replace");
    }
    rest.remove_prefix(std::min(end + 1, rest.size()));
    return *number;
  };
  const auto real = [](std::string_view field) { return parse_number(field); };
  sums.count = next(parse_integer);
  if (rest.empty()) return sums;
  Statistics& values = sums.values.emplace();
  values.count.value = next(parse_integer);
  if (rest.empty()) return sums;
  values.min.value = next(real);
  values.max.value = next(real);
  do {
    values.sum.add(next(real));
  } while (!rest.empty());
  return sums;
}

double checked_sum(double sum) {
  if (std::isinf(sum)) {
    throw Error("the sum of a cell's values is beyond 1.8e308, the greatest number",
                "if such a value stands for 'unknown', leave it out with --where");
  }
  return sum;
}

std::string add_sums(std::string_view some, std::string_view others) {
  StoredSums sums = StoredSums::parse(some);
  const StoredSums more = StoredSums::parse(others);
  sums.has_area |= more.has_area;
  sums.count += more.count;
  merge_into(sums.values, more.values);
  return sums.text();
}

}  // namespace geoshard::hexbin
