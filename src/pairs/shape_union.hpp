#pragma once

#include <optional>
#include <utility>

#include "geometry/building.hpp"
#include "geometry/geos.hpp"
#include "geometry/members.hpp"
#include "pairs/record.hpp"

namespace geoshard::pairs {

/// Gathers shapes, and has GEOS unite them if there are several.
class ShapeUnion {
 public:
  /// It need not be aligned. An empty one is no shape.
  void add(Bytes block) {
    if (block.empty()) return;
    const GeometryView shape = copy_.of(block);
    add_parts(builder_, shape, 0, shape.parts().size());
    type_ = count_++ == 0 ? shape.type() : GeometryType::collection;
  }

  /// Starts anew. The result lasts until the next call.
  std::optional<GeometryView> take() {
    const std::size_t count = std::exchange(count_, 0);
    if (count == 0) return std::nullopt;
    const GeometryView all = builder_.finish(type_);
    return count == 1 ? all : merged(GeosGeometry(all), builder_);
  }

 private:
  ShapeCopy copy_;
  GeometryBuilder builder_;
  GeometryType type_ = GeometryType::collection;
  std::size_t count_ = 0;
};

}  // namespace geoshard::pairs
