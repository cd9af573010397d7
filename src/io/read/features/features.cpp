#include "io/read/features/features.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "core/plain_id.hpp"
#include "geometry/building.hpp"
#include "geoshard/error.hpp"
#include "io/read/block_box.hpp"
#include "io/read/features/repeated_points.hpp"
#include "io/read/features/shape_reader.hpp"
#include "io/read/features/time_column.hpp"
#include "io/read/positions/repeat_watch.hpp"

namespace geoshard {
namespace {

/// What the readers of all files have in common.
struct Reading {
  const InputOptions& input;
  const FeatureSource& source;
  const FeatureRequest& request;
  FunctionRef<void(const Feature&)> consume;
  std::string crs;
  bool has_ids = false;
  Box extent;
  double widest_edge = 0;
  std::uint64_t without_geometry = 0;
  std::uint64_t without_id = 0;
  std::uint64_t outside_bbox = 0;
  std::uint64_t with_arcs = 0;
  std::uint64_t with_open_rings = 0;
  bool has_only_points = true;
  std::optional<RepeatedPoints> repeats;  ///< With `--dedupe`.
};

/// Spells the flags that a hint names as this input has them.
std::string with_prefix(std::string hint, const std::string& prefix) {
  for (const char* const flag : {"--crs", "--long-edges", "--allow-ballpark"}) {
    for (auto at = hint.find(flag); at != std::string::npos; at = hint.find(flag, at + 2)) {
      hint.insert(at + 2, prefix);
    }
  }
  return hint;
}

bool meets_bbox(GeometryView geometry, bool in_degrees, const Box& bbox) {
  return in_degrees ? meet_on_globe(box_on_globe(geometry), bbox) : bbox.meets(geometry.box());
}

/// Makes features of one file's rows. It asks for the geometry or coordinates, then the id's parts,
/// then the kept columns and the times, then what tells repeats.
class FileReader {
 public:
  FileReader(Reading& reading, const TableSchema& schema, const FeatureLayout& layout)
      : reading_(reading),
        columns_(ShapeReader::columns_for(layout)),
        shapes_(reader_into(reading.crs, true, schema, layout)),
        kept_(reading.request.kept.size() + reading.request.times.size()) {
    const FeatureRequest& request = reading.request;
    const bool is_away = !request.home_crs.empty() && !reading.crs.empty() &&
                         !is_same_crs(request.home_crs, reading.crs);
    if (is_away || !request.home_has_edges) {
      const std::string& home = is_away ? request.home_crs : reading.crs;
      home_shapes_.emplace(reader_into(home, request.home_has_edges, schema, layout));
    }
    bbox_is_at_home_ = is_away;
    const std::string& bbox_crs = is_away ? request.home_crs : reading.crs;
    bbox_in_degrees_ = bbox_crs.empty() ? takes_unknown_for_degrees() : is_in_degrees(bbox_crs);
    if (reading.input.bbox && reading.input.bbox->empty() && !bbox_in_degrees_) {
      throw UsageError(
          "--bbox: the box is back to front",
          "write WEST,SOUTH,EAST,NORTH; only a box in degrees can span the antimeridian");
    }
    watches_edges_ = reading.crs.empty() && !bbox_in_degrees_ && reading.input.long_edges.empty();
    first_id_ = columns_.size();
    if (reading.has_ids) {
      for (const std::size_t column : layout.id) columns_.push_back({column});
    }
    first_kept_ = columns_.size();
    for (const KeptColumn& column : request.kept) columns_.push_back(column.request(schema));
    for (const std::vector<std::string>& names : request.times) {
      times_.emplace_back(schema, reading.input, names, reading.source.input->role(), columns_);
    }
    first_key_ = columns_.size();
    if (reading.repeats) keys_ = FixKeys::of(schema, reading.input);
    if (keys_) std::ranges::copy(keys_->requests(), std::back_inserter(columns_));
  }

  const std::vector<ColumnRequest>& columns() const { return columns_; }

  /// See FilePlan::passes_over.
  bool passes_over(const RowBlock& block, const TableSchema& schema, const FeatureLayout& layout) {
    const std::optional<Box>& bbox = reading_.input.bbox;
    if (!bbox || bbox_is_at_home_ || !is_same_crs(layout.crs, reading_.crs) ||
        !lies_outside(block, schema, layout.geometry, layout.coordinates, *bbox,
                      bbox_in_degrees_)) {
      return false;
    }
    reading_.outside_bbox += block.rows;
    return true;
  }

  void take(const Rows& rows) {
    for (std::size_t row = 0; row < rows.size(); ++row) {
      GeometryView geometry(nullptr);
      try {
        geometry = shapes_.read(rows, row);
        for (TimeColumn& time : times_) time.read(rows, row);
      } catch (const Error& error) {
        rows.reject(row, error.what(), with_prefix(error.hint(), reading_.request.flag_prefix));
        continue;
      }
      if (geometry.empty()) {
        ++reading_.without_geometry;
      } else if (reading_.input.bbox && !is_in_bbox(rows, row, geometry)) {
        ++reading_.outside_bbox;
      } else {
        hand_over(rows, row, geometry);
      }
    }
  }

