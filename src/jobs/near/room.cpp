#include "jobs/near/room.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "core/numbers/quantity.hpp"
#include "geometry/distance/space.hpp"
#include "geoshard/error.hpp"
#include "io/bytes/output_file.hpp"
#include "io/bytes/pipe.hpp"

namespace geoshard::near {
namespace {

// The least that a pair takes while it waits to be sorted, and in any format.
constexpr double waiting_bytes = 32;
constexpr double written_bytes = 1;

/// Collective. By the sampled boxes that lie within the radius as a whole, so it errs on the low
/// side.
double pairs_within(double radius, const Measure& measure, const Sides& sides) {
  constexpr std::size_t sample_rows = 1024;
  constexpr std::size_t enough_sightings = 4 * sample_rows;  // More than rows with themselves.
  const distance::Space space{measure.on_ground};
  PerSide<std::vector<std::pair<distance::Bounds, double>>> rows;
  for (const Side side : both_sides) {
    for (const auto& [row, stands_for] : sides[side].sampler->gather(sample_rows))
      rows[side].emplace_back(space.bounds_of(row.box), stands_for);
  }
  const double squared_reach = space.squared_reach(radius / measure.scale);
  double pairs = 0;
  std::size_t sightings = 0;
  for (const auto& [own, sources] : rows[source]) {
    for (const auto& [partner, targets] : rows[target]) {
      if (squared_span(own, partner) > squared_reach) continue;
      pairs += sources * targets;
      ++sightings;
    }
  }
  return sightings < enough_sightings ? 0 : pairs;
}

std::uint64_t free_bytes_in(const std::filesystem::path& folder) {
  constexpr std::uint64_t unknown = std::uint64_t{1} << 50;
  std::error_code failure;
  const std::uint64_t bytes = std::filesystem::space(folder, failure).available;
  return failure ? unknown : std::min(bytes, unknown);
}

}  // namespace

void require_room(Job& job, const Settings& settings, const Radius& radius, const Measure& measure,
                  const Sides& sides) {
  const Request& request = settings.request;
  const bool is_selective = request.compares_times() || !request.pairing.same.empty();
  if (request.summarises() || is_selective || !radius.fixed()) return;
  const Comm& comm = job.comm();
  const std::uint64_t own_room =
      job.pool().limit_bytes() + (free_bytes_in(job.scratch_folder()) / comm.ranks_on_this_host());
  const auto scratch_bytes = static_cast<double>(comm.sum(own_room));
  const std::filesystem::path output = std::filesystem::absolute(request.output);
  const bool is_one_file = !job.options().parts && !is_stream(request.output) && !is_pipe(output);
  const auto output_bytes = static_cast<double>(
      comm.max(comm.is_root() ? free_bytes_in(is_one_file ? output.parent_path() : "") : 0));
  const double most_pairs = std::min(scratch_bytes / waiting_bytes, output_bytes / written_bytes);

  const auto sources = static_cast<double>(sides[source].global_rows);
  double pairs = sources * static_cast<double>(sides[target].global_rows);
  if (settings.nearest > 0) pairs = std::min(pairs, sources * settings.nearest);
  if (pairs <= most_pairs) return;
  if (!std::isinf(*radius.fixed())) {
    // A radius may leave most sources fewer than K targets, and a few far more.
    const double within = pairs_within(*radius.fixed(), measure, sides);
    pairs *= within / (sources * static_cast<double>(sides[target].global_rows));
  }
  if (pairs <= most_pairs) return;
  throw Error(
      fmt::format("the result would have about {:.2g} pairs, but there is room for at most {:.2g}: "
                  "{} in the scratch folder and {} for the output",
                  pairs, most_pairs, format_size(scratch_bytes),
                  is_one_file ? format_size(output_bytes) : "any"),
      "lower --within or --nearest, or write a summary such as --count");
}

}  // namespace geoshard::near
