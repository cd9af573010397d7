#include "io/formats/arrow/native_shapes.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include "core/bytes.hpp"
#include "core/numbers/number.hpp"
#include "core/text.hpp"
#include "geometry/well_known/wkb_header.hpp"
#include "io/formats/arrow/arrow_buffers.hpp"

namespace geoshard {
namespace {

struct Encoding {
  std::string_view name;
  int lists;
};

/// In the order of GeometryType, which a union's type ids follow too.
constexpr auto encodings = std::to_array<Encoding>({{"point", 0},
                                                    {"linestring", 1},
                                                    {"polygon", 2},
                                                    {"multipoint", 1},
                                                    {"multilinestring", 2},
                                                    {"multipolygon", 3},
                                                    {"geometrycollection", 1}});

/// The bytes of its offsets; 0 if it is no list.
int offset_bytes(std::string_view format) { return format == "+l" ? 4 : format == "+L" ? 8 : 0; }

int number_in(std::string_view text) { return static_cast<int>(parse_integer(text).value_or(0)); }

bool is_null(const ArrowArray& array, std::int64_t slot) {
  return array.null_count != 0 && array.buffers[0] != nullptr && !bit_at(buffer_of(array, 0), slot);
}

}  // namespace

std::optional<NativeShapes> NativeShapes::of(const ArrowSchema& type, std::string_view encoding) {
  if (encoding == "geometry") return choice_of(type);
  NativeShapes shapes;
  if (encoding == "box") {
    if (type.n_children < 4 || std::string_view(type.format) != "+s") return std::nullopt;
    shapes.kind_ = Kind::members;
    shapes.is_box_ = true;
    const auto axes = static_cast<int>(type.n_children / 2);
    shapes.places_ = {0, 1, axes, axes + 1};
    const auto adds = [&](int place) { return shapes.add_real(*type.children[place]); };
    return std::ranges::all_of(shapes.places_, adds) ? std::optional(shapes) : std::nullopt;
  }
  const auto* const found = std::ranges::find(encodings, encoding, &Encoding::name);
  if (found == encodings.end()) return std::nullopt;
  if (found != &encodings.back()) {
    auto plain = nested(type, found->lists);
    if (plain) plain->type_ = static_cast<GeometryType>(found - encodings.begin() + 1);
    return plain;
  }
  shapes.kind_ = Kind::list;
  shapes.width_ = offset_bytes(type.format);
  auto members = shapes.width_ == 0 ? std::nullopt : choice_of(*type.children[0]);
  if (!members) return std::nullopt;
  shapes.children_.push_back(std::move(*members));
  return shapes;
}

std::optional<NativeShapes> NativeShapes::nested(const ArrowSchema& type, int lists) {
  const std::string_view format = type.format;
  NativeShapes shapes;
  shapes.kind_ = Kind::list;
  shapes.width_ = offset_bytes(format);
  if (lists > 0) {
    auto inner = shapes.width_ == 0 ? std::nullopt : nested(*type.children[0], lists - 1);
    if (!inner) return std::nullopt;
    shapes.children_.push_back(std::move(*inner));
    return shapes;
  }
  if (format == "+s") {
    shapes.kind_ = Kind::members;
    const std::span members(type.children, type.n_children);
    for (const std::string_view axis : {"x", "y"}) {
      const auto found = std::ranges::find_if(members, [axis](const ArrowSchema* member) {
        return member->name != nullptr && member->name == axis;
      });
      if (found == members.end() || !shapes.add_real(**found)) return std::nullopt;
      shapes.places_.push_back(static_cast<int>(found - members.begin()));
    }
    return shapes;
  }
  // Parquet itself has no lists of fixed size, so interleaved coordinates may be in plain ones.
  if (format.starts_with("+w:")) {
    shapes.kind_ = Kind::fixed_list;
    shapes.width_ = number_in(format.substr(3));
  }
  if (shapes.width_ == 0 || !shapes.add_real(*type.children[0])) return std::nullopt;
  return shapes;
}

std::optional<NativeShapes> NativeShapes::choice_of(const ArrowSchema& type) {
  const std::string_view format = type.format;
  if (!format.starts_with("+ud:")) return std::nullopt;
  const std::vector<std::string> ids = split(format.substr(4), ',');
  NativeShapes shapes;
  shapes.kind_ = Kind::choice;
  for (int i = 0; i < type.n_children; ++i) {
    shapes.places_.push_back(number_in(ids[i]));
    const int code = shapes.places_.back() % 10;  // The tens tell Z and M.
    auto member =
        code < 1 || code > 7 ? std::nullopt : of(*type.children[i], encodings[code - 1].name);
    if (!member) return std::nullopt;
    shapes.children_.push_back(std::move(*member));
  }
  return shapes;
}

bool NativeShapes::add_real(const ArrowSchema& type) {
  const std::string_view format = type.format;
  children_.emplace_back().width_ = format == "g" ? 8 : 4;
  return format == "g" || format == "f";
}

std::pair<std::int64_t, std::int64_t> NativeShapes::range_at(const ArrowArray& array,
                                                             std::int64_t slot) const {
  const auto start_of = [&](std::int64_t list) -> std::int64_t {
    if (kind_ == Kind::fixed_list) return list * width_;
    const char* const at = buffer_of(array, 1) + (list * width_);
    return width_ == 4 ? load<std::int32_t>(at) : load<std::int64_t>(at);
  };
  const std::int64_t shift = array.children[0]->offset;
  return {start_of(slot) + shift, start_of(slot + 1) + shift};
}

/// NaN where there is none.
double NativeShapes::number_at(const ArrowArray& array, std::int64_t slot, int axis) const {
  if (is_null(array, slot)) return std::nan("");
  if (kind_ == Kind::real) {
    const char* const at = buffer_of(array, 1) + (slot * width_);
    return width_ == 8 ? load<double>(at) : load<float>(at);
  }
  if (kind_ == Kind::members) {
    const ArrowArray& member = *array.children[places_[axis]];
    return children_[axis].number_at(member, slot + member.offset, 0);
  }
  const auto [begin, end] = range_at(array, slot);
  if (begin + axis >= end) return std::nan("");
  return children_[0].number_at(*array.children[0], begin + axis, 0);
}

void NativeShapes::put_body(std::string& wkb, GeometryType type, const ArrowArray& array,
                            std::int64_t slot) const {
  if (type == GeometryType::point) {
    return put(wkb, Point{number_at(array, slot, 0), number_at(array, slot, 1)});
  }
  const auto [begin, end] = range_at(array, slot);
  put(wkb, static_cast<std::uint32_t>(end - begin));
  for (std::int64_t item = begin; item < end; ++item) {
    if (type == GeometryType::collection) {
      const std::size_t before = wkb.size();
      children_[0].append_wkb(wkb, *array.children[0], item);
      if (wkb.size() > before) continue;
      put_wkb_header(wkb, GeometryType::collection);  // An empty member stands for a null one.
      put(wkb, std::uint32_t{0});
      continue;
    }
    const bool is_multi = type >= GeometryType::multi_point;
    const auto inner = static_cast<GeometryType>(static_cast<int>(type) - (is_multi ? 3 : 1));
    if (is_multi) put_wkb_header(wkb, inner);
    children_[0].put_body(wkb, inner, *array.children[0], item);
  }
}

void NativeShapes::append_wkb(std::string& wkb, const ArrowArray& array, std::int64_t slot) const {
  if (kind_ == Kind::choice) {
    const auto chosen =
        std::ranges::find(places_, load<std::int8_t>(buffer_of(array, 0) + slot)) - places_.begin();
    const ArrowArray& member = *array.children[chosen];
    const auto place = load<std::int32_t>(buffer_of(array, 1) + (slot * 4));
    return children_[chosen].append_wkb(wkb, member, place + member.offset);
  }
  if (is_null(array, slot)) return;
  if (!is_box_) {
    put_wkb_header(wkb, type_);
    return put_body(wkb, type_, array, slot);
  }
  const double west = number_at(array, slot, 0);
  const double south = number_at(array, slot, 1);
  const double east = number_at(array, slot, 2);
  const double north = number_at(array, slot, 3);
  if (!(south <= north)) return;  // It is empty.
  put_wkb_header(wkb, GeometryType::polygon);
  put(wkb, std::array<std::uint32_t, 2>{1, 5});
  put(wkb, std::array{west, south, east, south, east, north, west, north, west, south});
}

}  // namespace geoshard