 private:
  bool takes_unknown_for_degrees() const {
    return reading_.request.unknown_is_degrees || reading_.input.long_edges == "wrap";
  }

  ShapeReader reader_into(const std::string& crs, bool has_edges, const TableSchema& schema,
                          const FeatureLayout& layout) const {
    const InputOptions& input = reading_.input;
    const bool overrides = !input.crs.empty() && !reading_.source.crs_is_fallback;
    return {schema, layout, crs, overrides,
            ShapeRules{has_edges, long_edges_named(input.long_edges), schema.spherical_edges,
                       takes_unknown_for_degrees(), input.allow_ballpark}};
  }

  std::optional<GeometryView> read_at_home(const Rows& rows, std::size_t row) {
    try {
      return home_shapes_->read(rows, row);
    } catch (const Error&) {
      return std::nullopt;
    }
  }

  bool is_in_bbox(const Rows& rows, std::size_t row, GeometryView geometry) {
    const Box& bbox = *reading_.input.bbox;
    if (!bbox_is_at_home_) return meets_bbox(geometry, bbox_in_degrees_, bbox);
    if (const auto at_home = read_at_home(rows, row)) {
      return meets_bbox(*at_home, bbox_in_degrees_, bbox);
    }
    // The shape reaches beyond the domain of the box's system, so the box comes to it.
    if (!bbox_image_) {
      GeometryBuilder builder;
      const Box drawn{bbox.min_x, bbox.min_y, bbox.max_x + (bbox.empty() ? 360 : 0), bbox.max_y};
      const Conversion conversion(reading_.request.home_crs, reading_.crs,
                                  {true, LongEdges::straight, false, false, true});
      bbox_image_ = box_on_globe(conversion.apply(rectangle_of(drawn, builder), builder));
    }
    return meets_bbox(geometry, true, *bbox_image_);
  }

  void hand_over(const Rows& rows, std::size_t row, GeometryView geometry) {
    const std::size_t first_time = kept_.size() - times_.size();
    for (std::size_t i = 0; i < first_time; ++i) kept_[i] = rows.column(first_kept_ + i).text[row];
    for (std::size_t i = 0; i < times_.size(); ++i) kept_[first_time + i] = times_[i].cell();
    const std::string_view id = id_of(rows, row);
    if (reading_.has_ids && id.empty()) ++reading_.without_id;
    if (shapes_.mendings().divided_arcs) ++reading_.with_arcs;
    if (shapes_.mendings().closed_rings) ++reading_.with_open_rings;
    const Box box = geometry.box();
    reading_.extent.expand(box);
    if (watches_edges_ && box.width() > 180 && can_be_degrees(box)) {
      reading_.widest_edge = std::max(reading_.widest_edge, widest_edge(geometry));
    }
    const auto at_home = [&] { return home_shapes_ ? read_at_home(rows, row) : geometry; };
    const Feature feature{rows.local_number(row), id, geometry, kept_, at_home};
    reading_.has_only_points = reading_.has_only_points && geometry.points().size() == 1;
    if (!reading_.repeats) return reading_.consume(feature);
    const auto key_field = [&](std::size_t slot) {
      return rows.column(first_key_ + slot).text[row];
    };
    reading_.repeats->add(feature, rows.stretch(), keys_ ? keys_->key_of(key_field) : std::nullopt);
  }

  std::string_view id_of(const Rows& rows, std::size_t row) {
    if (first_kept_ == first_id_ + 1) return plain_id(rows.column(first_id_).text[row]);
    composite_id_.clear();
    for (std::size_t part = first_id_; part < first_kept_; ++part) {
      append_id_part(composite_id_, part - first_id_, plain_id(rows.column(part).text[row]));
    }
    return composite_id_;
  }

