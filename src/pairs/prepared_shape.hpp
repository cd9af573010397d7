#pragma once

#include <optional>

#include "geometry/building.hpp"
#include "geometry/relate/relate.hpp"

namespace geoshard::pairs {

/// A record's shape, prepared to be related to many others on the plane.
class PreparedShape {
 public:
  /// The record must outlast its use here.
  void reset(GeometryView shape) {
    shape = with_true_box(shape, builder_);
    if (prepared_) return prepared_->reset(shape);
    prepared_.emplace(shape);
  }

  PreparedGeometry& get() { return *prepared_; }

  /// Undoes `box_across_seam`.
  static GeometryView with_true_box(GeometryView shape, GeometryBuilder& builder) {
    return shape.box().max_x >= 180 && shape.box().min_x == -180 ? copy_of(shape, builder) : shape;
  }

 private:
  GeometryBuilder builder_;
  std::optional<PreparedGeometry> prepared_;
};

}  // namespace geoshard::pairs
