#include "pairs/sides.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <functional>
#include <new>

#include "core/require.hpp"
#include "geometry/building.hpp"
#include "geometry/globe/crs.hpp"
#include "geometry/globe/widening.hpp"
#include "geometry/relate/seam_relater.hpp"
#include "geometry/validity.hpp"
#include "geoshard/error.hpp"
#include "io/read/bbox_warning.hpp"
#include "io/read/features/features.hpp"
#include "pairs/dissolver.hpp"
#include "pairs/invalid_rows.hpp"
#include "pairs/systems.hpp"

namespace geoshard::pairs {
namespace {

/// Enough for the common sample, even if this rank reads all rows. See `draw_samples`.
std::size_t sample_capacity(const Job& job) {
  const std::uint64_t wished =
      std::max<std::uint64_t>({8192, 64ULL * job.comm().size(), 2ULL * job.options().partitions});
  return std::min(wished, job.working_bytes() / 16 / sizeof(Sampled<SampledRow>));
}

/// Makes one side's records, and samples them.
class SideBuilder {
 public:
  /// Drops the records that the side has.
  SideBuilder(Job& job, SideRows& rows) : job_(job), rows_(rows) {
    rows_.sampler = std::make_unique<Sampler<SampledRow>>(job.comm(), sample_capacity(job));
    rows_.records = std::make_unique<Buckets>(job.pool(), 1);
    rows_.local_rows = 0;
    rows_.extent = {};
    rows_.types = 0;
  }

  void add(std::uint64_t row, std::string_view id, std::span<const Bytes> kept,
           const Restated& shapes) {
    GeometryView geometry = shapes.geometry;
    Box box = geometry.box();
    rows_.extent.expand(box);
    rows_.types |= 1U << static_cast<int>(geometry.type());
    Bytes carried = shapes.carried ? shapes.carried->bytes() : Bytes();
    const bool reaches_seam = rows_.in_degrees && box.max_x >= 180;
    if (reaches_seam && geometry.points().size() == 1) {
      // A point has no box to draw out.
      if (carried.empty()) carried = geometry.bytes();
      geometry = moved_.point({-180, box.min_y});
      box = geometry.box();
    }
    const auto points = static_cast<std::uint32_t>(geometry.points().size());
    points_ += points;
    std::size_t size = sizeof(Record) + geometry.bytes().size() + sizeof(std::uint32_t) + id.size();
    for (const Bytes cell : kept) size += sizeof(std::uint32_t) + cell.size();
    if (!carried.empty()) size += sizeof(std::uint32_t) + carried.size();
    const std::size_t padded_size = (size + 7) / 8 * 8;
    const bool is_widened = shapes.margin > 0;
    const auto words =
        static_cast<std::uint32_t>((padded_size + (is_widened ? sizeof(Box) : 0)) / 8);

    char* const start = rows_.records->append(0, std::size_t{words} * 8);
    std::memset(start + padded_size - 8, 0, 8);
    new (start) Record{
        .row = row, .words = words, .carries_shape = !carried.empty(), .is_widened = is_widened};
    char* next = std::ranges::copy(geometry.bytes(), start + sizeof(Record)).out;
    next = copy_sized(id, next);
    for (const Bytes cell : kept) next = copy_sized(cell, next);
    if (!carried.empty()) copy_sized(carried, next);
    if (reaches_seam && geometry.points().size() > 1) {
      box = box_across_seam(box);
      // The box stands before the parts.
      const auto* const parts = reinterpret_cast<const char*>(geometry.parts().data());
      const std::size_t offset = parts - geometry.bytes().data() - sizeof(Box);
      std::memcpy(start + sizeof(Record) + offset, &box, sizeof box);
    }
    if (is_widened) {
      box = with_margin(box, shapes);
      std::memcpy(start + padded_size, &box, sizeof box);
    }

    rows_.sampler->offer({box, points, words}, footprint(size, 1) / footprint(0, 1));
    ++rows_.local_rows;
  }

  /// For a row that gets no record.
  void add_sifted(Point point) {
    rows_.extent.expand(point.x, point.y);
    rows_.types |= 1U << static_cast<int>(GeometryType::point);
    ++points_;
    ++rows_.local_sifted_rows;
  }

  /// Collective.
  void finish() {
    const Comm& comm = job_.comm();
    rows_.global_records = comm.sum(rows_.local_rows);
    rows_.global_rows = rows_.global_records + comm.sum(rows_.local_sifted_rows);
    rows_.global_bytes = comm.sum(rows_.records->bytes_in(0));
    rows_.global_points = comm.sum(points_);
    rows_.extent = comm.all_reduce(rows_.extent, joint_box);
    if (rows_.in_degrees && can_be_degrees(rows_.extent))
      rows_.extent = box_across_seam(rows_.extent);
    rows_.types = comm.all_reduce(rows_.types, std::bit_or());
  }

