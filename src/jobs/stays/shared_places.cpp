#include "jobs/stays/shared_places.hpp"

#include <algorithm>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/numbers/exact_sum.hpp"
#include "geometry/globe/widening.hpp"
#include "geometry/indexes/box_tree.hpp"
#include "jobs/stays/dbscan.hpp"

namespace geoshard::stays {
namespace {

/// What a stay has the components carry. One that is no core stay goes with each cluster in reach.
struct Member {
  bool is_core = false;
  std::uint64_t number = 0;
  Stay stay;
};

struct Found {
  Place place;
  std::uint64_t objects = 0;
};

}  // namespace

SharedPlaces::SharedPlaces(Job& job, const StaysOptions& options, Tables& tables)
    : job_(job),
      options_(options),
      tables_(tables),
      planner_(job),
      by_start_(job.pool()),
      by_place_(job.pool()) {}

/// With two radii, a tile knows which of its stays' neighbours are core ones.
Box SharedPlaces::rim_of(Point centre) const {
  return widened_on_ground(box_of(centre), 2 * options_.place_radius_m);
}

void SharedPlaces::add(const Stay& stay) {
  by_start_.add({stay.start_us, stay.id}, stay);
  planner_.offer(0, rim_of(stay.centre), Dbscan::bytes_per_point);
}

void SharedPlaces::finish() {
  job_.phase("places");
  const SpaceTimeCells cells = planner_.plan();
  CellPost<Numbered> post(job_, cells);
  send_to_tiles(cells, post);
  Components components(job_);
  for (const std::uint32_t cell : post.own_cells()) {
    job_.progress(cell, cells.ranks.size());
    cluster_tile(post, cell, components);
  }
  group_by_place(components);
  write_places();
}

void SharedPlaces::send_to_tiles(const SpaceTimeCells& cells, CellPost<Numbered>& post) {
  by_start_.shuffle(job_.comm());
  std::uint64_t number = job_.comm().sum_before(by_start_.size());
  std::vector<std::uint32_t> tiles;
  by_start_.drain([&](const auto& /*key*/, const Stay& stay) {
    const std::string whole = encoded(stay);
    const std::uint32_t home = cells.tile_of(stay.centre.x, stay.centre.y);
    cells.tiles_on_globe(rim_of(stay.centre), tiles);
    for (const std::uint32_t tile : tiles)
      post.send(tile, {number, stay.centre, tile == home ? whole : Bytes()});
    ++number;
  });
  post.deliver();
}

void SharedPlaces::cluster_tile(CellPost<Numbered>& post, std::uint32_t cell,
                                Components& components) {
  std::vector<std::uint64_t> numbers;
  std::vector<Point> centres;
  Buckets stays(job_.pool(), 1);
  post.drain(cell, [&](const Numbered& one) {
    numbers.push_back(one.number);
    centres.push_back(one.centre);
    push_record(stays, 0, one.stay);
    require_room_for(job_, numbers.size(), "one neighbourhood");
  });
  Dbscan dbscan(options_.place_radius_m, options_.min_stays);
  dbscan.cluster(centres);

  std::size_t next = 0;
  drain_records<Bytes>(stays, 0, [&](Bytes stay) {
    const std::size_t point = next++;
    const std::uint32_t leader = dbscan.leader_of(point);
    const bool is_core = leader != Dbscan::none;
    const std::string member =
        stay.empty() ? "" : encoded(Member{is_core, numbers[point], decoded<Stay>(stay)});
    if (is_core) return components.add(numbers[point], numbers[leader], member);
    if (stay.empty()) return;
    std::set<std::uint32_t> leaders;
    dbscan.for_each_leader_near(point, [&leaders](std::uint32_t near) { leaders.insert(near); });
    for (const std::uint32_t near : leaders) components.add(numbers[near], numbers[near], member);
    if (leaders.empty()) tables_.add_stay(decoded<Stay>(stay));
  });
}

void SharedPlaces::group_by_place(Components& components) {
  GroupByKey<std::uint64_t, std::pair<std::uint64_t, Stay>, std::uint64_t> choices(job_.pool());
  components.label([&](std::uint64_t place, Bytes record) {
    if (record.empty()) return;
    const auto member = decoded<Member>(record);
    member.is_core ? by_place_.add(place, member.stay, member.stay.id)
                   : choices.add(member.number, {place, member.stay}, place);
  });
  choices.shuffle(job_.comm());
  std::optional<std::uint64_t> latest;
  choices.drain([&](std::uint64_t number, const auto& choice) {
    if (std::exchange(latest, number) != number)
      by_place_.add(choice.first, choice.second, choice.second.id);
  });
  by_place_.shuffle(job_.comm());
}

/// Places get their numbers once it is known which of them enough objects have used.
void SharedPlaces::write_places() {
  Buckets stays(job_.pool(), 1);
  ScratchArray<Found> places(job_);
  ScratchArray<Point> centres(job_);
  ExactSum duration_us;
  std::string latest_id;
  std::uint64_t objects = 0;
  by_place_.drain(
      [&](std::uint64_t /*place*/, const Stay& stay) {
        if (objects == 0 || stay.id != latest_id) ++objects;
        latest_id = stay.id;
        centres.push_back(stay.centre);
        duration_us.add_integer(stay.end_us - stay.start_us);
        push_record(stays, 0, std::pair(places.size(), stay));
      },
      [&](std::uint64_t /*place*/) {
        places.push_back(
            {Place::of(centres.all(), std::exchange(duration_us, {}).value() / second_us),
             std::exchange(objects, 0)});
        centres.clear();
      });

  const auto is_kept = [this](const Found& found) {
    return std::cmp_greater_equal(found.objects, options_.min_objects);
  };
  const std::uint64_t kept = std::ranges::count_if(places.all(), is_kept);
  if (options_.min_objects > 1) job_.count("places_below_min_objects", places.size() - kept);
  std::uint64_t next_number = job_.comm().sum_before(kept);
  std::optional<std::size_t> latest;
  drain_records<std::pair<std::size_t, Stay>>(stays, 0, [&](const auto& placed) {
    const auto& [index, stay] = placed;
    const Found& found = places[index];
    if (!is_kept(found)) return tables_.add_stay(stay);
    if (std::exchange(latest, index) != index)
      tables_.add_shared_place(next_number++, found.place, found.objects);
    tables_.add_stay(stay, next_number - 1);
  });
}

}  // namespace geoshard::stays
