#include "io/formats/json/json_input.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "core/codec.hpp"
#include "core/text.hpp"
#include "core/utf8.hpp"
#include "geometry/globe/crs.hpp"
#include "geoshard/error.hpp"
#include "io/bytes/text_window.hpp"
#include "io/formats/field_kinds.hpp"
#include "io/formats/json/json_geometry.hpp"
#include "io/formats/json/json_records.hpp"
#include "io/formats/json/record_parser.hpp"
#include "io/formats/json/record_search.hpp"
#include "io/formats/row_collector.hpp"
#include "io/formats/triples/triples_input.hpp"

namespace geoshard {
namespace {

constexpr std::size_t most_columns = 100'000;

class JsonFile : public TableFile {
 public:
  JsonFile(const FileToOpen& file, bool by_line)
      : source_(file.source),
        encoding_(file.options.encoding),
        key_{file.options.layer, file.expected_columns},
        by_line_(by_line),
        allows_incomplete_(file.options.allow_incomplete) {
    if (!file.layout.empty()) {
      std::tie(schema_, columns_, triples_, list_, look_) =
          decoded<std::tuple<TableSchema, Columns, bool, JsonList, RecordLook>>(file.layout);
      return;
    }
    schema_.path = source_.name();
    schema_.times_are_text = true;
    survey(file);
    name_columns(file);
    if (stated_crs_.empty() && (is_geojson() || triples_)) {
      // Many programs write projected coordinates without saying so.
      schema_.crs = file.options.crs.empty() ? wgs84 : file.options.crs;
    } else {
      schema_.crs = stated_crs_;
    }
  }

  const TableSchema& schema() const override { return schema_; }

  void read(const ByteRange& range, std::span<const ColumnRequest> columns, RowSink& sink,
            ReadExtent& extent) override {
    RowCollector rows(columns.size(), sink);
    std::vector<std::string> fields(schema_.columns.size());
    std::vector<char> is_stated(fields.size());
    std::vector<bool> wanted(fields.size());
    for (const ColumnRequest& request : columns) wanted[request.column] = true;
    if (triples_) wanted.assign(fields.size(), true);

    const auto take_record = [&](const JsonRecord& record) {
      if (triples_) std::ranges::fill(is_stated, 0);
      for (const ColumnRequest& request : columns) {
        fields[request.column].clear();
        is_stated[request.column] = 0;
      }
      try {
        parser_.parse(record.text,
                      [&](std::string_view name, std::string_view value, JsonKind kind) {
                        const auto known = columns_.find(name);
                        if (known == columns_.end() || !wanted[known->second]) return;
                        if (name != geometry_name && !is_utf8(value)) {
                          throw Error("the text is not UTF-8", "name its encoding with --encoding");
                        }
                        if (is_stated[known->second] != 0) {
                          if (kind == JsonKind::null || value == fields[known->second]) return;
                          throw Error("the record has two values named " + excerpt(name),
                                      "rename one, in the record or in its properties");
                        }
                        fields[known->second] = value;
                        is_stated[known->second] = kind == JsonKind::null ? 0 : 1;
                      });
        check_crs(parser_.reference);
      } catch (const Error& error) {
        rows.malformed(record.line, record.text, error.what(), error.hint());
        return true;
      }
      if (is_row(fields)) {
        for (const ColumnRequest& request : columns) {
          rows.add(is_stated[request.column] != 0 ? fields[request.column] : std::string_view());
        }
        rows.end_row(record.line, record.text, record.position_on_disk);
      }
      return true;
    };
    const auto take_member = [&](std::string_view key, std::string_view value) {
      refuse_quantized(key, value);
      const bool is_cut_short = key == "properties" && value.starts_with('{')
                                    ? json_member(value, "exceededTransferLimit") == "true"
                                    : key == "exceededTransferLimit" && value == "true";
      if (is_cut_short && !allows_incomplete_) {
        throw Error(schema_.path + ": the server cut this download short (exceededTransferLimit)",
                    "fetch the other pages with resultOffset; once the input has them all, give "
                    "--allow-incomplete");
      }
      in_file([&] { check_crs(key == "crs" || key == "spatialReference" ? value : ""); });
    };
    walk(range, {take_record, take_member}, extent);
    rows.flush();
  }