 private:
  Box with_margin(const Box& box, const Restated& shapes) const {
    const Box wide = shapes.margin_on_ground ? widened_on_ground(box, shapes.margin)
                                             : widened(box, shapes.margin);
    return rows_.in_degrees ? round_the_globe(wide) : wide;
  }

  static char* copy_sized(std::string_view text, char* into) {
    const auto size = static_cast<std::uint32_t>(text.size());
    std::memcpy(into, &size, sizeof size);
    return std::ranges::copy(text, into + sizeof size).out;
  }

  Job& job_;
  SideRows& rows_;
  std::uint64_t points_ = 0;
  GeometryBuilder moved_;
};

/// Turns one table's features into the records of one side or, for a self-join, of both.
class TableIntake {
 public:
  TableIntake(Job& job, const Request& request, const OpenSides& inputs, const Systems& systems,
              std::span<const Side> roles, Sides& sides)
      : job_(job), request_(request), roles_(roles), sides_(sides) {
    wanted_ = {.crs = systems.common,
               .ids = !request.row_ids,
               .unknown_is_degrees = systems.in_degrees,
               .home_crs = systems.home,
               .may_be_fixes = true};
    builders_.reserve(roles.size());
    for (const Side side : roles) {
      SideRows& rows = sides[side];
      rows.home_crs = systems.home;
      rows.in_degrees = systems.in_degrees;
      rows.cell_count = inputs.cell_count(side);
      rows.carries_home_shapes =
          request.carries_home_shapes && side == source && systems.home != systems.common;
      builders_.emplace_back(job, rows);
    }
    ask_for_cells(inputs);
  }

  const FeatureRequest& wanted() const { return wanted_; }

  void add_point(const Feature& feature, const PointSieve& sieve) {
    const Point point = feature.geometry.points()[0];
    if (sieve && !(sides_[target].in_degrees && std::abs(point.x) >= 180) && sieve(point)) {
      return builders_[0].add_sifted(point);
    }
    add(feature, feature.geometry);
  }

  /// `geometry` takes the place of the feature's.
  void add(const Feature& feature, GeometryView geometry) {
    if (!dissolver_) return build(feature, geometry);
    Feature valid = feature;
    valid.geometry = geometry;
    dissolver_->add(valid,
                    sides_[source].carries_home_shapes ? home_shape(feature).bytes() : Bytes());
  }

  /// Collective.
  void finish(const FeatureTotals& totals) {
    if (dissolver_) {
      const auto add_union = [&](const Feature& feature) { build(feature, feature.geometry); };
      job_.count("source_dissolved", dissolver_->finish(totals.table.rows, add_union));
    }
    for (std::size_t i = 0; i < roles_.size(); ++i) {
      SideRows& rows = sides_[roles_[i]];
      if (is_renumbered(roles_[i])) {
        rows.row_numbers.add_stretch(0, job_.comm().sum_before(rows.local_rows));
      } else if (!dissolver_) {
        rows.row_numbers = totals.table.rows;
      }
      rows.crs = totals.crs;
      rows.widest_edge = totals.widest_edge;
      rows.has_ids = request_.shown[roles_[i]] && totals.has_ids;
      builders_[i].finish();
    }
  }

 private:
  bool is_renumbered(Side side) const { return request_.renumbers_sources && side == source; }

  /// A feature has the columns of all roles, and then their times.
  void ask_for_cells(const OpenSides& inputs) {
    std::size_t columns = 0;
    for (const Side side : roles_) columns += inputs.kept[side].size() + inputs.used[side].size();
    std::vector<bool> decides_result(columns);
    for (const Side side : roles_) {
      const auto ask_for = [&](const std::vector<KeptColumn>& some, bool decides) {
        for (const KeptColumn& column : some) {
          decides_result[wanted_.kept.size()] = decides;
          cells_of_[side].push_back(wanted_.kept.size());
          wanted_.kept.push_back(column);
        }
      };
      ask_for(inputs.kept[side], false);
      for (const std::vector<std::string>& time : inputs.times[side]) {
        cells_of_[side].push_back(columns + wanted_.times.size());
        wanted_.times.push_back(time);
        decides_result.push_back(true);
      }
      ask_for(inputs.used[side], true);
    }
    if (!request_.pairing.dissolve || roles_.front() != source) return;
    require(!inputs.tables[source].layout.id.empty(), "--dissolve: the source has no id column",
            "name one with --source-id");
    dissolver_.emplace(job_, std::move(decides_result));
  }

