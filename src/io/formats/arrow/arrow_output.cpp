#include <arrow/array/data.h>
#include <arrow/ipc/writer.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <parquet/arrow/writer.h>

#include <algorithm>
#include <unordered_set>

#include "io/formats/arrow/arrow_formats.hpp"
#include "io/formats/arrow/batch_writer.hpp"
#include "io/formats/arrow/geo_metadata.hpp"
#include "io/formats/arrow/parquet_footer.hpp"
#include "io/formats/format_module.hpp"

namespace geoshard {
namespace {

/// By the first few thousand.
bool is_mostly_distinct(std::span<const std::int64_t> values) {
  values = values.first(std::min<std::size_t>(values.size(), 8192));
  return 4 * std::unordered_set(values.begin(), values.end()).size() > 3 * values.size();
}

/// A batch is a row group.
class ParquetWriter : public BatchWriter {
 public:
  ParquetWriter(OutputFile& file, const FilePart& part, const TableLayout& layout,
                std::span<const GeometryType> types, const WriterOptions& options)
      : BatchWriter(file, layout, types,
                    std::clamp<std::uint64_t>(options.memory_bytes / 4, 256 << 10, 8 << 20), true),
        shares_file_(part.shares_file),
        left_out_bytes_(shares_file_ && !part.is_first ? magic_bytes : 0) {
    stream_->leave_out_start(left_out_bytes_);
    settings_.disable_write_page_index();  // It would have to move with the row groups.
    settings_.compression(parquet::Compression::SNAPPY)->enable_store_decimal_as_integer();
    for (const Column& column : layout.columns) {
      if (is_geometry(column))
        settings_.disable_dictionary(column.name)->disable_statistics(column.name);
    }
    for (const char* const side : box_sides) {
      settings_.disable_dictionary(unused_name("bbox", layout) + "." + side);
    }
  }

  ParquetWriter(const ParquetWriter&) = delete;
  ParquetWriter& operator=(const ParquetWriter&) = delete;
  ~ParquetWriter() override { stream_->abandon(); }

  void finish() override {
    flush();
    if (!writer_) open();
    if (shares_file_) stream_->abandon();
    check(writer_->Close());
  }

  std::string footer_entry(std::uint64_t offset) override {
    return shifted_metadata(*writer_->metadata(), properties_,
                            static_cast<std::int64_t>(offset) - left_out_bytes_);
  }

  std::string footer(std::span<const std::string> entries) override {
    return joint_footer(entries);
  }

 private:
  static constexpr std::int64_t magic_bytes = 4;

  void open() {
    properties_ = settings_.build();
    writer_ = checked(parquet::arrow::FileWriter::Open(*schema_, arrow::default_memory_pool(),
                                                       stream_, properties_));
    if (schema_->metadata()) check(writer_->AddKeyValueMetadata(schema_->metadata()));
  }

  /// Trying a dictionary on measurements, and packing their digits, takes most of the time and
  /// gains next to nothing.
  void adapt_to(const arrow::RecordBatch& batch) {
    for (int i = 0; i < batch.num_columns(); ++i) {
      const arrow::ArrayData& column = *batch.column_data(i);
      const bool is_real = column.type->id() == arrow::Type::DOUBLE;
      if (column.type->byte_width() != 8 ||
          !is_mostly_distinct(
              {column.GetValues<std::int64_t>(1), static_cast<std::size_t>(column.length)}))
        continue;
      settings_.disable_dictionary(batch.column_name(i));
      if (is_real) settings_.compression(batch.column_name(i), parquet::Compression::UNCOMPRESSED);
    }
  }

  void write_batch(const arrow::RecordBatch& batch) override {
    if (!writer_) {
      adapt_to(batch);
      open();
    }
    check(writer_->NewRowGroup());
    for (const auto& column : batch.columns()) check(writer_->WriteColumnChunk(*column));
  }

  bool shares_file_;
  std::int64_t left_out_bytes_;
  parquet::WriterProperties::Builder settings_;
  std::shared_ptr<parquet::WriterProperties> properties_;
  std::unique_ptr<parquet::arrow::FileWriter> writer_;
};

class IpcWriter : public BatchWriter {
 public:
  // Small batches keep a pipe's reader busy, and let ranks divide a file.
  IpcWriter(OutputFile& file, const FilePart& /*part*/, const TableLayout& layout,
            std::span<const GeometryType> types, const WriterOptions& options)
      : BatchWriter(file, layout, types,
                    std::clamp<std::uint64_t>(options.memory_bytes / 4, 256 << 10, 1 << 20), false),
        writer_(checked(options.is_stream ? arrow::ipc::MakeStreamWriter(stream_, schema_)
                                          : arrow::ipc::MakeFileWriter(stream_, schema_))) {}

  void finish() override {
    flush();
    check(writer_->Close());
  }

 private:
  void write_batch(const arrow::RecordBatch& batch) override {
    check(writer_->WriteRecordBatch(batch));
  }

  std::shared_ptr<arrow::ipc::RecordBatchWriter> writer_;
};

template <class Writer>
class BatchFormat : public BinaryFormat {
 public:
  using BinaryFormat::BinaryFormat;

  std::unique_ptr<RecordWriter> writer(OutputFile& file, const FilePart& part) override {
    return in_one_type(std::make_unique<Writer>(file, part, layout(), geometry_types(), options()));
  }
};

}  // namespace

std::unique_ptr<TableFormat> make_parquet_format(const TableLayout& layout,
                                                 const WriterOptions& options) {
  return std::make_unique<BatchFormat<ParquetWriter>>(layout, options);
}

std::unique_ptr<TableFormat> make_arrow_format(const TableLayout& layout,
                                               const WriterOptions& options) {
  return std::make_unique<BatchFormat<IpcWriter>>(layout, options);
}

const ArrowModule geoshard_arrow = {open_parquet, make_parquet_format, open_arrow,
                                    make_arrow_format};

}  // namespace geoshard
