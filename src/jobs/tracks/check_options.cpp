#include "jobs/tracks/check_options.hpp"

#include "core/require.hpp"
#include "movement/tracks/track_source.hpp"

namespace geoshard::tracks {

void check_options(const TracksOptions& options) {
  geoshard::check_options(options.movement);
  require(!options.output.empty() || !options.lines.empty() || !options.objects.empty(),
          "there is no output to write", "give -o FILE for the fixes, or --lines or --objects");
  require_between("--every", options.every_s, 0.001, longest_s, "seconds");
  require_between("--simplify", options.simplify_m, 0, farthest_m, "metres");
  require_between("--range-percent", options.range_percent, 1, 100, "percent");
  require_no_partitioner(options.run, "tracks");
}

}  // namespace geoshard::tracks
