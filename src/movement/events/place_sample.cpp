#include "movement/events/place_sample.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "io/formats/field_kinds.hpp"
#include "io/read/columns/columns.hpp"

namespace geoshard {

std::size_t count_places(const TableSchema& schema, std::size_t column,
                         FunctionRef<bool(const Event&)> test) {
  const FieldReader reader(TimeParser(), TimeZone(), schema.decimal_mark);
  return std::ranges::count_if(sample_values(schema, column), [&](const std::string& value) {
    try {
      Event event;
      reader.read_location(value, event);
      return test(event);
    } catch (const BadEvent&) {
      return false;  // The row is rejected when it is read, with its line.
    }
  });
}

bool holds_points(const TableSchema& schema, std::size_t column) {
  const auto is_point = [](const Event& event) { return event.place == Event::Place::point; };
  const auto is_empty_point = [](const std::string& value) {
    return lower_case(value).starts_with("point") && looks_like_geometry(value);
  };
  return count_places(schema, column, is_point) > 0 ||
         std::ranges::any_of(sample_values(schema, column), is_empty_point);
}

}  // namespace geoshard
