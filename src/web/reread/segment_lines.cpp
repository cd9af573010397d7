#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "core/hash.hpp"
#include "core/numbers/number.hpp"
#include "core/time/time_parser.hpp"
#include "geometry/globe/spikes.hpp"
#include "io/read/positions/positions.hpp"
#include "jobs/cluster/table_parts.hpp"
#include "web/reread/run_inputs.hpp"

namespace geoshard::web {
namespace {

constexpr std::uint64_t most_points = 2'000'000;

struct Segment {
  ResultSample::Row* row;
  std::int64_t first_s;
  std::int64_t last_s;
  std::vector<TimedPlace> points;
};

struct Trajectories {
  /// A trajectory's segments come in order of time.
  std::unordered_map<std::string, std::vector<Segment>> segments;
  std::uint64_t points = 0;
  bool has_padded_ids = false;  ///< Such as 007.
};

/// With `as_numbers`, as in tables that have their ids without leading zeros.
std::string trajectory_key(std::string_view object, std::string_view trajectory, bool as_numbers) {
  std::string key;
  for (const std::string_view id : {object, trajectory}) {
    const auto number = as_numbers ? parse_integer(id) : std::nullopt;
    put_sized(key, number ? std::to_string(*number) : id);
  }
  return key;
}

/// The table has calendar times or plain seconds, as the input had.
std::int64_t seconds_of(const TimeParser& calendar, std::string_view time) {
  if (const auto seconds = parse_integer(time)) return *seconds;
  return floor_divide(calendar.parse(time).value_or(0), second_us);
}

Trajectories trajectories_of(ResultSample& table) {
  const TimeParser calendar;
  Trajectories all;
  for (ResultSample::Row& row : table.rows) {
    const auto field = [&](const char* name) {
      const std::optional<std::size_t> column = table.column(name);
      if (!column) throw Error("the segments have changed since the run", "run the job again");
      return row.field(*column);
    };
    const std::string key = trajectory_key(field("obj_id"), field("traj_id"), false);
    if (key != trajectory_key(field("obj_id"), field("traj_id"), true)) all.has_padded_ids = true;
    all.segments[key].push_back(
        {&row, seconds_of(calendar, field("t_first")), seconds_of(calendar, field("t_last"))});
    all.points += parse_integer(field("points")).value_or(0);
  }
  return all;
}

/// Reads the positions again. Besides each segment's ends, it keeps one point in `stride`.
void attach_points(const Run& run, Trajectories& all, std::uint64_t stride) {
  const PositionRequest request{.planar = run.report.has("planar"),
                                .trajectory = true,
                                .trajectory_column = run.report.option("trajectory")};
  Input input(run.job, run.input("input"));
  read_positions(run.job, input, request, [&](const PositionBatch& batch) {
    for (std::size_t i = 0; i < batch.size(); ++i) {
      auto found = all.segments.find(trajectory_key(batch.ids[i], batch.trajectories[i], false));
      if (found == all.segments.end() && !all.has_padded_ids)
        found = all.segments.find(trajectory_key(batch.ids[i], batch.trajectories[i], true));
      if (found == all.segments.end()) continue;
      const std::int64_t time_s = floor_divide(batch.times_us[i], second_us);
      const auto segment = std::ranges::lower_bound(found->second, time_s, {}, &Segment::last_s);
      if (segment == found->second.end() || time_s < segment->first_s) continue;
      const bool is_end = time_s == segment->first_s || time_s == segment->last_s;
      if (is_end || mix(time_s) % stride == 0)
        segment->points.push_back({batch.times_us[i], {batch.lon[i], batch.lat[i]}});
    }
  });
  run.require_unchanged("input");
}

Sketch line_through(std::vector<TimedPlace>& points, const Report& report) {
  std::ranges::stable_sort(points, {}, &TimedPlace::time_us);
  std::vector<std::uint32_t> spikes;
  if (report.count("spikes") > 0) spikes = find_spikes(points);
  std::vector<Point> places;
  for (std::uint32_t i = 0; i < points.size(); ++i) {
    if (!std::ranges::binary_search(spikes, i)) places.push_back(points[i].place);
  }
  if (places.empty()) return {};
  GeometryBuilder builder;
  return sketch_of(cluster::path_through(places, report.has("planar"), builder));
}

}  // namespace

void add_segment_lines(const Run& run, ResultSample& segments, std::vector<std::string>& notes) {
  Trajectories all = trajectories_of(segments);
  const std::uint64_t stride = 1 + (all.points / most_points);
  if (stride > 1)
    notes.push_back(fmt::format("Lines go through one in {} of their points.", stride));
  attach_points(run, all, stride);
  for (auto& [key, own] : all.segments) {
    for (Segment& segment : own) segment.row->sketch = line_through(segment.points, run.report);
  }
  segments.states_crs = !run.report.has("planar");
}

}  // namespace geoshard::web