  Reading& reading_;
  std::vector<ColumnRequest> columns_;
  std::size_t first_id_ = 0;
  std::size_t first_kept_ = 0;
  std::size_t first_key_ = 0;
  std::vector<TimeColumn> times_;
  std::optional<FixKeys> keys_;
  ShapeReader shapes_;
  std::optional<ShapeReader> home_shapes_;
  bool bbox_is_at_home_ = false;
  bool bbox_in_degrees_ = false;
  std::optional<Box> bbox_image_;
  bool watches_edges_ = false;
  std::string composite_id_;
  std::vector<std::string_view> kept_;
};

FilePlan plan_file(Reading& reading, const TableSchema& schema) {
  const std::string& first_path = reading.source.input->schema().path;
  const FeatureLayout layout =
      find_feature_layout(schema, reading.input, reading.source.crs_is_fallback);
  const bool has_rows = !schema.sample.empty();
  if (has_rows && layout.crs.empty() != reading.crs.empty()) {
    throw Error(
        fmt::format("only one of {} and {} states a coordinate system", first_path, schema.path),
        "give the other's with --crs");
  }
  if (has_rows && reading.has_ids && layout.id.empty()) {
    throw Error(fmt::format("{} has an id column, but {} has none", first_path, schema.path),
                "name one that all files have with --id");
  }
  const auto reader = std::make_shared<FileReader>(reading, schema, layout);
  return {reader->columns(), [reader](const Rows& rows) { reader->take(rows); },
          [reader, &schema, layout](const RowBlock& block) {
            return reader->passes_over(block, schema, layout);
          }};
}

void tell_layout(Job& job, const Reading& reading, const TableSchema& schema,
                 const FeatureLayout& layout) {
  const auto tell = [&](std::string_view name, std::string value) {
    job.fact(name_for(reading.source.input->role(), name), std::move(value));
  };
  const std::vector<std::string>& names = schema.columns;
  tell("geometry", layout.geometry
                       ? names[*layout.geometry]
                       : fmt::format("points of {} and {}", names[layout.coordinates.lon],
                                     names[layout.coordinates.lat]));
  std::string id;
  for (const std::size_t column : layout.id) id += (id.empty() ? "" : ", ") + names[column];
  tell("id", reading.has_ids ? id : "row numbers");
  tell("crs", describe_crs(layout.crs));
  if (schema.spherical_edges) tell("edges", "great circles");
  if (!is_same_crs(layout.crs, reading.crs)) tell("reprojected_to", describe_crs(reading.crs));
  if (!layout.overridden_crs.empty()) {
    job.warn(fmt::format("{} states {}, which --crs overrides", schema.path,
                         describe_crs(layout.overridden_crs)));
  }
}

void tell_counts(Job& job, const Reading& reading) {
  const std::string& role = reading.source.input->role();
  job.count(name_for(role, "no_geometry"), reading.without_geometry);
  if (reading.input.bbox) job.count(name_for(role, "excluded_by_bbox"), reading.outside_bbox);
  for (const auto& [name, rows] :
       {std::pair{"arcs_divided", reading.with_arcs}, {"rings_closed", reading.with_open_rings}}) {
    if (job.comm().sum(rows) > 0) job.count(name_for(role, name), rows);
  }
  if (const std::uint64_t count = job.comm().sum(reading.without_id); count > 0) {
    job.warn(fmt::format("the id is empty in {} of the {} rows; choose another column with --id",
                         count, role));
  }
}

bool has_fix_keys(const Input& input) {
  try {
    return FixKeys::of(input.schema(), input.options()).has_value();
  } catch (const Error&) {
    return false;  // The other side may be the one with the named columns.
  }
}

/// Collective.
void deal_with_repeats(Job& job, Reading& reading) {
  Input& input = *reading.source.input;
  if (reading.repeats) {
    return job.count(name_for(input.role(), "repeated_fixes"),
                     reading.repeats->replay(reading.consume));
  }
  if (job.comm().any(!reading.has_only_points) || input.schema().columns.empty()) return;
  if (reading.input.dedupe) {
    return job.warn(
        fmt::format("--dedupe leaves the {0} as it is, since it has no id and time; "
                    "name them with --{0}-id and --{0}-time",
                    input.role()));
  }
  RepeatWatch watch;
  watch.add_head(job.comm(), input);
  watch.warn_of_repeated_fixes(job, "--" + input.role() + "-dedupe");
}

}  // namespace

FeatureSource::FeatureSource(Input table, bool crs_yields)
    : input(std::make_shared<Input>(std::move(table))), crs_is_fallback(crs_yields) {
  if (input->schema().columns.empty()) return;
  layout = find_feature_layout(input->schema(), input->options(), crs_is_fallback);
}

FeatureTotals read_features(Job& job, const FeatureSource& source, const FeatureRequest& request,
                            FunctionRef<void(const Feature&)> consume) {
  Input& input = *source.input;
  Reading reading{input.options(), source, request, consume};
  const FeatureLayout& layout = source.layout;
  reading.crs = request.crs.empty() || layout.crs.empty() ? layout.crs : request.crs;
  reading.has_ids = request.ids && !layout.id.empty();
  if (job.comm().is_root() && !input.schema().columns.empty()) {
    tell_layout(job, reading, input.schema(), layout);
  }
  if (request.may_be_fixes && reading.input.dedupe && has_fix_keys(input)) {
    reading.repeats.emplace(job);
  }
  const TableTotals table =
      read_table(job, input, [&](const TableSchema& schema) { return plan_file(reading, schema); });
  tell_counts(job, reading);
  if (request.may_be_fixes) deal_with_repeats(job, reading);
  const Box extent = job.comm().all_reduce(reading.extent, joint_box);
  const double widest =
      job.comm().all_reduce(reading.widest_edge, [](double a, double b) { return std::max(a, b); });
  return {table, reading.has_ids, reading.crs, extent, widest};
}

}  // namespace geoshard
