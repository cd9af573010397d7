#include "jobs/trips/esri_tables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iterator>

#include "core/numbers/number.hpp"
#include "core/sort_key.hpp"
#include "core/text.hpp"
#include "core/time/time.hpp"
#include "geometry/globe/crs.hpp"
#include "geoshard/error.hpp"
#include "io/write/ordered_output.hpp"
#include "movement/carried_text.hpp"

namespace geoshard::trips {
namespace {

void append_decimal(std::string& out, double value) {
  append_number(out, to_six_decimals(value), 6);
}

/// Four fields, each followed by a tab.
void append_bounds(std::string& out, const Box& box) {
  for (const double side : {box.min_x, box.min_y, box.max_x, box.max_y}) {
    append_decimal(out, side);
    out += '\t';
  }
}

/// To Esri a single trip shows no habit, so it counts as 0.
double esri_percent(const CommonDestination& common) {
  return common.flow.trips == 1 ? 0 : common.percent();
}

/// D.MMSSss
std::string packed(double degrees) {
  const std::int64_t hundredths = std::llround(std::abs(degrees) * 360'000);
  return fmt::format("{}{}.{:02}{:04}", degrees < 0 && hundredths > 0 ? "-" : "",
                     hundredths / 360'000, hundredths / 6000 % 60, hundredths % 6000);
}

/// Six decimals, less the zeros at the end but for one after the point.
std::string json_number(double value) {
  std::string text;
  append_decimal(text, value);
  text.resize(std::max(text.find_last_not_of('0'), text.find('.') + 1) + 1);
  return text;
}

class EsriTripTable : public Table<TripRow> {
 public:
  EsriTripTable(Job& job, const TripsOptions& options, const Places& cells)
      : output_(job, "trips", options.output, TextFrame{}),
        cells_(cells),
        zone_(options.positions.timezone),
        by_date_(options.split_days),
        copied_(esri_copied_columns(options.positions).size()) {}

  void add(const TripRow& row) override {
    const Trip& trip = row.trip;
    line_.clear();
    append_field(trip.id);
    append_end(trip.start, trip.start_text, row.cells.origin);
    append_end(trip.end, trip.end_text, row.cells.destination);
    line_.back() = '\n';

    group_ = trip.id;
    if (by_date_) {
      const std::size_t date = trip.id.size() + 1;
      group_.append(",").append(line_, date, line_.find('\t', date) - date);
    }
    output_.add(key_.clear().text(group_).integer(trip.start.time_us), line_);
  }

  void finish() override { output_.finish(); }

 private:
  void append_field(Bytes text) {
    if (std::ranges::any_of(text, [](char c) { return c == '\t' || c == '\n' || c == '\r'; })) {
      throw Error("--format esri-tsv cannot hold the tab or line break in " + excerpt(text),
                  "leave --format out to write CSV");
    }
    line_ += text;
    line_ += '\t';
  }

  void append_end(const Fix& fix, Bytes text, Place cell) {
    CarriedText::unpack(text, copied_);
    for (const Bytes field : copied_) append_field(field);
    if (copied_.empty()) {
      const CivilTime time = civil_time(zone_.to_local(fix.time_us));
      fmt::format_to(std::back_inserter(line_), "{:02}{:02}{:02}\t{:02}{:02}{:02}\t{}\t{}\t\t",
                     time.year % 100, time.month, time.day, time.hour, time.minute, time.second,
                     packed(fix.place.x), packed(fix.place.y));
    }
    append_bounds(line_, cells_.bounds(cell));
  }

  OrderedOutput output_;
  const Places& cells_;
  TimeZone zone_;
  bool by_date_;
  std::vector<Bytes> copied_;
  std::string line_;
  std::string group_;
  SortKey key_;
};

/// The number of "EPSG:4301 (Tokyo)", or that of WGS84 for a system without one.
std::int64_t wkid_of(const std::string& crs) {
  const std::vector<std::string> code = split(split(describe_crs(crs), ' ').front(), ':');
  return parse_integer(code.back()).value_or(4326);
}

TextFrame enclosing_frame(const TripsOptions& options, const std::string& crs) {
  std::vector<std::pair<const char*, const char*>> fields = {
      {"totnum", "Integer"}, {"samedest", "Integer"}, {"pct", "Double"},    {"destlhs", "Double"},
      {"destbot", "Double"}, {"destrhs", "Double"},   {"desttop", "Double"}};
  if (options.slice_s) fields.emplace_back("slice", "String");
  if (options.distance) fields.emplace_back("distance", "Double");
  std::string opening = fmt::format(
      R"({{"geometryType":"esriGeometryPolygon","spatialReference":{{"wkid":{}}},"fields":[)",
      wkid_of(crs));
  for (const auto& [name, type] : fields) {
    opening +=
        fmt::format(R"({{"name":"{0}","alias":"{0}","type":"esriFieldType{1}"}},)", name, type);
  }
  opening.pop_back();
  return {opening + R"(],"features":[)", ",", "]}\n"};
}

class EsriCommonTable : public Table<CommonDestination> {
 public:
  EsriCommonTable(Job& job, const TripsOptions& options, const Places& cells,
                  const std::string& crs)
      : output_(job, "common", options.common,
                options.run.format == esri_json ? enclosing_frame(options, crs) : TextFrame{}),
        options_(options),
        cells_(cells) {}

  void add(const CommonDestination& common) override {
    std::string origin;
    append_bounds(origin, cells_.bounds(common.flow.route.origin));
    std::string record =
        options_.run.format == esri_tsv ? origin + fields(common) : feature(common);
    if (options_.run.format != esri_json) record += '\n';
    output_.add(SortKey().text(origin).integer(common.flow.slice_minute), record);
  }

  void finish() override { output_.finish(); }

 private:
  std::string distance(const CommonDestination& common) const {
    return fmt::format("{:.1f}", route_distance_m(cells_, common.flow.route));
  }

  /// Those after the origin's bounds.
  std::string fields(const CommonDestination& common) const {
    std::string text = fmt::format("{}\t{}\t", common.all_trips, common.flow.trips);
    append_decimal(text, esri_percent(common));
    text += '\t';
    append_bounds(text, cells_.bounds(common.flow.route.destination));
    text.pop_back();
    if (options_.slice_s) text += '\t' + slice_label(common.flow.slice_minute);
    if (options_.distance) text += '\t' + distance(common);
    return text;
  }

  std::string feature(const CommonDestination& common) const {
    const Box from = cells_.bounds(common.flow.route.origin);
    const Box to = cells_.bounds(common.flow.route.destination);
    std::string text = fmt::format(
        R"({{"attributes":{{"totnum":{},"samedest":{},"pct":{},)"
        R"("destlhs":{},"destbot":{},"destrhs":{},"desttop":{})",
        common.all_trips, common.flow.trips, json_number(esri_percent(common)),
        json_number(to.min_x), json_number(to.min_y), json_number(to.max_x), json_number(to.max_y));
    if (options_.slice_s) text += R"(,"slice":")" + slice_label(common.flow.slice_minute) + '"';
    if (options_.distance) text += R"(,"distance":)" + distance(common);
    return text + fmt::format(R"(}},"geometry":{{"rings":[[[{0},{1}],[{0},{3}],[{2},{3}],)"
                              R"([{2},{1}],[{0},{1}]]]}}}})",
                              json_number(from.min_x), json_number(from.min_y),
                              json_number(from.max_x), json_number(from.max_y));
  }

  OrderedOutput output_;
  const TripsOptions& options_;
  const Places& cells_;
};

}  // namespace

std::vector<std::string> esri_copied_columns(const InputOptions& input) {
  if (input.layout != "esri") return {};
  return {"date", "time", "lon", "lat", "speed"};
}

std::unique_ptr<Table<TripRow>> make_esri_trip_table(Job& job, const TripsOptions& options,
                                                     const Places& cells) {
  return std::make_unique<EsriTripTable>(job, options, cells);
}

std::unique_ptr<Table<CommonDestination>> make_esri_common_table(Job& job,
                                                                 const TripsOptions& options,
                                                                 const Places& cells,
                                                                 const std::string& crs) {
  return std::make_unique<EsriCommonTable>(job, options, cells, crs);
}

}  // namespace geoshard::trips
