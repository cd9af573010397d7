#pragma once

#include <memory>
#include <string>

#include "geometry/globe/crs.hpp"
#include "pairs/sides.hpp"

namespace geoshard::pairs {

/// Whether an output of that path and `--format` states a coordinate system of its own choice.
bool output_keeps_system(const std::string& path, const std::string& format);

/// Gives shapes as the output holds them. That is in the source's system, unless the format is
/// GeoJSON or they reach beyond that system's domain.
class WrittenGeometry {
 public:
  /// For one side's shapes. To write sources in their own system, the request must carry their
  /// home shapes.
  WrittenGeometry(const Job& job, const Request& request, const Sides& sides, Side side);

  /// For shapes that a job makes, within that extent of the sides' common system.
  WrittenGeometry(const Job& job, const Request& request, const Sides& sides, const Box& extent);

  const std::string& crs() const { return crs_; }

  // Both last until the next call.
  GeometryView of(const Record& record);
  GeometryView of(GeometryView shape);

 private:
  void choose_system(const Job& job, const Request& request, const std::string& home,
                     const Box& extent);

  std::size_t cell_count_ = 0;
  std::string crs_;
  std::unique_ptr<Reprojection> reprojection_;
  GeometryBuilder builder_;
  ShapeCopy carried_;
};

}  // namespace geoshard::pairs
