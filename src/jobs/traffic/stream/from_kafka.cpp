#include "jobs/traffic/stream/from_kafka.hpp"

#include <fmt/format.h>

#include "core/system/interrupt.hpp"
#include "jobs/traffic/stream/coordinator.hpp"
#include "jobs/traffic/stream/topic_reader.hpp"
#include "mpi/messages.hpp"

namespace geoshard::traffic {

void run_from_kafka(Job& job, const TrafficOptions& options, const ZoneGroups& zones) {
  const Comm& comm = job.comm();
  // A run to the end that cannot be resumed is a batch job: it gives whole files or none.
  const bool files_grow = !options.until_end || !options.checkpoint.empty();
  std::optional<GracefulStop> graceful_stop;
  if (files_grow) graceful_stop.emplace();

  job.phase("connect");
  const auto consumer = kafka::open_consumer(
      kafka::parse_address(options.events.paths.front()),
      kafka::read_settings(options.servers.kafka_config, options.servers.kafka_options),
      job.pool().limit_bytes() / 2, comm.size());
  if (consumer->partition_count() < comm.size()) {
    job.warn(fmt::format("the topic has only {} partitions, so more --ranks than that do nothing",
                         consumer->partition_count()));
  }
  std::optional<Coordinator> coordinator;
  if (comm.is_root()) coordinator.emplace(job, options, zones, *consumer);
  const FileLengths kept = coordinator ? coordinator->file_lengths() : FileLengths();
  Outputs outputs(job, options, zones.names(), files_grow ? std::optional(kept) : std::nullopt);
  if (coordinator) coordinator->connect_totals(outputs, zones);

  job.phase("stream");
  TopicReader reader(job, options, zones, *consumer);
  for (;;) {
    const Plan plan = broadcast(comm, coordinator ? coordinator->plan() : Plan());
    if (plan.is_over) break;
    const std::vector<Harvest> harvests = gather(comm, reader.read_round(plan));
    if (coordinator) coordinator->settle(harvests, outputs);
  }

  job.phase("write");
  reader.report();
  outputs.finish();
}

}  // namespace geoshard::traffic
