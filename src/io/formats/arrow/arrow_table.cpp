#include "io/formats/arrow/arrow_table.hpp"

#include <arrow/c/bridge.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/hex.hpp>
#include <optional>
#include <set>
#include <utility>

#include "core/codec.hpp"
#include "core/numbers/number.hpp"
#include "core/text.hpp"
#include "core/utf8.hpp"
#include "io/formats/arrow/arrow_values.hpp"
#include "io/formats/row_collector.hpp"

namespace geoshard {
namespace {

using Wish = ColumnRequest::Wish;

/// One of the C interface's structs.
template <class T>
struct Owned : T {
  Owned() : T() {}
  Owned(const Owned&) = delete;
  Owned& operator=(const Owned&) = delete;
  ~Owned() {
    if (this->release != nullptr) this->release(this);
  }
};

/// Reads a column, or makes WKB of two columns of coordinates.
class ColumnReader {
 public:
  explicit ColumnReader(ArrowValues values) : values_(std::move(values)) {}
  ColumnReader(ArrowValues x, ArrowValues y) : values_(std::move(x)), y_(std::move(y)) {}

  void read(const ArrowArray& batch, std::int64_t first, std::size_t count, ColumnValues& values) {
    if (!y_) return values_.read(batch, first, count, values);
    values_.read(batch, first, count, xs_);
    y_->read(batch, first, count, ys_);
    wkb_.clear();
    for (std::size_t row = 0; row < count; ++row) {
      wkb_ += '\1';
      put(wkb_, static_cast<std::uint32_t>(GeometryType::point));
      put(wkb_, Point{xs_.numbers[row], ys_.numbers[row]});
    }
    const std::size_t size = wkb_.size() / count;
    values.text.resize(count);
    for (std::size_t row = 0; row < count; ++row)
      values.text[row] = Bytes(wkb_).substr(row * size, size);
  }

