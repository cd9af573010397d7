#include "io/read/features/layer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <iterator>
#include <utility>

#include "core/hash.hpp"
#include "engine/records.hpp"
#include "geometry/globe/antimeridian.hpp"
#include "geometry/globe/crs.hpp"
#include "geometry/validity.hpp"
#include "geoshard/error.hpp"
#include "mpi/messages.hpp"

namespace geoshard {
namespace {

bool is_area(GeometryView geometry) {
  return !geometry.empty() && std::ranges::all_of(geometry.parts(), [](const Part& part) {
    return part.kind >= Part::Kind::shell;
  });
}

/// Stores a rank's rows.
class OwnRows {
 public:
  OwnRows(const FeatureRequest& request, Buckets& rows)
      : hashes_(!request.home_crs.empty()), rows_(rows) {}

  void add(const Feature& feature) {
    const GeometryView geometry = made_valid(feature.geometry);
    bytes += sizeof(Layer::Row) + feature.id.size() + geometry.bytes().size();
    for (const std::string_view text : feature.kept) bytes += sizeof(std::string) + text.size();
    Layer::Row row{
        .number = feature.local_row,
        .id = std::string(feature.id),
        .kept = {feature.kept.begin(), feature.kept.end()},
        .block = std::vector<std::uint64_t>(geometry.bytes().size() / sizeof(std::uint64_t)),
        .vertex_hash = hashes_ ? hash_bytes(feature.at_home().value_or(geometry).bytes()) : 0};
    std::memcpy(row.block.data(), geometry.bytes().data(), geometry.bytes().size());
    push_record(rows_, 0, row);
  }

  std::uint64_t bytes = 0;
  std::uint64_t repaired = 0;

 private:
  /// A polygon without area stays, and holds the points of its outline.
  GeometryView made_valid(GeometryView geometry) {
    if (!is_area(geometry) || !invalidity_of(geometry)) return geometry;
    ++repaired;
    const GeometryView areas = repair(geometry, builder_, Collapsed::drop);
    return areas.empty() ? geometry : areas;
  }

  bool hashes_;
  Buckets& rows_;
  GeometryBuilder builder_;
};

void check_unknown_system(const Input& input, const FeatureRequest& request, const Box& extent) {
  const bool in_degrees = request.unknown_is_degrees;
  if (can_be_in(request.crs, extent) && (in_degrees || !can_be_degrees(extent))) return;
  throw Error(fmt::format("{}: its coordinates are not {}", input.schema().path,
                          in_degrees ? "degrees of longitude and latitude"
                                     : "those of " + describe_crs(request.crs)),
              "give its coordinate system with --" + input.role() + "-crs");
}

}  // namespace

std::vector<GeometryView> shapes_of(std::span<const Layer::Row> rows) {
  std::vector<GeometryView> shapes;
  shapes.reserve(rows.size());
  for (const Layer::Row& row : rows) shapes.push_back(row.geometry());
  return shapes;
}

SpreadLayer::SpreadLayer(Job& job, const FeatureSource& source, FeatureRequest request)
    : job_(&job), role_(source.input->role()), rows_(std::make_unique<Buckets>(job.pool(), 1)) {
  request.unknown_is_degrees = is_in_degrees(request.crs);
  request.home_has_edges = false;
  request.flag_prefix = role_ + "-";
  OwnRows own(request, *rows_);
  totals_ = read_features(job, source, request, [&](const Feature& feature) { own.add(feature); });
  job.count(name_for(role_, "invalid_repaired"), own.repaired);
  global_bytes_ = job.comm().sum(own.bytes);
  if (totals_.crs.empty() && !request.crs.empty() && !totals_.global_extent.empty()) {
    check_unknown_system(*source.input, request, totals_.global_extent);
  }
  crs_ = totals_.crs.empty() ? request.crs : totals_.crs;
}

void SpreadLayer::for_each(FunctionRef<void(Layer::Row&)> visit) {
  rows_->visit(0, [&](Bytes chunk) {
    for_each_decoded<Layer::Row>(chunk, [&](Layer::Row& row) {
      row.number = totals_.table.rows.of(row.number);
      if (!totals_.has_ids) row.id = std::to_string(row.number);
      visit(row);
    });
  });
}

Layer SpreadLayer::gather() {
  if (global_bytes_ > job_->working_bytes()) {
    throw Error(fmt::format("the {} layer is too large for every rank to hold", role_),
                "raise --memory, or simplify the layer");
  }
  std::vector<Layer::Row> own;
  for_each([&own](Layer::Row& row) { own.push_back(std::move(row)); });
  Layer layer{.crs = crs_};
  for (std::vector<Layer::Row>& rows : all_gather(job_->comm(), std::exchange(own, {}))) {
    std::ranges::move(rows, std::back_inserter(layer.rows));
  }
  return layer;
}

Layer read_layer(Job& job, const FeatureSource& source, FeatureRequest request) {
  return SpreadLayer(job, source, std::move(request)).gather();
}

}  // namespace geoshard
