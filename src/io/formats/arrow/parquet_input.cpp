#include <arrow/io/memory.h>
#include <arrow/ipc/dictionary.h>
#include <arrow/ipc/reader.h>
#include <arrow/util/base64.h>
#include <arrow/util/key_value_metadata.h>
#include <fmt/format.h>
#include <parquet/arrow/reader.h>
#include <parquet/exception.h>
#include <parquet/file_reader.h>
#include <parquet/metadata.h>

#include <arrow/io/file.h>
#include <algorithm>
#include <filesystem>
#include <numeric>
#include <utility>

#include "core/system/io_counts.hpp"
#include "core/text.hpp"
#include "geometry/globe/crs.hpp"
#include "io/formats/arrow/arrow_formats.hpp"
#include "io/formats/arrow/arrow_table.hpp"
#include "io/formats/arrow/parquet_pages.hpp"
#include "io/formats/arrow/parquet_ranges.hpp"
#include "io/formats/arrow/parquet_slice.hpp"
#include "io/formats/row_collector.hpp"

namespace geoshard {
namespace {

class ParquetFile : public ArrowTable {
 public:
  explicit ParquetFile(const FileToOpen& file)
      : ArrowTable(file, "Parquet"), place_(file.source.path_on_disk(file.ending)) {
    translating_errors([&] {
      open();
      std::shared_ptr<arrow::Schema> schema;
      check(reader_->GetSchema(&schema));
      list_columns(*schema, metadata_value("geo"));
      settle_int96_clocks(file.options);
      find_geometry(columns_of_geometry_types());
      sample_first_groups();
    });
    schema_.format =
        fmt::format("{}, row groups: {}", schema_.geometry_column ? "GeoParquet" : "Parquet",
                    metadata_->num_row_groups());
    if (schema_.geometry_column && !schema_.point_columns) {
      schema_.format += describe_type(fields_[*schema_.geometry_column]);
    }
  }

  void read(const ByteRange& range, std::span<const ColumnRequest> columns, RowSink& sink,
            ReadExtent& extent) override {
    const std::uint64_t file_bytes = std::filesystem::file_size(place_);
    std::uint64_t all_rows = 0;
    for (int group = 0; group < metadata_->num_row_groups(); ++group) all_rows += rows_of(group);
    const std::uint64_t first = records_before(range.begin, file_bytes, all_rows);
    const std::uint64_t end = records_before(range.end, file_bytes, all_rows);
    const auto take = [&](RowBatch& batch) {
      std::iota(batch.lines.begin(), batch.lines.end(), extent.lines);
      extent.lines += batch.size();
      sink.take(batch);
      sink.reached(
          std::min(range.end, range.begin + records_before(extent.lines, all_rows, file_bytes)));
      return true;
    };
    std::uint64_t passed = 0;
    for (int group = 0; group < metadata_->num_row_groups(); ++group) {
      const std::uint64_t start = std::exchange(passed, passed + rows_of(group));
      if (start == passed || passed <= first || start >= end) continue;
      const ParquetSlice slice{group, static_cast<std::int64_t>(std::max(first, start) - start),
                               static_cast<std::int64_t>(std::min(end, passed) - start)};
      const std::uint64_t lines_after = extent.lines + slice.end_row - slice.first_row;
      translating_errors([&] {
        if (slice.first_row == slice.end_row || is_passed_over(slice, sink)) {
          extent.lines = lines_after;
        } else if (slice.first_row == 0 &&
                   are_read_from_pages(*metadata_->schema(), fields_, columns)) {
          count_read_bytes(slice, columns);
          read_from_pages(*reader_->parquet_reader()->RowGroup(group), slice.end_row, fields_,
                          columns, take);
        } else {
          read_batches([&](auto needed) { return open_rows(slice, needed); }, columns, take);
        }
      });
      if (extent.lines != lines_after) throw damaged("a column ends before its row group");
    }
  }

 private:
  void translating_errors(FunctionRef<void()> action) const {
    try {
      action();
    } catch (const parquet::ParquetException& error) {
      throw damaged(error.what());
    }
  }

  void open() {
    pages_.enable_buffered_stream();  // Otherwise a column's whole chunk is held.
    pages_.set_buffer_size(64 << 10);
    pages_.set_page_checksum_verification(true);
    batches_.set_pre_buffer(false);
    batches_.set_arrow_extensions_enabled(true);
    batches_.set_coerce_int96_timestamp_unit(arrow::TimeUnit::MICRO);
    file_ = checked(arrow::io::ReadableFile::Open(place_));
    parquet::arrow::FileReaderBuilder builder;
    check(builder.Open(file_, pages_));
    reader_ = checked(builder.properties(batches_)->Build());
    metadata_ = reader_->parquet_reader()->metadata();
    io_counts().read_bytes += metadata_->size();
  }

