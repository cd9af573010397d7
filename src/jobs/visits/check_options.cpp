#include "jobs/visits/check_options.hpp"

#include "core/require.hpp"
#include "movement/tracks/track_source.hpp"
#include "movement/zones/zones.hpp"

namespace geoshard::visits {

void check_options(const VisitsOptions& options) {
  geoshard::check_options(options.movement);
  require(!options.zones.paths.empty(), "visits needs --zones");
  require(!options.output.empty() || !options.legs.empty() || !options.flows.empty() ||
              !options.totals.empty(),
          "there is no output to write",
          "give -o FILE for the visits, or --legs, --flows or --totals");
  check_zone_options("zones", options.zones, options.zone_margin_m);
  require_between("--merge", options.merge_s, 0, longest_s, "seconds");
  require_between("--min-duration", options.min_duration_s, 0, longest_s, "seconds");
  require(!options.paths || !options.legs.empty(), "--paths has no effect without --legs");
  require(options.period.empty() || !options.totals.empty(),
          "--period has no effect without --totals");
  require_no_partitioner(options.run, "visits");
}

}  // namespace geoshard::visits
