#include "geometry/well_known/wkb.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>

#include "geometry/members.hpp"
#include "geometry/well_known/well_known.hpp"
#include "geometry/well_known/wkb_header.hpp"
#include "geoshard/error.hpp"

namespace geoshard {
namespace {

constexpr std::uint8_t native_order = std::endian::native == std::endian::little ? 1 : 0;

// PostGIS's extended form keeps flags in the type's high bits; ISO adds thousands.
constexpr std::uint32_t z_flag = 0x80000000;
constexpr std::uint32_t m_flag = 0x40000000;
constexpr std::uint32_t srid_flag = 0x20000000;

/// The first seven are those of GeometryType.
enum class Code : std::uint8_t {
  point = 1,
  line_string,
  polygon,
  multi_point,
  multi_line_string,
  multi_polygon,
  collection,
  circular_string,
  compound_curve,
  curve_polygon,
  multi_curve,
  multi_surface,
  polyhedral_surface = 15,
  tin,
  triangle,
};

GeometryType stored_type(Code code) {
  switch (code) {
    case Code::circular_string:
    case Code::compound_curve:
      return GeometryType::line_string;
    case Code::curve_polygon:
    case Code::triangle:
      return GeometryType::polygon;
    case Code::multi_curve:
      return GeometryType::multi_line_string;
    case Code::multi_surface:
      return GeometryType::multi_polygon;
    case Code::polyhedral_surface:
    case Code::tin:
      return GeometryType::collection;
    default:
      return static_cast<GeometryType>(code);
  }
}

class WkbReader {
 public:
  WkbReader(Bytes wkb, GeometryBuilder& builder) : wkb_(wkb), builder_(builder), paths_(builder) {}

  GeometryView read() {
    builder_.clear();
    const GeometryType type = read_geometry(0);
    if (next_ != wkb_.size()) fail("more bytes follow the geometry");
    return builder_.finish(type);
  }

  const Mendings& mendings() const { return paths_.mendings(); }

 private:
  [[noreturn]] void fail(const std::string& cause) const {
    throw Error("bad WKB after byte " + std::to_string(next_) + ": " + cause);
  }

  template <class T>
  T get() {
    if (wkb_.size() - next_ < sizeof(T)) fail("it ends within the geometry");
    auto bytes = load<std::array<char, sizeof(T)>>(wkb_.data() + next_);
    next_ += sizeof(T);
    if (swapped_) std::ranges::reverse(bytes);
    return std::bit_cast<T>(bytes);
  }

  Code read_header() {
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
    if (code < 1 || code == 13 || code == 14 || code > 17) {
      fail("unknown geometry type " + std::to_string(iso));
    }
    return static_cast<Code>(code);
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

  /// Adds to the open path.
  void read_curve(Code code) {
    if (stored_type(code) != GeometryType::line_string) fail("a ring or piece is no curve");
    const auto count = get<std::uint32_t>();
    if (code == Code::compound_curve) {
      for (std::uint32_t i = 0; i < count; ++i) read_piece();
      return;
    }
    const std::size_t first = code == Code::circular_string ? paths_.position() : 0;
    for (std::uint32_t i = 0; i < count; ++i) add(read_point());
    if (code == Code::circular_string) paths_.divide_arcs(first);
  }

  void read_piece() {
    const Code code = read_header();
    if (code == Code::compound_curve) fail("a compound curve holds another");
    const std::size_t first = paths_.position();
    read_curve(code);
    paths_.join_piece(first);
  }

  void read_polygon(Code code) {
    const auto read_ring = [&](Part::Kind kind) {
      read_curve(code == Code::curve_polygon ? read_header() : Code::line_string);
      return paths_.end_path(kind);
    };
    const auto rings = get<std::uint32_t>();
    const bool has_shell = rings > 0 && read_ring(Part::Kind::shell);
    for (std::uint32_t ring = 1; ring < rings; ++ring) {
      if (read_ring(Part::Kind::hole) && !has_shell) fail("a polygon has a hole but no outer ring");
    }
  }

  void read_members(GeometryType type, int depth) {
    const auto count = get<std::uint32_t>();
    for (std::uint32_t i = 0; i < count; ++i) {
      if (type == GeometryType::collection) {
        read_geometry(depth + 1);
        continue;
      }
      const Code member = read_header();
      if (has_members(stored_type(member)) || multi_of(stored_type(member)) != type) {
        fail("a multi-geometry has a member of another type");
      }
      read_body(member, depth);
    }
  }

  void read_body(Code code, int depth) {
    const GeometryType type = stored_type(code);
    if (type == GeometryType::point) {
      const Point point = read_point();
      if (!std::isnan(point.x) || !std::isnan(point.y)) add(point);  // Two NaNs stand for EMPTY.
      builder_.end_part(Part::Kind::point);
    } else if (type == GeometryType::line_string) {
      read_curve(code);
      paths_.end_path(Part::Kind::line);
    } else if (type == GeometryType::polygon) {
      read_polygon(code);
    } else {
      read_members(type, depth);
    }
  }

  GeometryType read_geometry(int depth) {
    if (depth > most_nested_collections) fail(nested_too_deep());
    const Code code = read_header();
    read_body(code, depth);
    return stored_type(code);
  }

  Bytes wkb_;
  std::size_t next_ = 0;
  GeometryBuilder& builder_;
  StatedPaths paths_;
  bool swapped_ = false;
  int dropped_ordinates_ = 0;
};

void put_count(std::string& out, std::size_t count) { put(out, static_cast<std::uint32_t>(count)); }

void put_member(std::string& out, GeometryView geometry, const Member& member) {
  put_wkb_header(out, member.type);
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

GeometryView read_wkb(Bytes wkb, GeometryBuilder& builder, Mendings& mendings) {
  WkbReader reader(wkb, builder);
  const GeometryView geometry = reader.read();
  mendings = reader.mendings();
  return geometry;
}

void append_wkb(std::string& out, GeometryView geometry) {
  if (geometry.empty() && geometry.type() == GeometryType::point) {
    constexpr double nan = std::numeric_limits<double>::quiet_NaN();
    put_wkb_header(out, GeometryType::point);
    put(out, Point{nan, nan});
  } else if (geometry.empty() || has_members(geometry.type())) {
    std::size_t members = 0;
    for_each_member(geometry, [&](const Member&) { ++members; });
    put_wkb_header(out, geometry.type());
    put_count(out, members);
  }
  for_each_member(geometry, [&](const Member& member) { put_member(out, geometry, member); });
}

GeometryType type_of_wkb(Bytes wkb) {
  return static_cast<GeometryType>(load<std::uint32_t>(wkb.data() + 1));
}

// Each kind of shape is a header and some counts, of which only the innermost is followed by
// points.
Box box_of_wkb(Bytes wkb) {
  Box box;
  for (ByteReader reader(wkb); !reader.done();) {
    const GeometryType type = type_of_wkb(reader.take(1 + sizeof(std::uint32_t)));
    std::uint32_t paths = 1;
    if (type != GeometryType::point && type != GeometryType::line_string)
      paths = reader.get<std::uint32_t>();
    for (; paths > 0 && !has_members(type); --paths) {
      for (auto count = type == GeometryType::point ? 1 : reader.get<std::uint32_t>(); count > 0;
           --count) {
        const auto point = reader.get<Point>();
        if (!std::isnan(point.x)) box.expand(point.x, point.y);
      }
    }
  }
  return box;
}

void append_multi_wkb(std::string& out, Bytes wkb) {
  put_wkb_header(out, multi_of(type_of_wkb(wkb)));
  put_count(out, 1);
  out += wkb;
}

}  // namespace geoshard