  void build(const Feature& feature, GeometryView geometry) {
    for (std::size_t i = 0; i < roles_.size(); ++i) {
      const Side side = roles_[i];
      cells_.clear();
      for (const std::size_t cell : cells_of_[side]) cells_.push_back(feature.kept[cell]);
      Restated shapes{geometry};
      if (sides_[side].carries_home_shapes) shapes.carried = home_shape(feature);
      builders_[i].add(is_renumbered(side) ? sides_[side].local_rows : feature.local_row,
                       request_.shown[side] ? feature.id : std::string_view(), cells_, shapes);
    }
  }

  GeometryView home_shape(const Feature& feature) {
    const std::optional<GeometryView> shape = feature.at_home();
    if (!shape) {
      throw Error("a source shape has no place in " + describe_crs(sides_[source].home_crs) +
                      ", the system of the first row and so of the output",
                  "write GeoJSON, or give --output-geometry none");
    }
    const bool repairs = request_.invalid == Invalid::repair;
    return repairs && invalidity_of(*shape) ? repair(*shape, repaired_) : *shape;
  }

  Job& job_;
  const Request& request_;
  std::span<const Side> roles_;
  Sides& sides_;
  FeatureRequest wanted_;
  PerSide<std::vector<std::size_t>> cells_of_;  // Among those of a feature.
  std::vector<SideBuilder> builders_;
  std::optional<Dissolver> dissolver_;
  std::vector<Bytes> cells_;
  GeometryBuilder repaired_;
};

/// Collective.
void read_into(Job& job, const Request& request, const OpenSides& inputs, const Systems& systems,
               std::span<const Side> roles, InvalidRows& invalid, Sides& sides,
               const PointSieve& sieve = {}) {
  const Side role = roles.front();
  TableIntake intake(job, request, inputs, systems, roles, sides);
  std::uint64_t collections = 0;
  const FeatureTotals totals =
      read_features(job, inputs.tables[role], intake.wanted(), [&](const Feature& feature) {
        if (feature.geometry.type() == GeometryType::point) return intake.add_point(feature, sieve);
        if (request.skips_collections && feature.geometry.type() == GeometryType::collection) {
          ++collections;
          return;
        }
        if (const auto geometry = invalid.screen(feature)) intake.add(feature, *geometry);
      });

  invalid.end_of_input(role, totals.table.rows);
  if (request.skips_collections) {
    job.count(name_for(name_of(role), "collections_skipped"), collections);
  }
  intake.finish(totals);
  if (const auto& bbox = request.input(role).bbox; bbox && totals.global_extent.empty()) {
    const std::string count = name_for(name_of(role), "excluded_by_bbox");
    const bool has_excluded = std::ranges::any_of(
        job.so_far().counts, [&](const auto& own) { return own.name == count && own.total > 0; });
    if (!job.comm().any(has_excluded)) return;
    job.warn(bbox_keeps_nothing(std::string(name_of(role)) + " row", *bbox, systems.home));
    for (const Side side : roles) sides[side].is_outside_bbox = true;
  }
}

}  // namespace

Sides read_sides(Job& job, const Request& request, const OpenSides& inputs,
                 const std::function<PointSieve(const SideRows&)>& make_sieve) {
  InvalidRows invalid(job, request);
  const Systems systems(request, inputs.tables);
  Sides sides;
  if (request.self_join()) {
    read_into(job, request, inputs, systems, both_sides, invalid, sides);
  } else {
    read_into(job, request, inputs, systems, {&both_sides[source], 1}, invalid, sides);
    read_into(job, request, inputs, systems, {&both_sides[target], 1}, invalid, sides,
              make_sieve ? make_sieve(sides[source]) : PointSieve());
  }
  require_comparable(request, sides);
  invalid.finish();
  return sides;
}

void restate(Job& job, SideRows& side, FunctionRef<void(const Record&, Restated&)> change) {
  const std::unique_ptr<Buckets> before = std::move(side.records);
  SideBuilder builder(job, side);
  std::vector<Bytes> cells;
  ShapeCopy carried;
  before->drain(0, [&](Bytes chunk) {
    for_each_record(chunk, [&](const Record& record) {
      Restated row{record.geometry()};
      if (record.carries_shape) row.carried = carried.of(record.carried_shape(side.cell_count));
      change(record, row);
      cells.clear();
      record.for_each_kept(side.cell_count, [&](Bytes cell) { cells.push_back(cell); });
      builder.add(record.row, record.id(), cells, row);
    });
  });
  builder.finish();
}

}  // namespace geoshard::pairs
