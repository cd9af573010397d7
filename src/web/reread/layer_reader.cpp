#include "web/reread/layer_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "core/numbers/number.hpp"
#include "core/sort_key.hpp"
#include "core/text.hpp"
#include "geometry/globe/antimeridian.hpp"
#include "geometry/globe/crs.hpp"
#include "io/read/columns/column_types.hpp"
#include "io/read/columns/likely_columns.hpp"
#include "io/read/columns/position_columns.hpp"
#include "io/read/features/shape_reader.hpp"

namespace geoshard::web {
namespace {

bool is_part_of_geometry(const TableSchema& schema, std::size_t column) {
  return column == schema.geometry_column || std::ranges::count(schema.box_columns, column) > 0 ||
         (schema.point_columns && std::ranges::count(*schema.point_columns, column) > 0);
}

/// It also holds where they are ambiguous, for which reading then asks for a flag.
bool has_coordinates(const TableSchema& schema, const InputOptions& options) {
  return find_coordinate_columns(schema, options) || likely_coordinate_columns(schema) ||
         !likely_place_flags(schema).empty();
}

/// A map needs no id and no time, so only the user's choice of them can be wrong.
PositionColumns position_columns(const TableSchema& schema, const InputOptions& options) {
  try {
    return find_position_columns(schema, options);
  } catch (const Error&) {
    if (!options.id.empty() || !options.time.empty()) throw;
    return {};
  }
}

/// Rewrites a column's values where the page would not understand their spelling.
class Speller {
 public:
  Speller() = default;

  Speller(const TableSchema& schema, std::size_t column, const InputOptions& options,
          bool is_time_of_position)
      : type_(type_of(schema, column, options).kind),
        has_decimal_comma_(type_ == ValueType::real && schema.decimal_mark == ',') {
    try {
      if (is_time_of_position && type_ != ValueType::date) {
        times_ = time_parser_for(schema, {&column, 1}, options);
        type_ = ValueType::time;
      } else if (is_temporal(type_)) {
        times_.emplace(time_format_of(schema, column, options));
      }
    } catch (const Error&) {
      if (is_time_of_position && !options.time.empty()) throw;
    }
  }

  /// It lasts until the next call.
  Bytes operator()(Bytes text) {
    spelt_.clear();
    if (const auto time_us = times_ ? times_->parse(text) : std::nullopt) {
      append_as_text(spelt_, {"", type_}, *time_us);
    } else if (has_decimal_comma_ && parse_number(text, ',')) {
      std::ranges::replace(spelt_ = text, ',', '.');
    }
    return spelt_.empty() ? text : spelt_;
  }

 private:
  ValueType type_ = ValueType::text;
  bool has_decimal_comma_ = false;
  std::optional<TimeParser> times_;
  std::string spelt_;
};

}  // namespace

class LayerReader::FileReader {
 public:
  FileReader(LayerReader& layer, const TableSchema& schema, const InputOptions& options)
      : layer_(layer), bbox_(options.bbox), in_degrees_(is_in_degrees(layer.layout_.crs)) {
    if (layer.reads_shapes_) {
      const FeatureLayout layout = find_feature_layout(schema, options);
      requests = ShapeReader::columns_for(layout);
      shapes_.emplace(schema, layout, layer.layout_.crs, !options.crs.empty(),
                      ShapeRules{true, long_edges_named(options.long_edges), schema.spherical_edges,
                                 options.long_edges == "wrap", true});
    }
    for (const std::string& name : schema.columns) {
      if (std::ranges::count(layer.file_columns_, name) > 0) continue;
      throw Error(fmt::format("{} has the column {}, but the first file of its layer has not",
                              schema.path, excerpt(name)),
                  "name the files one by one, which makes a layer of each");
    }
    for (std::size_t place = 0; place < layer.taken_.size(); ++place) {
      std::size_t column = layer.taken_[place];
      if (schema.columns != layer.file_columns_)
        column =
            std::ranges::find(schema.columns, layer.file_columns_[column]) - schema.columns.begin();
      if (column == schema.columns.size()) continue;
      fields_.push_back({requests.size(), place,
                         layer.source_ == Source::any_table
                             ? Speller(schema, column, options, place == layer.time_)
                             : Speller()});
      requests.push_back({column});
    }
  }

