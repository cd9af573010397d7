#include "cli/bottleneck.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/numbers/quantity.hpp"
#include "core/system/terminal.hpp"

namespace geoshard {
namespace {

using Phase = Summary::Phase;
using Traffic = Summary::Traffic;

Summary::Spread spread_of(const Phase& phase, std::uint64_t Traffic::* counter) {
  Summary::Spread spread;
  for (const Traffic& traffic : phase.by_rank) {
    spread.mean +=
        static_cast<double>(traffic.*counter) / static_cast<double>(phase.by_rank.size());
    spread.greatest = std::max(spread.greatest, static_cast<double>(traffic.*counter));
  }
  return spread;
}

bool is_lopsided(const Summary::Spread& spread) { return spread.greatest > 1.5 * spread.mean; }

struct Finding {
  std::string cause;
  std::string remedy;
};

std::string one_rank(const char* verb, const Summary::Spread& bytes) {
  return fmt::format("one rank {} {}, and the mean is {}", verb, format_size(bytes.greatest),
                     format_size(bytes.mean));
}

Finding uneven_work(const std::string& job, const Phase& phase) {
  const std::string cause = fmt::format("one rank worked for {:.2f} s, and the mean is {:.2f} s",
                                        phase.cpu_s.greatest, phase.cpu_s.mean);
  if (phase.name == "store") return {cause, "rank 0 alone talks to a store; give --output a file"};
  if (job == "join" || job == "near" || job == "overlay" || job == "cluster" ||
      job == "encounters") {
    return {cause, "raise --partitions, so that a crowded place is cut finer"};
  }
  const bool follows_objects =
      job == "trips" || job == "tracks" || job == "stays" || job == "visits";
  return {cause, follows_objects ? "one object may have most of the fixes; check --id"
                                 : "the work does not divide further, so fewer --ranks will do"};
}

Finding judge(const ReportedRun& run, const Phase& phase) {
  const double wall_s = phase.wall_s.greatest;
  const Summary::Spread read = spread_of(phase, &Traffic::read_bytes);
  const Summary::Spread written = spread_of(phase, &Traffic::written_bytes);
  constexpr double few_bytes = 2 << 20;
  if (phase.spilled_bytes > 0) {
    return {format_size(static_cast<double>(phase.spilled_bytes)) + " did not fit in memory",
            "raise --memory, or give --scratch a fast local disk"};
  }
  if (is_lopsided(written) && written.greatest > few_bytes) {
    return {one_rank("wrote", written),
            "give --parts, or let --output be text or Parquet in a folder that all hosts share"};
  }
  if (is_lopsided(read) && read.greatest > few_bytes) {
    return {one_rank("read", read),
            "more --ranks help once the input is plain text, Parquet, BGZF, zstd of many frames "
            "or several files"};
  }
  if (phase.cpu_s.greatest > wall_s / 2 && phase.cpu_s.greatest > 1.3 * phase.cpu_s.mean) {
    return uneven_work(run.job, phase);
  }
  if (phase.mpi_s.mean > wall_s / 2) {
    return {fmt::format("the ranks spent {:.0f}% of it on messages and waiting",
                        100 * phase.mpi_s.mean / wall_s),
            "give fewer --ranks, and no more than there are cores"};
  }
  if (phase.cpu_s.mean + phase.mpi_s.mean < wall_s / 2) {
    return {"the ranks mostly waited for the disk, or for a core",
            written.mean > read.mean
                ? "let --output end in .zst or .parquet, or lie on a faster disk"
                : "read Parquet, and give no more --ranks than there are cores"};
  }
  return {run.summary.ranks == 1 ? "the one rank was busy" : "all ranks were busy alike",
          run.summary.ranks == 1 ? "give --ranks auto"
                                 : "give more --ranks, if there are cores for them"};
}

}  // namespace

std::string format_phases(const Summary& summary) {
  constexpr std::string_view row =
      "{:<10} {:>8} {:>8} {:>8} {:>9} {:>11} {:>10} {:>10} {:>10} {:>10}\n";
  std::string text = fmt::format(row, "phase", "wall s", "work s", "MPI s", "messages",
                                 "collectives", "read", "received", "written", "memory");
  for (const Phase& phase : summary.phases) {
    const auto seconds = [](const Summary::Spread& spread) {
      return fmt::format("{:.2f}", spread.greatest);
    };
    const auto count = [&phase](std::uint64_t Traffic::* counter) {
      return phase.by_rank.empty() ? "-"
                                   : fmt::format("{:.0f}", spread_of(phase, counter).greatest);
    };
    const auto size = [&phase](std::uint64_t Traffic::* counter) {
      return phase.by_rank.empty() ? "-" : format_size(spread_of(phase, counter).greatest);
    };
    text +=
        fmt::format(row, printable(phase.name), seconds(phase.wall_s), seconds(phase.cpu_s),
                    seconds(phase.mpi_s), count(&Traffic::messages), count(&Traffic::collectives),
                    size(&Traffic::read_bytes), size(&Traffic::received_bytes),
                    size(&Traffic::written_bytes), format_size(phase.peak_memory_bytes.greatest));
  }
  return text;
}

std::string name_bottleneck(const ReportedRun& run) {
  const Phase& longest = *std::ranges::max_element(
      run.summary.phases, {}, [](const Phase& phase) { return phase.wall_s.mean; });
  const auto [cause, remedy] = judge(run, longest);
  return fmt::format("bottleneck: {}, with {:.0f}% of the time: {}\nhint: {}\n",
                     printable(longest.name),
                     100 * longest.wall_s.mean / std::max(run.summary.wall_s, 1e-9), cause, remedy);
}

}  // namespace geoshard