  bool is_passed_over(const ParquetSlice& slice, RowSink& sink) const {
    const auto group = metadata_->RowGroup(slice.group);
    const auto range_of = [&](std::size_t column) {
      return column < fields_.size() ? range_in_group(*group, fields_[column]) : std::nullopt;
    };
    const auto box = [&]() -> std::optional<Box> {
      std::vector<std::size_t> sides = schema_.box_columns;
      if (const auto& xy = schema_.point_columns) sides = {(*xy)[0], (*xy)[1], (*xy)[0], (*xy)[1]};
      if (sides.empty()) return box_in_group(*group, fields_[*schema_.geometry_column]);
      std::vector<double> ends;
      for (const std::size_t side : sides) {
        const std::optional<ValueRange> range = range_of(side);
        if (!range || range->kind != ValueRange::Kind::number) return std::nullopt;
        // A box across the antimeridian has its west east of its east.
        ends.insert(ends.end(),
                    {static_cast<double>(range->least), static_cast<double>(range->greatest)});
      }
      return Box{std::min(ends[0], ends[4]), ends[2], std::max(ends[1], ends[5]), ends[7]};
    };
    return sink.passes_over(
        {static_cast<std::uint64_t>(slice.end_row - slice.first_row), range_of, box});
  }

  std::uint64_t rows_of(int group) const { return metadata_->RowGroup(group)->num_rows(); }

  std::vector<int> leaves_of(std::span<const std::size_t> columns) const {
    std::vector<int> leaves;
    for (const std::size_t column : columns) {
      for (int i = 0; i < fields_[column].leaves; ++i) leaves.push_back(fields_[column].leaf + i);
    }
    leaves.erase(std::unique(leaves.begin(), leaves.end()), leaves.end());
    return leaves;
  }

  std::vector<std::size_t> columns_in(const std::vector<int>& leaves) const {
    return columns_where(
        [&](const ArrowField& field) { return std::ranges::binary_search(leaves, field.leaf); });
  }

  void require_whole_column(const parquet::RowGroupMetaData& group, std::size_t column) const {
    const ArrowField& field = fields_[column];
    const std::int64_t values = group.ColumnChunk(field.leaf)->num_values();
    if (field.members == 1 && !field.shapes && values != group.num_rows()) {
      throw damaged(fmt::format("a row group of {} rows has {} values of {}", group.num_rows(),
                                values, excerpt(schema_.columns[column])));
    }
  }

  /// Also checks that the columns are as long as their groups.
  std::int64_t rows_per_batch(const std::vector<int>& groups, std::span<const std::size_t> columns,
                              std::int64_t most_rows) const {
    for (const int group : groups) {
      const auto about = metadata_->RowGroup(group);
      std::int64_t bytes = 1;
      for (const std::size_t column : columns) {
        const ArrowField& field = fields_[column];
        require_whole_column(*about, column);
        bytes += about->ColumnChunk(field.leaf)->total_uncompressed_size() * field.leaves;
      }
      constexpr std::int64_t batch_bytes = 1 << 20;
      most_rows = std::clamp<std::int64_t>(batch_bytes * about->num_rows() / bytes, 1, most_rows);
    }
    return most_rows;
  }

  Batches open_groups(const std::vector<int>& groups, std::span<const std::size_t> columns,
                      std::int64_t most_rows) const {
    const std::vector<int> leaves = leaves_of(columns);
    reader_->set_batch_size(rows_per_batch(groups, columns, most_rows));
    return {checked(reader_->GetRecordBatchReader(groups, leaves)), columns_in(leaves)};
  }

  /// Also checks that the columns are as long as their group.
  void count_read_bytes(const ParquetSlice& slice, std::span<const ColumnRequest> requests) const {
    const auto group = metadata_->RowGroup(slice.group);
    for (const ColumnRequest& request : requests) {
      require_whole_column(*group, request.column);
      const auto chunk = group->ColumnChunk(fields_[request.column].leaf);
      io_counts().read_bytes +=
          records_before(slice.end_row, group->num_rows(), chunk->total_compressed_size());
    }
  }

  Batches open_rows(ParquetSlice slice, std::span<const std::size_t> columns) {
    constexpr std::int64_t most_rows = 8192;
    const auto group = metadata_->RowGroup(slice.group);
    if (slice.end_row - slice.first_row == group->num_rows()) {
      for (const int leaf : leaves_of(columns)) {
        io_counts().read_bytes += group->ColumnChunk(leaf)->total_compressed_size();
      }
      return open_groups({slice.group}, columns, most_rows);
    }
    for (const std::size_t column : columns) slice.leaves.push_back(leaves_of({&column, 1}));
    slice.leaves.erase(std::unique(slice.leaves.begin(), slice.leaves.end()), slice.leaves.end());
    batches_.set_batch_size(rows_per_batch({slice.group}, columns, most_rows));
    return {checked(open_slice(file_, metadata_, pages_, batches_, slice)),
            columns_in(leaves_of(columns))};
  }

