#pragma once

#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

#include "core/bytes.hpp"
#include "geoshard/box.hpp"

namespace geoshard {

struct Point {
  double x = 0;
  double y = 0;

  bool operator==(const Point&) const = default;
};

inline Box joint_box(Box one, const Box& other) {
  one.expand(other);
  return one;
}

/// Numbered as in WKB.
enum class GeometryType : std::uint8_t {
  point = 1,
  line_string,
  polygon,
  multi_point,
  multi_line_string,
  multi_polygon,
  collection,
};

/// A run of points. The holes of a polygon follow its shell; rings repeat their first point.
struct Part {
  enum class Kind : std::uint32_t { point, line, shell, hole };

  Kind kind;
  std::uint32_t end;  ///< One past its last point.
};

/// A two-dimensional geometry in one block of bytes, which can be copied to another rank or to disk
/// and used there in place. The block starts on, and fills up to, a multiple of 8 bytes.
/// Collections are flattened and empty members left out.
class GeometryView {
 public:
  explicit GeometryView(const char* block) : header_(reinterpret_cast<const Header*>(block)) {}

  GeometryType type() const { return static_cast<GeometryType>(header_->type); }
  bool empty() const { return header_->point_count == 0; }

  Box box() const {
    if (has_box()) return *reinterpret_cast<const Box*>(header_ + 1);
    Box around;
    if (!empty()) around.expand(points()[0].x, points()[0].y);
    return around;
  }

  std::span<const Part> parts() const {
    const char* const first = reinterpret_cast<const char*>(header_ + 1);
    return {reinterpret_cast<const Part*>(first + (has_box() ? sizeof(Box) : 0)),
            header_->part_count};
  }

  std::span<const Point> points() const {
    return {reinterpret_cast<const Point*>(parts().data() + header_->part_count),
            header_->point_count};
  }

  std::span<const Point> points_of(std::size_t part) const {
    const std::uint32_t begin = part == 0 ? 0 : parts()[part - 1].end;
    return points().subspan(begin, parts()[part].end - begin);
  }

  Bytes bytes() const {
    return {reinterpret_cast<const char*>(header_),
            reinterpret_cast<const char*>(points().data() + header_->point_count)};
  }

 private:
  friend class GeometryBuilder;

  struct Header {
    std::uint32_t type : 3;
    std::uint32_t part_count : 29;
    std::uint32_t point_count;
  };

  bool has_box() const { return header_->point_count > 1; }

  const Header* header_;
};

/// Makes one geometry after another in the same memory.
class GeometryBuilder {
 public:
  void add(Point point) { points_.push_back(point); }

  /// Makes a part of the points added since the last one, if there are any; of kind `point`, a part
  /// of each. Throws an Error for a line of one point and for a ring that is open or too short.
  void end_part(Part::Kind kind);

  /// The points added since the last part.
  std::span<Point> open_points();

  /// Takes back some of those.
  void drop_last(std::size_t count) { points_.resize(points_.size() - count); }

  /// Ends the geometry. The view lasts until the next `finish`.
  GeometryView finish(GeometryType type);

  /// In place of all the above, for a geometry that is one point.
  GeometryView point(Point place) {
    constexpr GeometryView::Header header{static_cast<std::uint32_t>(GeometryType::point), 1, 1};
    constexpr Part part{Part::Kind::point, 1};
    if (block_.size() < 4) block_.resize(4);
    std::memcpy(block_.data(), &header, sizeof header);
    std::memcpy(&block_[1], &part, sizeof part);
    std::memcpy(&block_[2], &place, sizeof place);
    return GeometryView(reinterpret_cast<const char*>(block_.data()));
  }

  /// Drops an unfinished geometry.
  void clear();

 private:
  std::vector<Part> parts_;
  std::vector<Point> points_;
  std::vector<std::uint64_t> block_;
};

}  // namespace geoshard
