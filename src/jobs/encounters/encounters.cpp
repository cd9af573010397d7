#include "geoshard/encounters.hpp"

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "io/read/columns/columns.hpp"
#include "io/read/columns/position_columns.hpp"
#include "io/write/table_job.hpp"
#include "jobs/encounters/cell_search.hpp"
#include "jobs/encounters/check_options.hpp"
#include "jobs/encounters/results.hpp"

namespace geoshard {
namespace encounters {
namespace {

/// Collective. Returns whether it has a track.
bool read_chains(Job& job, const EncountersOptions& options, TrackSource& source, bool is_second,
                 Chains& chains) {
  std::vector<KeptColumn> columns;
  for (const std::string& names : options.same) {
    const std::size_t mark = names.find('=');
    const std::string name = is_second ? names.substr(mark + 1) : names.substr(0, mark);
    if (!source.input().schema().columns.empty())
      column_named(source.input().schema(), name, "--same");
    columns.emplace_back(name);
  }
  const CarriedColumns::Selection same = source.carried().carry(columns);
  return source.read(job, "cut",
                     [&](Track& track) { chains.add(track, is_second, source.carried(), same); });
}

/// Whether an id means one object in both: they read the same column of the same table, however
/// its path is spelt.
bool name_same_objects(const Input& one, const Input& other) {
  const auto places_of = [](const Input& input) {
    std::set<std::filesystem::path> places;
    const auto add = [&places](const std::string& path) {
      std::error_code unreachable;
      const std::filesystem::path place = std::filesystem::canonical(path, unreachable);
      places.insert(unreachable ? std::filesystem::path(path).lexically_normal() : place);
    };
    // `--where` may have left no file in common.
    std::ranges::for_each(input.options().paths, add);
    std::ranges::for_each(input.files(), add, &InputFile::path);
    return places;
  };
  const auto id_columns = [](const Input& input) {
    if (input.schema().columns.empty()) return std::vector<std::size_t>();
    return find_position_columns(input.schema(), input.options()).id;
  };
  const std::set<std::filesystem::path> places = places_of(one);
  return std::ranges::any_of(places_of(other),
                             [&](const auto& at) { return places.contains(at); }) &&
         (one.options().layer == other.options().layer ||
          one.schema().sample == other.schema().sample) &&
         id_columns(one) == id_columns(other);
}

/// Collective.
void run(Job& job, const EncountersOptions& options, TrackSource& first, TrackSource* second) {
  check_options(options);
  first.open(job);
  if (second != nullptr) second->open(job);
  Results results(job, options, first, second != nullptr ? *second : first);

  Chains chains(job, options.within_m);
  bool has_tracks = read_chains(job, options, first, false, chains);
  if (second != nullptr)
    has_tracks = read_chains(job, options, *second, true, chains) && has_tracks;
  if (!options.same.empty()) job.count("fixes_not_comparable", chains.incomparable_fixes());

  job.phase("partition");
  const SpaceTimeCells cells = chains.plan();
  CellPost<Chain> post(job, cells);
  chains.send(cells, post);

  job.phase("search");
  const bool shares_objects =
      second != nullptr &&
      job.comm().any(job.comm().is_root() && name_same_objects(first.input(), second->input()));
  CellSearch search(job, cells, {options.within_m, second != nullptr, shares_objects},
                    [&results](Bytes first_id, Bytes second_id, const Meeting& meeting) {
                      results.add(first_id, second_id, meeting);
                    });
  for (const std::uint32_t cell : post.own_cells()) {
    post.drain(cell, [&search](const Chain& chain) { search.add(chain); });
    search.search(cell);
  }
  results.finish(has_tracks);
}

}  // namespace
}  // namespace encounters

Summary run_encounters(MPI_Comm communicator, const EncountersOptions& options) {
  TrackSource first(options.movement, {});
  MovementOptions of_second = options.movement;
  of_second.positions = options.with;
  if (options.with.timezone.empty())
    of_second.positions.timezone = options.movement.positions.timezone;
  TrackSource second(of_second, {.role = "with"});
  return run_table_job(communicator, options.run, [&](Job& job) {
    encounters::run(job, options, first, options.with.paths.empty() ? nullptr : &second);
  });
}

}  // namespace geoshard