  void sample_first_groups() {
    constexpr std::size_t wanted = SampleCollector::most_rows;
    std::vector<int> groups;
    std::uint64_t rows = 0;
    for (int group = 0; group < metadata_->num_row_groups() && rows < wanted; ++group) {
      if (rows_of(group) > 0) groups.push_back(group);
      rows += rows_of(group);
    }
    take_sample([&](auto columns) { return open_groups(groups, columns, wanted); }, 8);
  }

  std::string metadata_value(std::string_view key) const {
    const auto& pairs = metadata_->key_value_metadata();
    return pairs ? pairs->Get(key).ValueOr("") : std::string();
  }

  /// The columns as they were before Arrow wrote them; null if another program did.
  std::shared_ptr<arrow::Schema> arrow_original() const {
    const arrow::Result<std::string> bytes =
        arrow::util::base64_decode(metadata_value("ARROW:schema"));
    if (!bytes.ok()) return nullptr;
    arrow::io::BufferReader stream(arrow::Buffer::FromString(*bytes));
    arrow::ipc::DictionaryMemo dictionaries;
    return arrow::ipc::ReadSchema(&stream, &dictionaries).ValueOr(nullptr);
  }

  /// That type has no way to say whether it is in UTC.
  void settle_int96_clocks(const InputOptions& options) {
    std::optional<std::shared_ptr<arrow::Schema>> original;
    for (ArrowField& field : fields_) {
      const parquet::ColumnDescriptor& stored = *metadata_->schema()->Column(field.leaf);
      if (stored.physical_type() != parquet::Type::INT96) continue;
      // Spark and Hive convert to UTC before they write; Impala writes the clock time.
      field.in_utc =
          options.input_timezone.empty() && !metadata_->created_by().starts_with("impala");
      if (!original) original = arrow_original();
      if (*original == nullptr) continue;
      const auto before = arrow::FieldPath(field.path).Get(**original);
      if (!before.ok() || (*before)->type()->id() != arrow::Type::TIMESTAMP) continue;
      field.in_utc =
          !static_cast<const arrow::TimestampType&>(*(*before)->type()).timezone().empty();
    }
  }

  const parquet::LogicalType& type_of(const ArrowField& field) const {
    return *metadata_->schema()->Column(field.leaf)->logical_type();
  }

  /// As a GEOMETRY or GEOGRAPHY type spells it. Nothing for other types.
  std::optional<std::string> stated_crs(const ArrowField& field) const {
    const parquet::LogicalType& type = type_of(field);
    if (!type.is_geometry() && !type.is_geography()) return std::nullopt;
    const std::string& crs = type.is_geography()
                                 ? static_cast<const parquet::GeographyLogicalType&>(type).crs()
                                 : static_cast<const parquet::GeometryLogicalType&>(type).crs();
    return crs.empty() ? "OGC:CRS84" : crs;
  }

  std::string describe_type(const ArrowField& field) const {
    const std::optional<std::string> crs = stated_crs(field);
    if (!crs) return {};
    return fmt::format(", type {} in {}", type_of(field).is_geography() ? "GEOGRAPHY" : "GEOMETRY",
                       crs->starts_with('{') ? "PROJJSON" : excerpt(*crs));
  }

  /// Parquet's own GEOMETRY and GEOGRAPHY types need no metadata.
  std::vector<GeoColumn> columns_of_geometry_types() const {
    std::vector<GeoColumn> columns;
    for (const ArrowField& field : fields_) {
      std::string crs = stated_crs(field).value_or("");
      if (crs.empty()) continue;
      if (crs.starts_with("projjson:")) crs = metadata_value(crs.substr(9));
      if (crs.starts_with("srid:")) crs = crs == "srid:0" ? "null" : "EPSG:" + crs.substr(5);
      if (crs == "OGC:CRS84") crs = wgs84;
      if (crs.starts_with('{') || crs == "null") crs = crs_of_projjson(crs);
      columns.push_back({field.name, "wkb", crs, type_of(field).is_geography()});
    }
    return columns;
  }

  std::string place_;
  std::shared_ptr<arrow::io::RandomAccessFile> file_;
  parquet::ReaderProperties pages_;
  parquet::ArrowReaderProperties batches_;
  std::unique_ptr<parquet::arrow::FileReader> reader_;
  std::shared_ptr<parquet::FileMetaData> metadata_;
};

}  // namespace

std::unique_ptr<TableFile> open_parquet(const FileToOpen& file) {
  return std::make_unique<ParquetFile>(file);
}

}  // namespace geoshard
