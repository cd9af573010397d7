#include "jobs/stays/check_options.hpp"

#include "core/require.hpp"
#include "movement/tracks/track_source.hpp"

namespace geoshard::stays {

void check_options(const StaysOptions& options) {
  geoshard::check_options(options.movement);
  require(!options.output.empty() || !options.places.empty(), "there is no output to write",
          "give -o FILE for the stays, or --places");
  require_between("--roam", options.roam_m, 0, farthest_m, "metres");
  require_between("--stop", options.stop_s, 0, longest_s, "seconds");
  require_between("--longest-silence", options.longest_silence_s, 0, longest_s, "seconds");
  require_between("--place-radius", options.place_radius_m, 0, 100'000, "metres");
  require(options.min_stays > 0 && options.min_objects > 0,
          "--min-stays and --min-objects are at least 1");
  require(!options.shared_places || !options.places.empty(),
          "--shared-places has no effect without --places");
  require(options.shared_places || options.min_objects == 1,
          "--min-objects has no effect without --shared-places");
  require_no_partitioner(options.run, "stays");
}

}  // namespace geoshard::stays
