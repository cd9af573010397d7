#include "jobs/encounters/chains.hpp"

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "core/numbers/number.hpp"
#include "core/plain_id.hpp"
#include "geometry/globe/ellipsoid.hpp"
#include "movement/zones/margin.hpp"

namespace geoshard::encounters {
namespace {

constexpr std::size_t usual_steps = 8;

/// False if a value is missing.
bool read_group(std::span<const Bytes> cells, std::string& group) {
  group.clear();
  for (const Bytes cell : cells) put_sized(group, plain_id(cell));
  return std::ranges::none_of(cells, states_nothing);
}

bool crosses_seam(const Track& track, std::size_t fix) {
  return std::abs(track[fix + 1].place.x - track[fix].place.x) > 180;
}

}  // namespace

Box Chains::reach_of(std::span<const Fix> fixes) const {
  Box box;
  double east = fixes[0].place.x;
  for (const Fix& fix : fixes) {
    east =
        std::abs(fix.place.x - east) > 180 ? fix.place.x + std::copysign(360, east) : fix.place.x;
    box.expand(east, fix.place.y);
  }
  return with_margin(box, (within_m_ / 2) + distance_error_m);
}

void Chains::add(Track& track, bool is_of_second_input, const CarriedColumns& carried,
                 const CarriedColumns::Selection& same) {
  const std::size_t most_steps =
      std::clamp<std::size_t>(job_.working_bytes() / 4096, usual_steps, 4096);
  std::string group;
  std::string next_group;
  const auto continues = [&](std::size_t fix) {
    if (crosses_seam(track, fix - 1) || crosses_seam(track, fix)) return false;
    return same.empty() ||
           (read_group(carried.cells(track.text(fix), same), next_group) && next_group == group);
  };
  track.measure();
  track.for_each_run([&](FixRange run) {
    steps_ += run.size() - 1;
    moving_s_ += (track[run.last].time_us - track[run.first].time_us) / second_us;
    for (std::size_t first = run.first, last = 0; first == run.first || first < run.last;
         first = std::max(last, first + 1)) {
      last = std::min(first + 1, run.last);
      if (!read_group(carried.cells(track.text(first), same), group)) {
        ++incomparable_fixes_;
        continue;
      }
      const Point origin = track[first].place;
      const Point degree_m = ellipsoid::degree_m(origin.y);
      const auto is_nearby = [&](Point place) {
        return std::max(std::abs(place.x - origin.x) * degree_m.x,
                        std::abs(place.y - origin.y) * degree_m.y) <= std::max(within_m_, 100.0);
      };
      for (bool stays = is_nearby(track[last].place);
           last < std::min(run.last, first + most_steps) && continues(last); ++last) {
        stays = stays && is_nearby(track[last + 1].place);
        if (!stays && last - first >= usual_steps) break;
      }
      const Chain chain{track.id(), is_of_second_input, group, reach_of(track.fixes({first, last})),
                        track.slice({first, last})};
      push_record(waiting_, 0, chain);
      // The planner is told of a long one in parts, since the slabs will cut it.
      const std::size_t parts = 1 + ((last - first) / 64);
      for (std::size_t part = 0; part < parts; ++part)
        planner_.offer(track[first + (64 * part)].time_us, chain.reach,
                       2 * encoded_size(chain) / parts);
    }
  });
}

SpaceTimeCells Chains::plan() {
  const std::uint64_t steps = job_.comm().sum(steps_);
  const auto step_us =
      static_cast<std::int64_t>(1 + (job_.comm().sum(moving_s_) / (steps + 1))) * second_us;
  return planner_.plan(2 * step_us, 64 * step_us);
}

/// A step over the border of two slabs goes to both, as a chain of its own.
void Chains::send(const SpaceTimeCells& cells, CellPost<Chain>& post) {
  Track fixes(job_);
  std::vector<std::uint32_t> tiles;
  drain_records<Chain>(waiting_, 0, [&](Chain& chain) {
    fixes.start({});
    fixes.append(chain.slice);
    for (std::size_t first = 0, last = 0; first == 0 || first + 1 < fixes.size();
         first = std::max(last, first + 1)) {
      const std::uint32_t first_slab = cells.slabs.slab_of(fixes[first].time_us);
      const auto slab_of = [&](std::size_t fix) {
        return cells.slabs.slab_of(fixes[fix].time_us, first_slab);
      };
      last = std::min(first + 1, fixes.size() - 1);
      while (last + 1 < fixes.size() && slab_of(last + 1) == first_slab) ++last;
      if (FixRange{first, last}.size() < fixes.size())
        chain.reach = reach_of(fixes.fixes({first, last}));
      chain.slice = fixes.slice({first, last});
      cells.tiles_on_globe(chain.reach, tiles);
      for (std::uint32_t slab = first_slab; slab <= slab_of(last); ++slab) {
        for (const std::uint32_t tile : tiles) post.send(cells.cell(slab, tile), chain);
      }
    }
  });
  post.deliver();
}

}  // namespace geoshard::encounters
