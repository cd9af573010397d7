#include "jobs/tracks/tables.hpp"

#include <array>
#include <string>
#include <vector>

#include "core/numbers/median.hpp"
#include "geometry/globe/crs.hpp"
#include "geometry/measure.hpp"
#include "io/formats/registry.hpp"

namespace geoshard::tracks {
namespace {

/// Parquet and Arrow have the columns of longitude and latitude, and points would double their
/// size.
bool needs_points(const std::string& path, const RunOptions& run) {
  const std::string format = table_format_name(path, run.format);
  return format != "parquet" && format != "arrow";
}

}  // namespace

Tables::Tables(Job& job, const TracksOptions& options, TrackSource& source)
    : carried_(source.carried()),
      next_key_(static_cast<std::uint64_t>(job.comm().rank()) << 44),
      range_(job, options.range_percent),
      steps_us_(job) {
  using enum ValueType;
  const auto open = [&](Output& output, const std::string& path, const char* role,
                        std::vector<Column> columns, std::optional<ValueType> shapes) {
    if (path.empty()) return;
    output.kept = source.keep_for(job, path);
    carried_.add_to(columns, output.kept);
    if (shapes) columns.push_back({"geometry", *shapes});
    output.table.emplace(
        job, path,
        TableLayout{.role = role, .columns = columns, .crs = wgs84, .is_in_order = true});
  };
  open(fixes_, options.output, "fixes",
       {{"id", text},
        {"time", time},
        {"lon", real},
        {"lat", real},
        {"run", integer},
        {"step_s", real},
        {"step_m", real, 3},
        {"speed_km_h", real, 3},
        {"heading", real, 2}},
       needs_points(options.output, options.run) ? std::optional(geometry) : std::nullopt);
  open(lines_, options.lines, "lines",
       {{"id", text},
        {"run", integer},
        {"start_time", time},
        {"end_time", time},
        {"fixes", integer},
        {"length_m", real, 3}},
       written_geometry);
  open(objects_, options.objects, "objects",
       {{"id", text},
        {"start_time", time},
        {"end_time", time},
        {"fixes", integer},
        {"runs", integer},
        {"length_m", real, 3},
        {"median_step_s", real},
        {"gyration_m", real, 3},
        {"range_m2", real, 3}},
       written_geometry);
}

void Tables::add(Track& track) {
  if (track.size() == 0) return;
  if (fixes_.table) add_fixes(track);
  if (lines_.table || objects_.table) track.measure();
  if (lines_.table) add_lines(track);
  if (objects_.table) add_object(track);
}

void Tables::end_row(Output& output, Bytes cells, RowTable::Draw draw) {
  if (!output.kept.empty()) carried_.append_values(output.table->row(), cells, output.kept);
  const std::uint64_t key = __builtin_bswap64(next_key_++);
  output.table->end_row(bytes_of(key), draw);
}

void Tables::add_fixes(const Track& track) {
  std::vector<Value>& row = fixes_.table->row();
  std::int64_t run = -1;
  std::array<Course, 64> courses;
  for (std::size_t i = 0; i < track.size(); ++i) {
    // In a loop of their own, the processor works on several at once.
    for (std::size_t ahead = std::max<std::size_t>(i, 1);
         i % courses.size() == 0 && ahead < std::min(i + courses.size(), track.size()); ++ahead) {
      if (track.before(ahead) == Break::none)
        courses[ahead - i] = course_of(track[ahead - 1].place, track[ahead].place);
    }
    const Fix& fix = track[i];
    const bool starts_run = track.before(i) != Break::none;
    if (starts_run) ++run;
    row.emplace_back(track.id());
    row.emplace_back(fix.time_us);
    row.emplace_back(fix.place.x);
    row.emplace_back(fix.place.y);
    row.emplace_back(run);
    if (starts_run) {
      row.resize(row.size() + 4);
    } else {
      const double step_s = to_s(fix.time_us - track[i - 1].time_us);
      const Course& course = courses[i % courses.size()];
      row.emplace_back(step_s);
      row.emplace_back(course.length_m);
      row.emplace_back(course.length_m / step_s * 3.6);
      // What would be written as 360.00 is north.
      course.length_m > 0 ? row.emplace_back(course.heading < 359.995 ? course.heading : 0)
                          : row.emplace_back();
    }
    end_row(fixes_, track.text(i),
            [&fix](GeometryBuilder& builder) { return builder.point(fix.place); });
  }
}

void Tables::add_lines(const Track& track) {
  std::int64_t number = 0;
  track.for_each_run([&](FixRange run) {
    lines_.table->append({track.id(), number++, track[run.first].time_us, track[run.last].time_us,
                          count_value(run.size()),
                          track.travelled_m({run.last}) - track.travelled_m({run.first})});
    end_row(lines_, track.text(run.first),
            [&](GeometryBuilder& builder) { return track.path({run.first}, {run.last}, builder); });
  });
}

void Tables::add_object(const Track& track) {
  steps_us_.clear();
  for (std::size_t i = 1; i < track.size(); ++i) {
    if (track.before(i) == Break::none)
      steps_us_.push_back(track[i].time_us - track[i - 1].time_us);
  }
  range_.measure(track);
  const std::optional<GeometryView>& hull = range_.shape();
  const std::size_t last = track.size() - 1;
  objects_.table->append(
      {track.id(), track[0].time_us, track[last].time_us, count_value(track.size()),
       count_value(track.size() - steps_us_.size()), track.travelled_m({last}),
       steps_us_.empty() ? Value() : median_of(steps_us_.all()) / second_us, range_.gyration_m(),
       hull ? Measure{.on_ground = true, .in_metres = true}.size_of(*hull) : 0.0});
  end_row(objects_, track.text(0),
          [&hull](GeometryBuilder& /*builder*/) { return hull ? Value(*hull) : Value(); });
}

void Tables::finish() {
  for (Output* const output : {&fixes_, &lines_, &objects_}) {
    if (output->table) output->table->finish();
  }
}

}  // namespace geoshard::tracks