  void take(const Rows& rows) {
    for (std::size_t row = 0; row < rows.size(); ++row) {
      values_.assign(layer_.layout_.columns.size(), Value());
      for (Field& field : fields_)
        values_[field.place] = field.spell(rows.column(field.request).text[row]);
      try {
        if (shapes_) values_.back() = shapes_->read(rows, row);
        if (layer_.implied_) values_.back() = layer_.implied_->in(values_);
      } catch (const Error& error) {
        rows.reject(row, error.what(), error.hint());
        continue;
      }
      if (bbox_ && !is_in_bbox(values_.back())) continue;
      key_.clear().natural(layer_.inputs_).natural(rows.stretch()).natural(rows.local_number(row));
      layer_.sample_->add(key_, values_);
    }
  }

  std::vector<ColumnRequest> requests;

 private:
  struct Field {
    std::size_t request;
    std::size_t place;
    Speller spell;
  };

  bool is_in_bbox(const Value& value) const {
    const auto* const shape = std::get_if<GeometryView>(&value);
    if (shape == nullptr || shape->empty()) return false;
    return in_degrees_ ? meet_on_globe(box_on_globe(*shape), *bbox_) : bbox_->meets(shape->box());
  }

  LayerReader& layer_;
  std::optional<Box> bbox_;
  bool in_degrees_;
  std::optional<ShapeReader> shapes_;
  std::vector<Field> fields_;
  std::vector<Value> values_;
  SortKey key_;
};

LayerReader::LayerReader(Job& job, const Input& input, const std::string& name, Source source,
                         std::vector<std::string> names)
    : job_(job), source_(source), layout_{name}, file_columns_(input.schema().columns) {
  const TableSchema& schema = input.schema();
  const InputOptions& options = input.options();
  const bool names_coordinates = !options.lon.empty();
  const auto geometry = source == Source::output_alone || file_columns_.empty()
                            ? std::nullopt
                            : find_geometry_column(schema, options);
  if (names.size() != file_columns_.size()) names = file_columns_;
  for (std::size_t column = 0; column < names.size(); ++column) {
    // pandas gives its index no name, and on a page that stands for no column.
    if (names[column].empty()) names[column] = fmt::format("column_{}", column + 1);
    if (column == geometry || is_part_of_geometry(schema, column)) continue;
    // A GeoPackage adds this to what the job wrote.
    if (source != Source::any_table && names[column] == "fid" && schema.path.ends_with(".gpkg"))
      continue;
    if (type_of(schema, column, options).kind == ValueType::binary) {
      job.warn(fmt::format("the binary column {} of {} is left out", names[column], schema.path));
      continue;
    }
    taken_.push_back(column);
    layout_.columns.push_back({names[column]});
  }

  for (const std::string& list : schema.unread_columns)
    job.warn(fmt::format("the column of lists {} of {} is left out", list, schema.path));

  // Another program's table may have a hexbin's columns beside coordinates.
  const bool has_own_places = source == Source::any_table &&
                              std::ranges::count(names, "cell") > 0 &&
                              has_coordinates(schema, options);
  if (!geometry && !names_coordinates && !has_own_places && source != Source::output_alone)
    implied_ = ImpliedShape::of(layout_.columns, source == Source::output);
  reads_shapes_ = geometry || (!implied_ && source == Source::any_table && !names.empty() &&
                               has_coordinates(schema, options));
  if (reads_shapes_) layout_.crs = find_feature_layout(schema, options).crs;
  if (implied_) layout_.crs = options.crs.empty() ? wgs84 : options.crs;
  if (reads_shapes_ && source == Source::any_table) {
    const PositionColumns columns = position_columns(schema, options);
    if (!columns.id.empty()) layer_.id_column = names[columns.id[0]];
    if (!columns.time.empty()) layer_.time_column = names[columns.time[0]];
    if (columns.time.size() == 1)
      time_ = std::ranges::find(taken_, columns.time[0]) - taken_.begin();
  }
  layout_.columns.push_back({"", ValueType::geometry});
  sample_.emplace(job, layout_);
}

std::uint64_t LayerReader::read(Input& input) {
  const TableTotals totals = read_table(job_, input, [&](const TableSchema& schema) {
    const auto reader = std::make_shared<FileReader>(*this, schema, input.options());
    return FilePlan{reader->requests, [reader](const Rows& rows) { reader->take(rows); }};
  });
  ++inputs_;
  return totals.global_rows;
}

Layer LayerReader::finish() {
  layer_.table = sample_->gather();
  return std::move(layer_);
}

}  // namespace geoshard::web
