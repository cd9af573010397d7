#include "geoshard/hexbin.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "core/hash.hpp"
#include "engine/job.hpp"
#include "engine/reduce_by_key.hpp"
#include "io/read/positions/positions.hpp"
#include "io/write/table_job.hpp"
#include "jobs/hexbin/check_options.hpp"
#include "jobs/hexbin/destination.hpp"
#include "jobs/hexbin/geohex.hpp"
#include "jobs/hexbin/store.hpp"
#include "jobs/hexbin/tally.hpp"

namespace geoshard::hexbin {
namespace {

using Totals = ReduceByKey<BinOfInput, Total>;

/// This rank's share of what the summary tells.
struct Figures {
  std::uint64_t binned = 0;
  std::uint64_t polar = 0;
  std::uint64_t valued = 0;
  std::array<std::uint64_t, finest_level + 1> rows_per_level{};

  void add(std::span<const Place> places) {
    const auto placeless = static_cast<std::size_t>(std::ranges::count(places, no_place));
    polar += placeless;
    binned += places.size() - placeless;
  }
};

PositionRequest request_of(const HexbinOptions& options) {
  PositionRequest request{.id = false, .time = !options.period.empty()};
  if (!options.value.empty()) request.number_columns = {options.value};
  return request;
}

void sample_rows(const PositionBatch& batch, stores::RowSample& sample) {
  const auto bits = [](double number) { return std::bit_cast<std::uint64_t>(number); };
  for (std::size_t row = 0; row < batch.size(); ++row) {
    std::uint64_t hash = mix(mix(bits(batch.lon[row])) + bits(batch.lat[row]) + 1);
    if (!batch.times_us.empty()) hash = mix(hash + batch.times_us[row]);
    if (!batch.numbers.empty()) hash = mix(hash + bits(batch.numbers[0][row]));
    sample.add(hash);
  }
}

/// Collective. Reads this rank's positions, and leaves their local sums in `totals`.
template <class Tally>
void tally_positions(Job& job, const HexbinOptions& options, Input& positions, Grid& grid,
                     Totals& totals, stores::Load* load, Figures& figures) {
  const Periods calendar(options);
  const PositionRequest request = request_of(options);

  // A table per level keeps the few cells of a coarse one close together in memory.
  std::vector<CombiningTable<Spot, Tally>> tables;
  auto free_bytes = static_cast<std::int64_t>(job.working_bytes());
  std::uint64_t in_tables = 0;
  std::uint32_t input = 0;
  std::vector<std::vector<Place>> places(options.levels.size());
  std::vector<Period> periods;
  const auto hand_on = [&](const Spot& spot, Tally&& tally) {
    const auto place = std::bit_cast<Place>(spot.place);
    if (place == no_place) return;
    totals.add_combined({{grid.cell_at(place), spot.period}, input}, std::move(tally).total());
  };
  const auto empty_tables = [&] {
    for (; !tables.empty(); tables.pop_back()) tables.back().flush();
    free_bytes = static_cast<std::int64_t>(job.working_bytes());
    in_tables = 0;
  };

  read_positions(job, positions, request, [&](const PositionBatch& batch) {
    const std::uint32_t next_input = load != nullptr ? load->input_of(batch.path) : 0;
    if (next_input != input || in_tables + batch.size() > most_positions_per_tally) empty_tables();
    input = next_input;
    in_tables += batch.size();
    if (load != nullptr) sample_rows(batch, load->rows_of(input));

    while (tables.size() < places.size()) tables.emplace_back(free_bytes, hand_on);
    grid.locate(batch.lon, batch.lat, options.levels, places);
    periods.resize(batch.size());
    if (calendar.need_time()) calendar.find(batch.times_us, periods);
    const double* const values = batch.numbers.empty() ? nullptr : batch.numbers[0].data();
    for (std::size_t i = 0; i < tables.size(); ++i) {
      const auto spot_of = [at = places[i].data(), in = periods.data()](std::size_t row) {
        return Spot{std::bit_cast<Spot::Halves>(at[row]), in[row]};
      };
      tables[i].update_all(batch.size(), spot_of,
                           [values](Tally& tally, std::size_t row) { tally.add(values, row); });
    }
    figures.add(places[0]);
  });
  empty_tables();
}

/// Collective. The same with `--by` or `--distinct`.
void group_positions(Job& job, const HexbinOptions& options, Input& positions, Grid& grid,
                     Groups& groups, Figures& figures) {
  const Periods calendar(options);
  PositionRequest request = request_of(options);
  request.kept = groups.kept();
  std::vector<std::vector<Place>> places(options.levels.size());
  std::vector<Period> periods;
  read_positions(job, positions, request, [&](const PositionBatch& batch) {
    grid.locate(batch.lon, batch.lat, options.levels, places);
    periods.resize(batch.size());
    if (calendar.need_time()) calendar.find(batch.times_us, periods);
    groups.add(batch, grid, places, periods);
    figures.add(places[0]);
  });
}

/// Collective.
void report(Job& job, const HexbinOptions& options, Figures figures) {
  job.count("binned", figures.binned);
  if (job.comm().any(figures.polar > 0)) job.count("beyond_latitude_limit", figures.polar);
  if (!options.value.empty()) job.count("values", figures.valued);
  for (const int level : options.levels) {
    job.count(fmt::format("level_{}_rows", level), figures.rows_per_level[level]);
  }

  const std::uint64_t binned = job.comm().sum(figures.binned);
  if (const std::uint64_t polar = job.comm().sum(figures.polar); polar > 0) {
    job.warn(
        fmt::format("left out {} positions beyond latitude {}, where GeoHex ends; --grid h3 "
                    "covers the poles",
                    polar, geohex::latitude_limit));
  }
  if (job.comm().sum(figures.valued) == 0 && binned > 0 && !options.value.empty()) {
    job.warn("no position has a value; check --value");
  }
  job.comm().sum_each(figures.rows_per_level);
  const auto [coarsest, finest] = std::ranges::minmax(options.levels);
  constexpr std::uint64_t enough_to_judge = 100;
  if (binned < enough_to_judge) return;
  if (figures.rows_per_level[finest] == 1) {
    job.warn(fmt::format("all positions share one cell of level {}; raise --levels", finest));
  } else if (figures.rows_per_level[coarsest] > binned / 10 * 9) {
    job.warn(
        fmt::format("nearly every position has a row of its own, even at level {}; lower "
                    "--levels{}",
                    coarsest, options.period.empty() ? "" : " or lengthen --period"));
  }
}

/// Collective.
void bin(Job& job, const HexbinOptions& options) {
  const auto grid = make_grid(options.grid);
  Input positions(job, options.positions, "input",
                  {.second_reading = names_store(options.output), .any_ranks = true});
  Groups groups(job, options, positions);
  const auto destination = open_destination(job, options, positions, *grid, groups);
  Totals totals(job.pool(), 0);
  Figures figures;

  job.phase("read");
  const bool is_grouped = Groups::are_wanted(options);
  if (is_grouped) {
    group_positions(job, options, positions, *grid, groups, figures);
  } else {
    const auto tally =
        options.value.empty() ? tally_positions<CountTally> : tally_positions<ValueTally>;
    tally(job, options, positions, *grid, totals, destination->load(), figures);
    job.count_technical("local_tallies", totals.size());
  }

  job.phase("shuffle");
  is_grouped ? groups.shuffle() : totals.shuffle<Bin>(job.comm());

  job.phase("sum");
  std::optional<Bin> latest;
  const auto add_row = [&](const BinOfInput& key, const Total& total, const Extras& extras) {
    const int level = grid->level_of(key.bin.cell);
    if (std::exchange(latest, key.bin) != key.bin || is_grouped) ++figures.rows_per_level[level];
    if (total.values && level == options.levels[0]) figures.valued += total.values->count.value;
    destination->add(key, total, extras);
  };
  totals.drain([&](const BinOfInput& key, const Total& total) { add_row(key, total, {}); });
  groups.drain([&](const Bin& bin, const Total& total, const Extras& extras) {
    add_row({bin}, total, extras);
  });
  report(job, options, figures);

  job.phase("write");
  destination->finish();
}

}  // namespace
}  // namespace geoshard::hexbin

namespace geoshard {

Summary run_hexbin(MPI_Comm communicator, const HexbinOptions& options) {
  return run_table_job(communicator, options.run, [&options](Job& job) {
    hexbin::check_options(options);
    hexbin::bin(job, options);
  });
}

}  // namespace geoshard
