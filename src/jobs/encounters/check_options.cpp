#include "jobs/encounters/check_options.hpp"

#include <string>

#include "core/require.hpp"
#include "movement/tracks/track_source.hpp"
#include "movement/zones/zones.hpp"

namespace geoshard::encounters {

void check_options(const EncountersOptions& options) {
  geoshard::check_options(options.movement);
  require(!options.output.empty(), "encounters needs --output");
  require_between("--within", options.within_m, 0, 200'000, "metres");
  require_between("--merge", options.merge_s, 0, longest_s, "seconds");
  require_between("--min-duration", options.min_duration_s, 0, longest_s, "seconds");
  require_between("--min-speed", options.min_speed_m_per_s, 0, 1e6, "metres per second");
  require_between("--below-speed", options.below_speed_m_per_s, 0, 1e6, "metres per second");
  require(options.min_speed_m_per_s.value_or(-1) < options.below_speed_m_per_s.value_or(HUGE_VAL),
          "no speed is both at least --min-speed and under --below-speed");
  for (const std::string& column : options.same) {
    require(!options.with.paths.empty() || column.find('=') == std::string::npos,
            "--same A=B names a column of --with, which is not given");
  }
  check_zone_options("outside", options.outside, options.zone_margin_m);
  require_one_partitioner(options.run);
}

}  // namespace geoshard::encounters
