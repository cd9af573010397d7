#include <utility>

#include "cli/command.hpp"
#include "core/text.hpp"
#include "core/time/time_parser.hpp"
#include "io/read/columns/column_types.hpp"
#include "io/read/condition.hpp"

namespace geoshard {
namespace {

Box read_bbox(std::string_view text) {
  const std::vector<std::string> sides = split(text, ',');
  if (sides.size() != 4) throw UsageError("it takes four numbers", "write WEST,SOUTH,EAST,NORTH");
  const Box box{read_number(sides[0]), read_number(sides[1]), read_number(sides[2]),
                read_number(sides[3])};
  if (box.min_y > box.max_y) {
    throw UsageError("the box is upside down", "write WEST,SOUTH,EAST,NORTH");
  }
  return box;
}

/// The comma of decimal(10,2) parts nothing.
void read_types(std::string_view text, std::vector<std::string>& types) {
  std::string entry;
  for (const std::string& part : split(text, ',')) {
    entry += (entry.empty() ? "" : ",") + part;
    if (entry.find('(', entry.rfind('=')) != std::string::npos && !trim(entry).ends_with(')'))
      continue;
    static_cast<void>(TypeFlag(types.emplace_back(std::exchange(entry, {}))));
  }
  if (!entry.empty()) static_cast<void>(TypeFlag(entry));
}

void declare_long_edges(OptionList& options, InputOptions& input, const std::string& prefix) {
  options.choice(prefix + "long-edges", input.long_edges, {"wrap", "straight"},
                 "Whether an edge over 180 degrees long crosses the antimeridian");
}

}  // namespace

void declare_input_options(OptionList& options, InputOptions& input, InputKind kind,
                           const std::string& prefix) {
  const bool has_positions = kind != InputKind::geometry;
  options.group(prefix.empty() ? "Input (detected unless given)"
                               : "Input, " + prefix.substr(0, prefix.size() - 1) + " only");
  options.list(prefix + "id", input.id, "COLUMN,...",
               "The id's column or columns, by name or 0-based number");
  options.list(prefix + "time", input.time, "COLUMN[,COLUMN]",
               "The time's column, or a date and a time of day");
  options.text(prefix + "lon", input.lon, "COLUMN", "The column of longitude or x")
      .excludes({prefix + "geometry"});
  options.text(prefix + "lat", input.lat, "COLUMN", "The column of latitude or y")
      .excludes({prefix + "geometry"});
  options.text(prefix + "geometry", input.geometry, "COLUMN", "The column of WKT, WKB or GeoJSON");
  if (has_positions) {
    options.duration(prefix + "step", input.step_s,
                     "Read a line as a track that starts at the row's time and has this interval");
  }
  const std::vector<std::string> uses_of_types = {
      "where",       "source-where", "target-where", "keep",         "source-keep",
      "target-keep", "same",         "sum",          "mean",         "min",
      "max",         "distinct",     "by",           "within-column"};
  Option& types = options
                      .value(prefix + "types", "NAME=TYPE,...",
                             "The types of columns that are kept or compared: text, boolean, "
                             "integer, double, decimal, date or timestamp",
                             [&input](std::string_view text) { read_types(text, input.types); })
                      .repeatable();
  if (kind != InputKind::any) types.needs(uses_of_types);
  Option& time_format = options.value(
      prefix + "time-format", "FORMAT",
      "iso, day-first, month-first, epoch, epoch-ms, epoch-us, epoch-ns, spreadsheet or "
      "a strptime pattern",
      [&input](std::string_view text) {
        input.time_format = TimeParser(std::string(text)).format();
      });
  std::vector<std::string> uses_of_times = uses_of_types;
  uses_of_times.insert(uses_of_times.end(), {"dedupe", "source-dedupe", "target-dedupe", "during",
                                             "period", "source-until", "target-until"});
  if (!has_positions) time_format.needs(uses_of_times);
  options
      .value(
          prefix + "timezone", "ZONE", "The zone of days and hours",
          [&input](std::string_view text) { static_cast<void>(TimeZone(input.timezone = text)); })
      .shows_default("UTC");
  options.value(prefix + "input-timezone", "ZONE",
                "The zone of times that state none: UTC where the file says so, else --timezone",
                [&input](std::string_view text) {
                  static_cast<void>(TimeZone(input.input_timezone = text));
                });
  options.text(prefix + "crs", input.crs, "CRS",
               "The coordinate system, such as EPSG:2263, if the file states none or a wrong one");
  options.flag(prefix + "allow-ballpark", input.allow_ballpark,
               "Reproject even where no shift between the datums is known");
  if (kind != InputKind::positions) declare_long_edges(options, input, prefix);
  options.text(prefix + "layer", input.layer, "NAME",
               "The layer, sheet, JSON key or member of an input that has several");
  options.flag(prefix + "allow-incomplete", input.allow_incomplete,
               "Read a download that its server cut short, such as one of several pages");
  options.text(prefix + "encoding", input.encoding, "NAME",
               "The encoding of text that is not UTF-8");
  options.text(prefix + "separator", input.separator, "CHARACTER",
               "The separator of delimited text, or 'tab' or 'space'");
  options.choice(prefix + "quotes", input.quotes, {"double", "none"},
                 "With none, a quotation mark in delimited text is a character like any other");
  if (has_positions) {
    options
        .choice(prefix + "input-layout", input.layout, {"esri"},
                "The layout of Esri's trip discovery, with packed degrees")
        .excludes({prefix + "lon", prefix + "lat", prefix + "geometry", prefix + "time",
                   prefix + "time-format", prefix + "crs"});
  }

  if (prefix.empty()) options.group("Choosing rows");
  options
      .value(prefix + "where", "CONDITION",
             "Keep rows with COLUMN=a,b, COLUMN=low..high, COLUMN= for empty, or by !=, <, <=, >, "
             ">=; repeat it for more conditions",
             [&input](std::string_view text) {
               static_cast<void>(Condition(input.where.emplace_back(text)));
             })
      .repeatable();
  options.value(prefix + "bbox", "W,S,E,N", "Keep rows that meet this box",
                [&input](std::string_view text) { input.bbox = read_bbox(text); });
  options.flag(prefix + "dedupe", input.dedupe, "Keep one fix per id and time");
  if (!has_positions) return;
  options.flag(prefix + "keep-doubtful", input.keep_doubtful,
               "Keep fixes at (0, 0), those marked as not visible, and lone spikes");
}

void declare_layer_options(OptionList& options, InputOptions& input, const std::string& name) {
  options.text(name + "-crs", input.crs, "CRS", "Of --" + name + ", if its file states none");
  options.text(name + "-layer", input.layer, "NAME", "Of --" + name + ", if its file has several");
  options.flag(name + "-allow-ballpark", input.allow_ballpark,
               "Reproject --" + name + " even where no shift between the datums is known");
  declare_long_edges(options, input, name + "-");
}

}  // namespace geoshard
