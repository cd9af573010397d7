#include "jobs/visits/zone_search.hpp"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <set>
#include <utility>
#include <vector>

#include "engine/id_table.hpp"
#include "jobs/visits/crossings.hpp"
#include "movement/cell_post.hpp"
#include "movement/tracks/step_tree.hpp"
#include "movement/tracks/track_store.hpp"
#include "movement/zones/margin.hpp"
#include "movement/zones/zones.hpp"

namespace geoshard::visits {
namespace {

/// A zone's indexes take about as much again as its rows.
constexpr std::uint64_t index_growth = 2;

/// Zones in memory.
class HeldZones {
 public:
  HeldZones(std::vector<Layer::Row> rows, double margin_m)
      : rows_(std::move(rows)), crossings_(shapes_of(rows_), margin_m) {
    std::set<Bytes> distinct;
    for (const Layer::Row& row : rows_) names_.push_back(*distinct.insert(zone_name(row)).first);
  }

  /// The fixes are of one run, and the first of them has that number.
  void find(std::span<const Fix> fixes, std::uint64_t first,
            FunctionRef<void(const Visit&)> visit) {
    crossings_.find(fixes, [&](std::size_t row, Along from, Along to) {
      visit({names_[row], {first + from.fix, from.share}, {first + to.fix, to.share}});
    });
  }

 private:
  std::vector<Layer::Row> rows_;
  std::vector<Bytes> names_;
  Crossings crossings_;
};

/// Collective.
bool search_everywhere(Job& job, TrackSource& source, SpreadLayer& layer, double margin_m,
                       StretchVisitor visit) {
  HeldZones zones(layer.gather().rows, margin_m);
  ScratchArray<Visit> stretches(job);
  return source.read(job, "visits", [&](Track& track) {
    stretches.clear();
    track.for_each_run([&](FixRange run) {
      zones.find(track.fixes(run), run.first,
                 [&stretches](const Visit& stretch) { stretches.push_back(stretch); });
    });
    visit(track, stretches.all());
  });
}

class TiledSearch {
 public:
  /// Collective.
  TiledSearch(Job& job, SpreadLayer& layer, double margin_m)
      : job_(job),
        margin_m_(margin_m),
        cells_(plan(layer)),
        zones_(job, cells_),
        parts_(job, cells_),
        tracks_(job) {
    layer.for_each([this](const Layer::Row& row) {
      cells_.tiles_on_globe(reach_of(row), tiles_);
      for (const std::uint32_t tile : tiles_) zones_.send(tile, row);
    });
    zones_.deliver();
  }

  void add(const Track& track) {
    constexpr std::size_t most_steps = 32;
    tracks_.add(track);
    track.for_each_run([&](FixRange run) {
      for (std::size_t first = run.first; first == run.first || first < run.last;
           first += most_steps) {
        const std::span<const Fix> fixes =
            track.fixes({first, std::min(first + most_steps, run.last)});
        cells_.tiles_on_globe(box_of_steps(fixes), tiles_);
        for (const std::uint32_t tile : tiles_)
          parts_.send(tile, {track.id(), first, bytes_of_all(fixes)});
      }
    });
  }

  /// Collective.
  void finish(StretchVisitor visit) {
    job_.phase("search");
    parts_.deliver();
    for (const std::uint32_t cell : zones_.own_cells()) search(cell);
    tracks_.shuffle();

    IdTable<Nothing> names;
    ScratchArray<Visit> stretches(job_);
    ScratchArray<std::uint32_t> zone_numbers(job_);
    tracks_.drain(
        [&](Track& track) {
          for (std::size_t i = 0; i < stretches.size(); ++i)
            stretches[i].zone = names.id_of(zone_numbers[i]);
          visit(track, stretches.all());
          stretches.clear();
          zone_numbers.clear();
          names = {};
        },
        [&](Bytes note) {
          stretches.push_back(decoded<Visit>(note));
          zone_numbers.push_back(names.number_of(stretches.back().zone));
        });
  }

 private:
  struct TrackPart {
    Bytes id;
    std::uint64_t first = 0;
    Bytes fixes;
  };

  Box reach_of(const Layer::Row& row) const { return with_margin(row.geometry().box(), margin_m_); }

  /// Collective.
  SpaceTimeCells plan(SpreadLayer& layer) const {
    CellPlanner planner(job_);
    layer.for_each([&](const Layer::Row& row) {
      planner.offer(0, reach_of(row), index_growth * (sizeof row + encoded_size(row)));
    });
    return planner.plan();
  }

  /// A tile's zones are taken as many at a time as fit.
  void search(std::uint32_t cell) {
    Buckets parts(job_.pool(), 1);
    parts_.drain(cell, [&parts](const TrackPart& part) { push_record(parts, 0, part); });
    std::vector<Layer::Row> rows;
    std::uint64_t bytes = 0;
    std::vector<Fix> fixes;
    const auto search_rows = [&] {
      HeldZones zones(std::exchange(rows, {}), margin_m_);
      parts.visit(0, [&](Bytes chunk) {
        job_.progress(cell, cells_.ranks.size());
        for_each_decoded<TrackPart>(chunk, [&](const TrackPart& part) {
          fixes.resize(part.fixes.size() / sizeof(Fix));
          std::memcpy(fixes.data(), part.fixes.data(), part.fixes.size());
          zones.find(fixes, part.first,
                     [&](const Visit& stretch) { tracks_.add_note(part.id, encoded(stretch)); });
        });
      });
      bytes = 0;
    };
    zones_.drain(cell, [&](const Layer::Row& row) {
      bytes += index_growth * (sizeof row + encoded_size(rows.emplace_back(row)));
      if (bytes > job_.working_bytes() / 2) search_rows();
    });
    if (!rows.empty()) search_rows();
  }

  Job& job_;
  double margin_m_;
  SpaceTimeCells cells_;
  CellPost<Layer::Row> zones_;
  CellPost<TrackPart> parts_;
  TrackStore tracks_;
  std::vector<std::uint32_t> tiles_;
};

}  // namespace

bool find_stretches(Job& job, TrackSource& source, SpreadLayer& zones, double margin_m,
                    StretchVisitor visit) {
  if (index_growth * zones.global_bytes() <= job.working_bytes() / 2)
    return search_everywhere(job, source, zones, margin_m, visit);
  TiledSearch search(job, zones, margin_m);
  const bool has_tracks =
      source.read(job, "visits", [&search](const Track& track) { search.add(track); });
  search.finish(visit);
  return has_tracks;
}

}  // namespace geoshard::visits
