#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/buckets.hpp"
#include "io/read/features/features.hpp"

namespace geoshard {

/// A small layer, such as zones, that every rank holds whole and in file order.
struct Layer {
  struct Row {
    std::uint64_t number = 0;
    std::string id;  ///< The row number if the file has no ids.
    std::vector<std::string> kept;
    std::vector<std::uint64_t> block;
    std::uint64_t vertex_hash = 0;  ///< Of the stated vertices in the request's `home_crs`, if any.

    GeometryView geometry() const {
      return GeometryView(reinterpret_cast<const char*>(block.data()));
    }
  };

  std::vector<Row> rows;
  std::string crs;
};

std::vector<GeometryView> shapes_of(std::span<const Layer::Row> rows);

/// A layer of any size, whose rows are on the ranks that read them.
class SpreadLayer {
 public:
  /// Collective. See `read_layer`.
  SpreadLayer(Job& job, const FeatureSource& source, FeatureRequest request);

  /// What its rows take in memory; nothing if it has none.
  std::uint64_t global_bytes() const { return global_bytes_; }

  /// This rank's rows.
  void for_each(FunctionRef<void(Layer::Row&)> visit);

  /// Collective. Throws if it is larger than the job's working memory.
  Layer gather();

 private:
  Job* job_;
  std::string role_;
  std::unique_ptr<Buckets> rows_;
  FeatureTotals totals_;
  std::string crs_;
  std::uint64_t global_bytes_ = 0;
};

/// Collective. Repairs and counts invalid polygons. A layer of unknown system is taken to be in the
/// request's, and refused if it cannot be; so is one that is larger than the job's working memory.
Layer read_layer(Job& job, const FeatureSource& source, FeatureRequest request);

}  // namespace geoshard
