#include "geometry/wkb.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>

#include "geometry/members.hpp"
#include "geometry/well_known.hpp"
#include "geoshard/error.hpp"

namespace geoshard {
namespace {

constexpr std::uint8_t native_order = std::endian::native == std::endian::little ? 1 : 0;

// PostGIS's extended form keeps flags in the type's high bits; ISO adds thousands.
constexpr std::uint32_t z_flag = 0x80000000;
constexpr std::uint32_t m_flag = 0x40000000;
constexpr std::uint32_t srid_flag = 0x20000000;

constexpr std::uint32_t polyhedral_surface_code = 15;
constexpr std::uint32_t tin_code = 16;
constexpr std::uint32_t triangle_code = 17;

class WkbReader {
 public:
  WkbReader(Bytes wkb, GeometryBuilder& builder) : wkb_(wkb), builder_(builder) {}

  GeometryView read() {
    builder_.clear();
    const GeometryType type = read_geometry(0);
    if (next_ != wkb_.size()) fail("more bytes follow the geometry");
    return builder_.finish(type);
  }

 private:
  [[noreturn]] void fail(const std::string& cause, const std::string& hint = {}) const {
    throw Error("bad WKB after byte " + std::to_string(next_) + ": " + cause, hint);
  }

  template <class T>
  T get() {
    if (wkb_.size() - next_ < sizeof(T)) fail("it ends within the geometry");
    auto bytes = load<std::array<char, sizeof(T)>>(wkb_.data() + next_);
    next_ += sizeof(T);
    if (swapped_) std::ranges::reverse(bytes);
    return std::bit_cast<T>(bytes);
  }

  GeometryType read_header() {
    const auto order = get<std::uint8_t>();
    if (order > 1) fail("the byte order is neither 0 nor 1");
    swapped_ = order != native_order;
    const auto word = get<std::uint32_t>();
    if ((word & srid_flag) != 0) get<std::uint32_t>();
    const std::uint32_t iso = word & ~(z_flag | m_flag | srid_flag);
    const std::uint32_t thousands = iso / 1000;
    dropped_ordinates_ = int{(word & z_flag) != 0 || thousands % 2 == 1} +
                         int{(word & m_flag) != 0 || thousands >= 2};
    const std::uint32_t code = thousands <= 3 ? iso % 1000 : 0;
    if (code == triangle_code) return GeometryType::polygon;
    if (code == tin_code || code == polyhedral_surface_code) return GeometryType::collection;
    if (code < 1 || code > 7) fail("unknown geometry type " + std::to_string(iso), curves_hint);
    return static_cast<GeometryType>(code);
  }

  Point read_point() {
    const Point point{get<double>(), get<double>()};
    for (int i = 0; i < dropped_ordinates_; ++i) get<double>();
    return point;
  }

  void add(Point point) {
    if (!std::isfinite(point.x) || !std::isfinite(point.y)) fail("a coordinate is not finite");
    builder_.add(point);
  }

  /// Returns whether it had any points.
  bool read_path(Part::Kind kind) {
    const auto count = get<std::uint32_t>();
    for (std::uint32_t i = 0; i < count; ++i) add(read_point());
    builder_.end_part(kind);
    return count > 0;
  }

  void read_polygon() {
    const auto rings = get<std::uint32_t>();
    const bool has_shell = rings > 0 && read_path(Part::Kind::shell);
    for (std::uint32_t ring = 1; ring < rings; ++ring) {
      if (read_path(Part::Kind::hole) && !has_shell) fail("a polygon has a hole but no outer ring");
    }
  }

  void read_members(GeometryType type, int depth) {
    const auto count = get<std::uint32_t>();
    for (std::uint32_t i = 0; i < count; ++i) {
      if (type == GeometryType::collection) {
        read_geometry(depth + 1);
        continue;
      }
      const GeometryType member = read_header();
      if (static_cast<int>(member) + 3 != static_cast<int>(type)) {
        fail("a multi-geometry has a member of another type");
      }
      read_body(member, depth);
    }
  }

  void read_body(GeometryType type, int depth) {
    if (type == GeometryType::point) {
      const Point point = read_point();
      if (!std::isnan(point.x) || !std::isnan(point.y)) add(point);  // Two NaNs stand for EMPTY.
      builder_.end_part(Part::Kind::point);
    } else if (type == GeometryType::line_string) {
      read_path(Part::Kind::line);
    } else if (type == GeometryType::polygon) {
      read_polygon();
    } else {
      read_members(type, depth);
    }
  }

  GeometryType read_geometry(int depth) {
    if (depth > most_nested_collections) fail(nested_too_deep());
    const GeometryType type = read_header();
    read_body(type, depth);
    return type;
  }

  Bytes wkb_;
  std::size_t next_ = 0;
  GeometryBuilder& builder_;
  bool swapped_ = false;
  int dropped_ordinates_ = 0;
};

void put_count(std::string& out, std::size_t count) { put(out, static_cast<std::uint32_t>(count)); }

void put_header(std::string& out, GeometryType type) {
  put(out, native_order);
  put(out, static_cast<std::uint32_t>(type));
}

void put_member(std::string& out, GeometryView geometry, const Member& member) {
  put_header(out, member.type);
  if (member.type == GeometryType::polygon) put_count(out, member.end - member.begin);
  for (std::size_t part = member.begin; part < member.end; ++part) {
    const std::span<const Point> points = geometry.points_of(part);
    if (member.type != GeometryType::point) put_count(out, points.size());
    out += bytes_of_all(points);
  }
}

}  // namespace

GeometryView read_wkb(Bytes wkb, GeometryBuilder& builder) {
  return WkbReader(wkb, builder).read();
}

void append_wkb(std::string& out, GeometryView geometry) {
  if (geometry.empty() && geometry.type() == GeometryType::point) {
    constexpr double nan = std::numeric_limits<double>::quiet_NaN();
    put_header(out, GeometryType::point);
    put(out, Point{nan, nan});
  } else if (geometry.empty() || has_members(geometry.type())) {
    std::size_t members = 0;
    for_each_member(geometry, [&](const Member&) { ++members; });
    put_header(out, geometry.type());
    put_count(out, members);
  }
  for_each_member(geometry, [&](const Member& member) { put_member(out, geometry, member); });
}

GeometryType type_of_wkb(Bytes wkb) {
  return static_cast<GeometryType>(load<std::uint32_t>(wkb.data() + 1));
}

void append_multi_wkb(std::string& out, Bytes wkb) {
  put_header(out, multi_of(type_of_wkb(wkb)));
  put_count(out, 1);
  out += wkb;
}

}  // namespace geoshard