  RunCutter::Search row_search() const override {
    if (by_line_) return find_line_start;
    return [this](Bytes text, bool is_last) { return look_.find_record_start(text, is_last); };
  }

  std::string layout() const override {
    return encoded(std::tie(schema_, columns_, triples_, list_, look_));
  }

 private:
  using Columns = std::map<std::string, std::size_t, std::less<>>;

  void walk(const ByteRange& range, const JsonVisitor& visitor, ReadExtent& extent) const {
    if (by_line_) {
      walk_json_lines(source_, encoding_, range, visitor, extent);
    } else {
      walk_json(source_, encoding_, range, list_, visitor, extent, key_);
    }
  }

  void in_file(FunctionRef<void()> action) const {
    try {
      action();
    } catch (const Error& error) {
      throw Error(schema_.path + ": " + error.what(), error.hint());
    }
  }

  void refuse_quantized(std::string_view key, std::string_view value) const {
    if (key != "transform" || !value.starts_with('{')) return;
    throw Error(
        schema_.path + ": the coordinates are quantized by a \"transform\", which is not read",
        "query the service without quantizationParameters, or end TopoJSON's name in .topojson");
  }

  /// Finds the columns, the sample and the coordinate system. The head of the file is enough,
  /// unless it suggests that more is to come.
  void survey(const FileToOpen& file) {
    SampleCollector sample(schema_);
    std::optional<bool> reads_all;
    const auto take_record = [&](const JsonRecord& record) {
      const bool is_sound = survey_record(record.text, sample);
      if (!is_sound && ++bad_records_ > 1000) return false;
      if (is_sound && list_ == JsonList::other && record.list != JsonList::other) {
        list_ = record.list;
        look_ = RecordLook::of(record.text);
      }
      if (sample.full() && !reads_all) reads_all = head_is_not_enough(file);
      return reads_all.value_or(true);
    };
    const auto take_member = [&](std::string_view key, std::string_view value) {
      enclosed_ = true;
      refuse_quantized(key, value);
      if (key == "crs" || key == "spatialReference") in_file([&] { note_crs(value); });
    };
    ReadExtent extent;
    walk({}, {take_record, take_member}, extent);
    if (columns_.size() > most_columns) {
      throw Error(fmt::format("{}: the features have more than the limit of {} property names",
                              schema_.path, most_columns));
    }
  }

  bool survey_record(std::string_view record, SampleCollector& sample) {
    std::vector<std::string> row;
    const std::size_t known_before = columns_.size();
    try {
      parser_.parse(record, [&](std::string_view name, std::string_view value, JsonKind kind) {
        if (columns_.size() > most_columns) return;
        const std::size_t column = column_for(name);
        note_kind(column, kind);
        if (sample.full()) return;
        row.resize(columns_.size());
        row[column] = value;
      });
      note_crs(parser_.reference);
    } catch (const Error&) {
      return false;  // It is rejected when it is read, with its line.
    }
    if (known_before == 0) find_triples();
    names_vary_ = names_vary_ || (known_before > 0 && columns_.size() > known_before);
    if (sample.full()) return true;
    row.resize(columns_.size());
    if (is_row(row)) sample.add(std::move(row));
    return true;
  }

  std::size_t column_for(std::string_view name) {
    if (const auto known = columns_.find(name); known != columns_.end()) return known->second;
    if (name == geometry_name) schema_.geometry_column = columns_.size();
    schema_.columns.emplace_back(name);
    schema_.types.push_back(name == geometry_name ? std::optional(ColumnType{ValueType::binary})
                                                  : std::nullopt);
    return columns_.emplace(name, columns_.size()).first->second;
  }

