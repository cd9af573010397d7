#include "jobs/encounters/cell_search.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <numeric>
#include <span>
#include <tuple>
#include <utility>

#include "geometry/globe/antimeridian.hpp"
#include "movement/zones/margin.hpp"

namespace geoshard::encounters {
namespace {

distance::Bounds bounds_of(const Box& box, double from, double to) {
  return {{box.min_x, box.min_y, from}, {box.max_x, box.max_y, to}};
}

}  // namespace

CellSearch::CellSearch(Job& job, const SpaceTimeCells& cells, Rules rules, Sink sink)
    : job_(job),
      cells_(cells),
      rules_(rules),
      fixes_(job, 4),
      steps_(job, 8),
      chains_(job, 8),
      walk_(fixes_, steps_, rules.within_m, [this, sink = std::move(sink)](const Meeting& meeting) {
        sink(ids_[walked_objects_[0]], ids_[walked_objects_[1]], meeting);
      }) {}

void CellSearch::add(const Chain& chain) {
  const std::size_t first = fixes_.size();
  fixes_.append(chain.slice);
  const FixRange range{first, fixes_.size() - 1};
  chains_.push_back({objects_.number_of(chain.id), groups_.number_of(chain.group),
                     chain.is_of_second_input, chain.reach, fixes_[first].time_us,
                     fixes_[range.last].time_us, steps_.add(fixes_, range)});
}

void CellSearch::search(std::uint32_t cell) {
  number_objects_by_id();
  build_trees();
  for (std::uint32_t number = 0; number < chains_.size(); ++number) {
    if (number % 256 == 0) job_.progress(cell, cells_.ranks.size());
    // Meetings that this cuts are joined with all others.
    const bool is_full = candidates_.size() * sizeof(Candidate) > job_.working_bytes() / 16;
    if (is_full || (number > 0 && chains_[number].object != chains_[number - 1].object))
      walk_candidates();
    if (!chains_[number].is_of_second_input) find_candidates(number, cell);
  }
  walk_candidates();

  fixes_.start({});
  steps_.clear();
  chains_.clear();
  objects_.clear();
  groups_.clear();
}

/// Also sorts the chains by their objects.
void CellSearch::number_objects_by_id() {
  std::vector<std::uint32_t> by_id(objects_.size());
  std::iota(by_id.begin(), by_id.end(), 0);
  std::ranges::sort(by_id, {}, [this](std::uint32_t object) { return objects_.id_of(object); });
  std::vector<std::uint32_t> numbers(by_id.size());
  ids_.clear();
  for (const std::uint32_t object : by_id) {
    numbers[object] = ids_.size();
    ids_.push_back(objects_.id_of(object));
  }
  for (Held& chain : chains_) chain.object = numbers[chain.object];
  std::ranges::sort(chains_.all(), {},
                    [](const Held& chain) { return std::tie(chain.object, chain.from_us); });
}

void CellSearch::build_trees() {
  items_.clear();
  nodes_.clear();
  trees_.clear();
  std::map<std::pair<std::uint32_t, int>, std::vector<std::uint32_t>> kinds;
  for (std::uint32_t number = 0; number < chains_.size(); ++number) {
    const Held& chain = chains_[number];
    const auto minutes = static_cast<std::uint64_t>((chain.to_us - chain.from_us) / minute_us);
    if (chain.is_of_second_input == rules_.has_two_inputs)
      kinds[{chain.group, std::bit_width(minutes) / 4}].push_back(number);
  }
  for (const auto& [kind, members] : kinds) {
    double degrees = 0;
    double duration_us = 0;
    for (const std::uint32_t number : members) {
      degrees += chains_[number].reach.height();
      duration_us +=
          static_cast<double>(chains_[number].to_us - chains_[number].from_us + second_us);
    }
    const Tree& tree = trees_.emplace_back(kind.first, nodes_.size(), degrees / duration_us);
    for (const std::uint32_t number : members) {
      const Held& chain = chains_[number];
      items_.push_back({bounds_of(chain.reach, chain.from_us * tree.degrees_per_us,
                                  chain.to_us * tree.degrees_per_us),
                        number});
    }
    distance::add_tree(nodes_, items_, items_.size() - members.size(), items_.size(), 4);
  }
}

/// Two chains may share several cells. At the antimeridian all of those tiles search them.
bool CellSearch::is_searched_in(std::uint32_t cell, const Held& first, const Held& second) const {
  const std::uint32_t slab = cells_.slabs.slab_of(std::max(first.from_us, second.from_us));
  if (is_on_seam(first.reach) || is_on_seam(second.reach)) return slab == cell / cells_.tile_count;
  const Box common = common_box(first.reach, second.reach);
  return cell == cells_.cell(slab, cells_.tile_of(common.min_x, common.min_y));
}

void CellSearch::find_candidates(std::uint32_t number, std::uint32_t cell) {
  const Held& own = chains_[number];
  const auto is_partner = [&](const Held& other) {
    return rules_.has_two_inputs ? !rules_.are_inputs_alike || other.object != own.object
                                 : other.object > own.object;
  };
  const double no_gap = 0;
  for (const Tree& tree : std::ranges::equal_range(trees_, own.group, {}, &Tree::group)) {
    for (const double turn : {0.0, 360.0, -360.0}) {
      const distance::Bounds from =
          bounds_of(turned(own.reach, turn), own.from_us * tree.degrees_per_us,
                    own.to_us * tree.degrees_per_us);
      distance::search_tree(nodes_, tree.root, from, no_gap, [&](const distance::Node& leaf) {
        for (const Item& item : std::span(items_).subspan(leaf.begin, leaf.end - leaf.begin)) {
          if (distance::squared_gap(from, item.bounds) > 0) continue;
          const Held& other = chains_[item.chain];
          if (is_partner(other) && is_searched_in(cell, own, other)) {
            candidates_.push_back(
                {other.object, std::max(own.from_us, other.from_us), {number, item.chain}});
          }
        }
      });
    }
  }
}

void CellSearch::walk_candidates() {
  std::sort(candidates_.begin(), candidates_.end());
  for (const Candidate& candidate : candidates_) {
    if (candidate.other_object != walked_objects_[1]) walk_.finish();
    const Held& first = chains_[candidate.chains[0]];
    walked_objects_ = {first.object, candidate.other_object};
    walk_.add({first.steps, chains_[candidate.chains[1]].steps});
  }
  walk_.finish();
  candidates_.clear();
}

}  // namespace geoshard::encounters
