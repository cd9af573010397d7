#include "geometry/globe/spikes.hpp"

#include "geometry/globe/geodesic.hpp"

namespace geoshard {

bool SpikeRule::is_out_of_reach(const TimedPlace& from, const TimedPlace& to) const {
  return !is_within(SurfacePoint(from.place), SurfacePoint(to.place),
                    reach_m(to.time_us - from.time_us));
}

bool SpikeRule::is_spike(const std::optional<Neighbour>& before, const TimedPlace& fix,
                         const std::optional<Neighbour>& after) const {
  const Step in = before ? step(before->fix, fix) : Step::after_silence;
  if (in == Step::likely) return false;
  const Step out = after ? step(fix, after->fix) : Step::after_silence;
  if (out == Step::likely) return false;
  if (in == Step::impossible && out == Step::impossible) {
    return step(before->fix, after->fix) != Step::impossible;
  }
  return in == Step::impossible ? before->is_confirmed
                                : out == Step::impossible && after->is_confirmed;
}

std::vector<std::uint32_t> SpikeRule::find_spikes(std::span<const TimedPlace> fixes) const {
  std::vector<std::uint32_t> spikes;
  std::optional<Neighbour> before;
  for (std::uint32_t i = 0; i < fixes.size(); ++i) {
    const bool is_confirmed = before && step(before->fix, fixes[i]) == Step::likely;
    std::optional<Neighbour> after;
    if (!is_confirmed && i + 1 < fixes.size()) {
      after = {fixes[i + 1],
               i + 2 < fixes.size() && step(fixes[i + 1], fixes[i + 2]) == Step::likely};
    }
    if (!is_confirmed && is_spike(before, fixes[i], after)) {
      spikes.push_back(i);
    } else {
      before = {fixes[i], is_confirmed};
    }
  }
  return spikes;
}

std::vector<std::uint32_t> find_spikes(std::span<const TimedPlace> fixes) {
  if (fixes.size() < 3) return {};
  std::vector<std::int64_t> steps_us(fixes.size() - 1);
  for (std::size_t i = 0; i < steps_us.size(); ++i) {
    steps_us[i] = fixes[i + 1].time_us - fixes[i].time_us;
  }
  const auto median = steps_us.begin() + static_cast<std::ptrdiff_t>((steps_us.size() - 1) / 2);
  std::ranges::nth_element(steps_us, median);
  return SpikeRule(std::max(15 * minute_us, 2 * *median)).find_spikes(fixes);
}

}  // namespace geoshard