  /// The sample tells numbers and booleans apart, but not from strings that look like them.
  void note_kind(std::size_t column, JsonKind kind) {
    if (kind == JsonKind::string ||
        (kind == JsonKind::nested && column != schema_.geometry_column)) {
      schema_.types[column] = ColumnType();
    }
  }

  void find_triples() {
    triples_ = !schema_.geometry_column && columns_.contains("Subject") &&
               columns_.contains("Predicate") && columns_.contains("Object");
    if (!triples_) return;
    schema_.id_column = columns_["Subject"];
    schema_.geometry_column = columns_["Object"];
  }

  bool is_row(std::span<const std::string> fields) const {
    return !triples_ || is_geometry_literal(fields[*schema_.geometry_column]);
  }

  bool is_geojson() const { return parser_.has_geometry && !parser_.has_attributes; }

  bool head_is_not_enough(const FileToOpen& file) const {
    const auto is_missing = [&](const std::string& name) {
      return std::ranges::none_of(schema_.columns, [&](const std::string& column) {
        return lower_case(column) == lower_case(name);
      });
    };
    const bool crs_may_follow = parser_.has_attributes && stated_crs_.empty() && !by_line_;
    return file.needs_every_column || names_vary_ || crs_may_follow ||
           std::ranges::any_of(file.expected_columns, is_missing);
  }

  void name_columns(const FileToOpen& file) {
    if (schema_.sample.empty() && bad_records_ > 0) {
      // With no good row to go by, these let the job go on to the first bad one.
      parser_.has_geometry = true;
      column_for(geometry_name);
      for (const std::string& name : file.expected_columns) column_for(name);
    }
    const std::size_t rows_that_fit =
        (2 * most_columns / std::max<std::size_t>(columns_.size(), 1));
    schema_.sample.resize(std::min(schema_.sample.size(), rows_that_fit));
    for (auto& row : schema_.sample) row.resize(schema_.columns.size());
    if (const auto own = columns_.find(feature_id_name); own != columns_.end()) {
      const auto is_id = [](const std::string& name) { return lower_case(name) == "id"; };
      if (std::ranges::none_of(schema_.columns, is_id)) schema_.columns[own->second] = "id";
    }
    if (triples_) {
      schema_.format = "JSON triples, of which those with WKT are rows";
    } else if (parser_.has_attributes) {
      schema_.format = enclosed_ ? "Esri JSON, enclosed" : "Esri JSON, unenclosed";
    } else {
      schema_.format = is_geojson() ? "GeoJSON" : "JSON";
    }
    if (by_line_) schema_.format += ", a record on each line";
  }

  void note_crs(std::string_view object) {
    if (stated_crs_.empty() && !object.empty()) stated_crs_ = crs_of_json(object);
  }

  void check_crs(std::string_view object) {
    if (object.empty() || object == checked_reference_) return;
    const std::string crs = crs_of_json(object);
    if (!crs.empty() && !is_same_crs(crs, schema_.crs)) {
      throw Error(fmt::format("it states {} after features that were read as {}", describe_crs(crs),
                              describe_crs(schema_.crs)),
                  "if all features are in that system, name it with --crs");
    }
    checked_reference_ = object;
  }

  TableSchema schema_;
  ByteSource source_;
  std::string encoding_;
  RecordsKey key_;
  bool by_line_;
  bool allows_incomplete_;
  RecordParser parser_;
  Columns columns_;
  JsonList list_ = JsonList::other;
  RecordLook look_;
  std::string stated_crs_;
  std::string checked_reference_;
  std::size_t bad_records_ = 0;
  bool enclosed_ = false;
  bool triples_ = false;
  bool names_vary_ = false;
};

}  // namespace

std::unique_ptr<TableFile> open_json(const FileToOpen& file) {
  return std::make_unique<JsonFile>(file, false);
}

std::unique_ptr<TableFile> open_json_lines(const FileToOpen& file) {
  return std::make_unique<JsonFile>(file, true);
}

}  // namespace geoshard