 private:
  ArrowValues values_;
  std::optional<ArrowValues> y_;
  ColumnValues xs_;
  ColumnValues ys_;
  std::string wkb_;
};

bool is_binary(std::string_view value) {
  return !is_utf8(value) || value.find('\0') != std::string_view::npos;
}

/// A flag may name a column in any letter case, or by its number.
std::string own_spelling(const std::string& name, const std::vector<std::string>& columns) {
  if (std::ranges::count(columns, name) > 0) return name;
  const auto alike = std::ranges::find(columns, lower_case(trim(name)), lower_case);
  if (alike != columns.end()) return *alike;
  const std::int64_t number = parse_integer(name).value_or(-1);
  return number >= 0 && number < std::ssize(columns) ? columns[number] : name;
}

}  // namespace

ArrowTable::ArrowTable(const FileToOpen& file, std::string format_name)
    : schema_{.path = file.source.name(), .gives_cells = true},
      format_name_(std::move(format_name)),
      wanted_geometry_(file.options.geometry),
      known_layout_(file.layout) {}

std::string ArrowTable::layout() const { return encoded(schema_); }

Error ArrowTable::damaged(std::string_view reason) const {
  return Error(fmt::format("{}: the file is truncated, damaged or not {}: {}", schema_.path,
                           format_name_, trim(reason)),
               "download or export it again");
}

void ArrowTable::blaming_metadata(FunctionRef<void()> action) const {
  try {
    action();
  } catch (const Error& error) {
    throw Error(fmt::format("{}: Geo{} metadata: {}", schema_.path, format_name_, error.what()),
                error.hint());
  }
}

void ArrowTable::list_columns(const arrow::Schema& schema, std::string geo_key) {
  geo_key_ = std::move(geo_key);
  if (!geo_key_.empty()) blaming_metadata([&] { encodings_ = encodings_in_geo_key(geo_key_); });
  Owned<ArrowSchema> exported;
  check(arrow::ExportSchema(schema, &exported));
  ArrowFields fields(exported, encodings_);
  encodings_ = std::move(fields.encodings);
  fields_ = std::move(fields.columns);
  geoarrow_fields_ = std::move(fields.geometries);
  schema_.unread_columns = std::move(fields.unread);
  for (const ArrowField& field : fields_) schema_.columns.push_back(field.name);
}

void ArrowTable::find_geometry(std::vector<GeoColumn> others) {
  wanted_geometry_ = own_spelling(wanted_geometry_, schema_.columns);
  blaming_metadata([&] {
    if (!geo_key_.empty()) return use_geometry(read_geo_key(geo_key_, wanted_geometry_));
    // Parquet's own type may point to the file's metadata, which GeoArrow's copy of it cannot.
    for (const GeoArrowField& field : geoarrow_fields_) {
      if (std::ranges::count(others, field.name, &GeoColumn::name) > 0) continue;
      others.push_back(read_geoarrow(field));
    }
    const auto wanted = std::ranges::find(others, wanted_geometry_, &GeoColumn::name);
    if (!others.empty()) use_geometry(wanted == others.end() ? others[0] : *wanted);
  });
}

void ArrowTable::use_geometry(const GeoColumn& column) {
  const auto place_of = [this](const std::string& name) -> std::optional<std::size_t> {
    const auto place = std::ranges::find(schema_.columns, name);
    if (place == schema_.columns.end()) return std::nullopt;
    return place - schema_.columns.begin();
  };
  const auto coordinate = [&](const char* member) {
    const auto place = place_of(column.name + member);
    if (!place) throw Error("there is no column " + excerpt(column.name + member));
    if (fields_[*place].storage != ArrowField::Storage::reals) {
      throw Error("the coordinates of its points are not numbers");
    }
    return *place;
  };
  for (const std::string& side : column.box_columns) {
    if (const auto place = place_of(side)) schema_.box_columns.push_back(*place);
  }
  if (schema_.box_columns.size() < 4) schema_.box_columns.clear();
  schema_.crs = column.crs;
  schema_.spherical_edges = column.has_spherical_edges;
  schema_.geometry_column = place_of(column.name);
  if (!schema_.geometry_column && column.encoding == "point") {
    schema_.point_columns = {coordinate(".x"), coordinate(".y")};
    point_name_ = column.name;
    return;
  }
  if (!schema_.geometry_column && !column.encoding.empty() && column.encoding != "wkb") {
    throw Error(fmt::format("there is no column {} of the encoding {}", excerpt(column.name),
                            excerpt(column.encoding)),
                "save the file with WKB geometry");
  }
}

void ArrowTable::take_sample(OpenBatches open, std::size_t columns_at_once) {
  if (!known_layout_.empty()) {
    schema_ = decoded<TableSchema>(std::exchange(known_layout_, {}));
    return;
  }
  std::vector<std::vector<std::string>> rows;
  std::size_t row_count = SampleCollector::most_rows;
  for (std::size_t first = 0; first < fields_.size(); first += columns_at_once) {
    std::vector<ColumnRequest> requests;
    for (std::size_t i = first; i < std::min(first + columns_at_once, fields_.size()); ++i) {
      requests.push_back({i});
    }
    std::size_t taken = 0;
    std::size_t bytes = 0;
    const auto wants_more = [&] {
      return taken < row_count && bytes < SampleCollector::most_bytes;
    };
    read_batches(open, requests, [&](const RowBatch& batch) {
      for (std::size_t row = 0; row < batch.size() && wants_more(); ++row, ++taken) {
        if (rows.size() == taken) rows.emplace_back();
        for (const ColumnValues& column : batch.columns) {
          bytes += rows[taken].emplace_back(column.text[row]).size();
        }
      }
      return wants_more();
    });
    rows.resize(row_count = taken);
  }

  for (std::size_t column = 0; column < fields_.size(); ++column) {
    std::optional<ColumnType>& type = schema_.types.emplace_back(fields_[column].type());
    if (column == schema_.geometry_column) continue;
    bool has_binary = false;
    for (auto& row : rows) {
      if (!is_binary(row[column])) continue;
      has_binary = true;
      row[column] = boost::algorithm::hex(row[column]);
    }
    // Hive and Impala do not mark their text as such.
    if (type && type->kind == ValueType::binary && !has_binary) type = ColumnType();
  }
  SampleCollector sample(schema_);
  for (auto& row : rows) {
    if (!sample.full()) sample.add(std::move(row));
  }
  if (schema_.point_columns) add_point_column();
}

void ArrowTable::add_point_column() {
  schema_.geometry_column = schema_.columns.size();
  schema_.columns.push_back(point_name_);
  schema_.types.emplace_back(ColumnType{ValueType::binary});
  const auto [x, y] = *schema_.point_columns;
  for (auto& row : schema_.sample) {
    row.push_back(states_nothing(row[x]) ? "" : fmt::format("POINT ({} {})", row[x], row[y]));
  }
}

std::vector<std::size_t> ArrowTable::columns_where(
    FunctionRef<bool(const ArrowField&)> condition) const {
  std::vector<std::size_t> columns;
  for (std::size_t i = 0; i < fields_.size(); ++i) {
    if (condition(fields_[i])) columns.push_back(i);
  }
  return columns;
}

void ArrowTable::read_batches(OpenBatches open, std::span<const ColumnRequest> requests,
                              FunctionRef<bool(RowBatch&)> take) const {
  std::set<std::size_t> needed;
  for (const ColumnRequest& request : requests) {
    if (request.column < fields_.size()) {
      needed.insert(request.column);
    } else {
      needed.insert(schema_.point_columns->begin(), schema_.point_columns->end());
    }
  }
  const Batches batches = open(std::vector(needed.begin(), needed.end()));
  Owned<ArrowArrayStream> stream;
  check(arrow::ExportRecordBatchReader(batches.reader, &stream));
  Owned<ArrowSchema> given;
  if (stream.get_schema(&stream, &given) != 0) throw damaged(stream.get_last_error(&stream));
  const std::vector<ArrowField> given_fields = ArrowFields(given, encodings_).columns;
  if (given_fields.size() != batches.columns.size())
    throw damaged("its columns are not as it says");

  const auto values_of = [&](std::size_t column, Wish wish) {
    ArrowField field =
        given_fields[std::ranges::lower_bound(batches.columns, column) - batches.columns.begin()];
    field.meaning = fields_[column].meaning;
    field.in_utc = fields_[column].in_utc;
    return ArrowValues(std::move(field), wish);
  };
  std::vector<ColumnReader> readers;
  for (const ColumnRequest& request : requests) {
    if (request.column < fields_.size()) {
      readers.emplace_back(values_of(request.column, request.wish));
    } else {
      const auto [x, y] = *schema_.point_columns;
      readers.emplace_back(values_of(x, Wish::number), values_of(y, Wish::number));
    }
  }

  constexpr std::int64_t most_rows = 512;
  for (RowBatch rows;;) {
    Owned<ArrowArray> batch;
    if (stream.get_next(&stream, &batch) != 0) throw damaged(stream.get_last_error(&stream));
    if (batch.release == nullptr) return;
    for (std::int64_t first = 0; first < batch.length; first += most_rows) {
      rows.lines.resize(std::min(batch.length - first, most_rows));
      rows.columns.resize(readers.size());
      for (std::size_t i = 0; i < readers.size(); ++i) {
        readers[i].read(batch, first, rows.size(), rows.columns[i]);
      }
      if (!take(rows)) return;
    }
  }
}

}  // namespace geoshard
