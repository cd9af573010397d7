#include "stores/input.hpp"

#include <fmt/format.h>

#include "stores/fields.hpp"

namespace geoshard::stores {

std::string Input::name() const {
  if (sources.size() == 1) return sources.front().name;
  return fmt::format("{} (with {} more)", sources.front().name, sources.size() - 1);
}

std::string Input::encode() const {
  std::string out;
  put_field(out, sources.size());
  for (const Source& source : sources) {
    put_field(out, source.name);
    put_field(out, source.digest);
  }
  put_field(out, selection);
  put_field(out, settings);
  put_field(out, sums_digest);
  put_field(out, rows.encode());
  for (const std::string& period : periods) put_field(out, period);
  return out;
}

Input Input::decode(std::string_view record) {
  Fields in(record);
  Input input;
  const auto count = in.number<std::size_t>();
  do {
    input.sources.push_back({std::string(in.text()), in.number<std::uint64_t>()});
  } while (input.sources.size() < count);
  input.selection = in.text();
  input.settings = in.text();
  input.sums_digest = in.number<std::uint64_t>();
  input.rows = RowSample::decode(in.text());
  while (!in.done()) input.periods.emplace(in.text());
  return input;
}

}  // namespace geoshard::stores
