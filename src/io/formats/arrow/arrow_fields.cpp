#include "io/formats/arrow/arrow_fields.hpp"

#include <algorithm>
#include <string_view>
#include <utility>

#include "core/bytes.hpp"
#include "core/numbers/number.hpp"
#include "core/text.hpp"

namespace geoshard {
namespace {

using Storage = ArrowField::Storage;
using Meaning = ArrowField::Meaning;

std::string metadata_value(const ArrowSchema& schema, std::string_view key) {
  const char* at = schema.metadata;
  if (at == nullptr) return {};
  const auto next_number = [&at] { return load<std::int32_t>(std::exchange(at, at + 4)); };
  const auto next_text = [&] {
    const std::int32_t size = next_number();
    return std::string_view(std::exchange(at, at + size), size);
  };
  for (std::int32_t pairs = next_number(); pairs > 0; --pairs) {
    const bool is_wanted = next_text() == key;
    const std::string_view value = next_text();
    if (is_wanted) return std::string(value);
  }
  return {};
}

int number_in(std::string_view text) { return static_cast<int>(parse_integer(text).value_or(0)); }

bool read_time_format(std::string_view format, ArrowField& field) {
  constexpr std::int64_t second_ns = 1'000'000'000;
  const char unit = format[2];
  field.storage = Storage::signed_integers;
  field.width = format == "tdD" || format == "tts" || format == "ttm" ? 4 : 8;
  field.unit_ns = unit == 'D'   ? 86'400 * second_ns
                  : unit == 's' ? second_ns
                  : unit == 'm' ? 1'000'000
                  : unit == 'u' ? 1000
                                : 1;
  if (format[1] == 'd') field.meaning = Meaning::date;
  if (format[1] == 't') field.meaning = Meaning::clock;
  if (format[1] == 's') field.meaning = Meaning::timestamp;
  field.in_utc = format.size() > 4;  // A zone follows the colon.
  return format[1] != 'i';
}

/// Takes a format string of the C data interface. False if it has no single value.
bool read_format(std::string_view format, ArrowField& field) {
  const auto is = [&field](Storage storage, int width) {
    field.storage = storage;
    field.width = width;
    return true;
  };
  if (format.starts_with('t')) return read_time_format(format, field);
  if (format.starts_with("w:")) return is(Storage::fixed_bytes, number_in(format.substr(2)));
  if (format.starts_with("d:")) {
    const std::vector<std::string> parts = split(format.substr(2), ',');
    field.meaning = Meaning::decimal;
    field.digits = number_in(parts[0]);
    field.decimals = number_in(parts[1]);
    return is(Storage::fixed_bytes, parts.size() > 2 ? number_in(parts[2]) / 8 : 16);
  }
  if (format == "u" || format == "U" || format == "vu") field.meaning = Meaning::text;
  if (format == "vu" || format == "vz") return is(Storage::views, 16);
  if (format == "u" || format == "z") return is(Storage::bytes, 4);
  if (format == "U" || format == "Z") return is(Storage::bytes, 8);
  if (format == "b") return is(Storage::bits, 0);
  constexpr auto absent = std::string_view::npos;
  if (const auto i = Bytes("csil").find(format); i != absent)
    return is(Storage::signed_integers, 1 << i);
  if (const auto i = Bytes("CSIL").find(format); i != absent)
    return is(Storage::unsigned_integers, 1 << i);
  if (const auto i = Bytes("efg").find(format); i != absent) return is(Storage::reals, 2 << i);
  return format == "n";
}

int count_leaves(const ArrowSchema& schema) {
  int leaves = schema.n_children == 0 ? 1 : 0;
  for (int i = 0; i < schema.n_children; ++i) leaves += count_leaves(*schema.children[i]);
  return leaves;
}

void add_members(const ArrowSchema& parent, const ArrowField& place, ArrowFields& fields);

/// `field` comes with its name and place.
void add_field(const ArrowSchema& schema, ArrowField field, ArrowFields& fields) {
  const std::string_view format = schema.format;
  const std::string extension = metadata_value(schema, "ARROW:extension:name");
  if (extension.starts_with("geoarrow.") || extension == "ogc.wkb") {
    const std::string encoding = extension.substr(extension.find('.') + 1);
    fields.geometries.push_back(
        {field.name, encoding, metadata_value(schema, "ARROW:extension:metadata")});
    fields.encodings.emplace(field.name, encoding);
  }
  const auto stated = fields.encodings.find(field.name);
  const std::string encoding = stated == fields.encodings.end() ? "" : stated->second;
  // The x and y of points are columns of their own, which are read faster.
  const bool has_axes = encoding == "point" && (format == "+s" || format.starts_with("+w:"));
  if (auto shapes = has_axes ? std::nullopt : NativeShapes::of(schema, encoding)) {
    field.shapes = std::move(shapes);
    field.leaves = count_leaves(schema);
    return fields.columns.push_back(std::move(field));
  }
  if (format == "+s") {
    field.name += '.';
    return add_members(schema, field, fields);
  }
  if (has_axes && number_in(format.substr(3)) >= 2) {
    field.members = number_in(format.substr(3));
    field.path.push_back(0);
    for (const char* const axis : {".x", ".y"}) {
      ArrowField coordinate = field;
      coordinate.name += axis;
      add_field(*schema.children[0], coordinate, fields);
      ++field.member;
    }
    return;
  }
  if (schema.dictionary != nullptr) {
    read_format(format, field);
    field.index_storage = std::exchange(field.storage, Storage::nulls);
    field.index_width = field.width;
  }
  if (!read_format(schema.dictionary != nullptr ? schema.dictionary->format : format, field)) {
    return fields.unread.push_back(field.name);
  }
  if (extension == "arrow.uuid") field.meaning = Meaning::uuid;
  fields.columns.push_back(std::move(field));
}

void add_members(const ArrowSchema& parent, const ArrowField& place, ArrowFields& fields) {
  int leaf = place.leaf;
  for (int i = 0; i < parent.n_children; ++i) {
    const ArrowSchema& child = *parent.children[i];
    ArrowField field{place.name + (child.name == nullptr ? "" : child.name), place.path, leaf};
    field.path.push_back(i);
    add_field(child, std::move(field), fields);
    leaf += count_leaves(child);
  }
}

}  // namespace

std::optional<ColumnType> ArrowField::type() const {
  if (shapes) return ColumnType{ValueType::binary};
  switch (meaning) {
    case Meaning::date:
      return ColumnType{ValueType::date};
    case Meaning::timestamp:
      return ColumnType{in_utc ? ValueType::time : ValueType::clock_time};
    case Meaning::decimal:
      if (digits > ColumnType::most_digits || decimals < 0 || decimals > digits)
        return ColumnType();
      return ColumnType{ValueType::decimal, digits, decimals};
    case Meaning::plain:
      break;
    default:
      return ColumnType();
  }
  switch (storage) {
    case Storage::nulls:
      return ColumnType();
    case Storage::bits:
      return ColumnType{ValueType::boolean};
    case Storage::unsigned_integers:
      if (width == 8) return std::nullopt;
      [[fallthrough]];
    case Storage::signed_integers:
      return ColumnType{ValueType::integer};
    case Storage::reals:
      return ColumnType{ValueType::real};
    default:
      return ColumnType{ValueType::binary};
  }
}

ArrowFields::ArrowFields(const ArrowSchema& schema, GeoEncodings stated)
    : encodings(std::move(stated)) {
  add_members(schema, {}, *this);
}

}  // namespace geoshard
