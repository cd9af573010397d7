#include "engine/job.hpp"

#include <unistd.h>

#include <algorithm>
#include <stdexcept>

#include "core/system/clock.hpp"
#include "core/system/host.hpp"
#include "core/system/interrupt.hpp"
#include "core/system/io_counts.hpp"
#include "core/text.hpp"
#include "engine/merge_summaries.hpp"
#include "geoshard/error.hpp"
#include "mpi/messages.hpp"

namespace geoshard {
namespace {

constexpr std::uint64_t least_memory_bytes = 1 << 20;

/// Collective. Jobs plan with the budget, so all ranks get that of the poorest.
std::uint64_t memory_budget(const Comm& comm, const RunOptions& options) {
  if (options.memory_bytes == 0) {
    const std::uint64_t own = default_memory_bytes(comm.ranks_on_this_host());
    return std::max(~comm.max(~own), least_memory_bytes);
  }
  if (options.memory_bytes < least_memory_bytes) {
    throw UsageError("--memory must be at least 1MiB", "give it a unit, as in --memory 2GiB");
  }
  return options.memory_bytes;
}

std::string usable_scratch_folder(const RunOptions& options) {
  if (options.scratch.empty()) return default_scratch_folder();
  if (access((options.scratch + "/.").c_str(), W_OK) != 0) {
    const std::string reason = system_message();
    throw Error("cannot use the scratch folder " + options.scratch + " on " + host_name() + ": " +
                reason);
  }
  return options.scratch;
}

}  // namespace

/// Books what a rank uses to the running phase. Its own figures go in the spreads' means.
class Job::Meter {
 public:
  Meter(const Comm& comm, const MemoryPool& pool) : comm_(comm), pool_(pool) {}

  const std::string& phase() const { return phase_; }
  double elapsed_s() const { return wall_clock_s() - job_start_s_; }

  void start(std::string_view next_phase, std::vector<Summary::Phase>& phases) {
    const Reading now = read();
    Summary::Phase& ended = named(phases, phase_);
    ended.wall_s.mean += now.wall_s - start_.wall_s;
    ended.cpu_s.mean += (now.cpu_s - now.mpi.cpu_s) - (start_.cpu_s - start_.mpi.cpu_s);
    ended.mpi_s.mean += now.mpi.wall_s - start_.mpi.wall_s;
    ended.peak_memory_bytes.mean = static_cast<double>(peak_memory_bytes());
    ended.shuffled_bytes += now.mpi.sent_bytes - start_.mpi.sent_bytes;
    ended.spilled_bytes += now.spilled_bytes - start_.spilled_bytes;
    ended.by_rank.resize(1);
    add_traffic(ended.by_rank[0], now);
    phase_ = next_phase;
    start_ = now;
  }

 private:
  struct Reading {
    double wall_s;
    double cpu_s;
    Comm::Usage mpi;
    std::uint64_t spilled_bytes;
    std::uint64_t read_bytes = io_counts().read_bytes;
    std::uint64_t written_bytes = io_counts().written_bytes;
  };

  void add_traffic(Summary::Traffic& traffic, const Reading& now) const {
    traffic.messages += now.mpi.messages - start_.mpi.messages;
    traffic.collectives += now.mpi.collectives - start_.mpi.collectives;
    traffic.read_bytes += now.read_bytes - start_.read_bytes;
    traffic.received_bytes += now.mpi.received_bytes - start_.mpi.received_bytes;
    traffic.written_bytes += now.written_bytes - start_.written_bytes;
    traffic.partners += now.mpi.partners - start_.mpi.partners;
    traffic.gathered_bytes += now.mpi.gathered_bytes - start_.mpi.gathered_bytes;
  }

  Reading read() const {
    return {wall_clock_s(), cpu_clock_s(), comm_.usage(), pool_.spilled_bytes()};
  }

  const Comm& comm_;
  const MemoryPool& pool_;
  std::string phase_ = "start";
  Reading start_ = read();
  double job_start_s_ = start_.wall_s;
};

Job::Job(const Comm& comm, const RunOptions& options)
    : comm_(comm),
      options_(options),
      scratch_folder_(usable_scratch_folder(options)),
      memory_bytes_(memory_budget(comm, options)),
      pool_(memory_bytes_ / 2, scratch_folder_),
      meter_(std::make_unique<Meter>(comm, pool_)) {
  count_technical("memory_budget_bytes", memory_bytes_);
  count_technical("idle_memory_bytes", peak_memory_bytes());
}

Job::~Job() = default;

void Job::phase(std::string_view name) {
  if (name == meter_->phase()) return;
  meter_->start(name, summary_.phases);
  if (comm_.is_root() && options_.on_progress) options_.on_progress({.phase = std::string(name)});
}

void Job::progress(std::uint64_t done, std::uint64_t total, std::string_view detail) {
  const double now_s = wall_clock_s();
  if (now_s - latest_progress_s_ < 0.1) return;
  latest_progress_s_ = now_s;
  comm_.check_for_failure();
  if (!comm_.is_root() || !options_.on_progress) return;
  Progress update{.phase = meter_->phase(), .detail = std::string(detail)};
  if (total > 0) update.fraction = std::min(static_cast<double>(done) / total, 1.0);
  options_.on_progress(update);
}

void Job::count(std::string_view name, std::uint64_t amount) {
  named(summary_.counts, name).total += amount;
}

void Job::count_technical(std::string_view name, std::uint64_t amount) {
  count(name, amount);
  named(summary_.counts, name).technical = true;
}

void Job::fact(std::string_view name, std::string value) {
  named(summary_.facts, name).value = std::move(value);
}

void Job::warn(std::string warning) {
  if (std::ranges::find(summary_.warnings, warning) != summary_.warnings.end()) return;
  if (comm_.is_root() && options_.on_progress) {
    options_.on_progress({.phase = meter_->phase(), .warning = warning});
  }
  summary_.warnings.push_back(std::move(warning));
}

void Job::add_input(Summary::File file) { summary_.inputs.push_back(std::move(file)); }
void Job::add_output(Summary::File file) { summary_.outputs.push_back(std::move(file)); }

void Job::publish_at_end(std::unique_ptr<PendingOutput> output) {
  pending_.push_back(std::move(output));
}

Summary Job::finish() {
  if (!bad_rows_.empty()) throw std::logic_error("the bad rows have not been saved");
  comm_.barrier();
  for (const auto& output : pending_) output->prepare();
  meter_->start({}, summary_.phases);
  Summary merged = merge_summaries(comm_, summary_);
  {
    const HeldInterrupts whole_or_none;
    for (const auto& output : pending_) output->publish();
  }
  merged.wall_s = broadcast(comm_, meter_->elapsed_s());
  return merged;
}

std::string name_for(const std::string& role, std::string_view name) {
  return role == "input" ? std::string(name) : role + "_" + std::string(name);
}

Summary run_job(MPI_Comm communicator, const RunOptions& options, FunctionRef<void(Job&)> body) {
  const Comm comm(communicator);
  try {
    for (;;) {
      try {
        Job job(comm, options);
        body(job);
        return job.finish();
      } catch (const RunAgain&) {
        continue;
      }
    }
  } catch (...) {
    comm.fail(std::current_exception());
  }
}

}  // namespace geoshard
