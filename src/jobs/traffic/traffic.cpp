#include "geoshard/traffic.hpp"

#include "io/write/table_job.hpp"
#include "jobs/traffic/check_options.hpp"
#include "jobs/traffic/from_files.hpp"
#include "jobs/traffic/settings.hpp"
#include "jobs/traffic/stream/from_kafka.hpp"
#include "movement/events/zone_groups.hpp"

namespace geoshard {

Summary run_traffic(MPI_Comm communicator, const TrafficOptions& options) {
  traffic::check_options(options);
  return run_table_job(communicator, options.run, [&](Job& job) {
    job.phase("zones");
    // The fingerprint in a stream's checkpoint covers no text ids of polygons, unless it was told
    // to.
    const ZoneGroups zones(job, {.zones = options.zones,
                                 .zone_column = options.zone_column,
                                 .zone_id = options.zone_id,
                                 .events_crs = options.events.crs,
                                 .keeps_text_ids = !traffic::reads_kafka(options)});
    if (traffic::reads_kafka(options)) {
      traffic::run_from_kafka(job, options, zones);
    } else {
      traffic::run_from_files(job, options, zones);
    }
  });
}

}  // namespace geoshard
