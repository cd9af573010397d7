#include <arrow/buffer.h>
#include <arrow/io/file.h>
#include <arrow/ipc/reader.h>
#include <arrow/record_batch.h>
#include <arrow/util/key_value_metadata.h>
#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <functional>
#include <numeric>
#include <utility>

#include "core/system/io_counts.hpp"
#include "io/formats/arrow/arrow_formats.hpp"
#include "io/formats/arrow/arrow_table.hpp"
#include "io/formats/row_collector.hpp"

namespace geoshard {
namespace {

using Batch = std::shared_ptr<arrow::RecordBatch>;

class IncomingStream : public arrow::io::InputStream {
 public:
  explicit IncomingStream(const ByteSource& source) : bytes_(source.open()) {}

  /// Arrow takes the end of the bytes for the end of the stream.
  bool has_run_dry() const { return has_run_dry_; }

  arrow::Result<std::int64_t> Read(std::int64_t size, void* into) override {
    const auto got = static_cast<std::int64_t>(bytes_->read(static_cast<char*>(into), size));
    has_run_dry_ = got < size;
    return got;
  }

  arrow::Result<std::shared_ptr<arrow::Buffer>> Read(std::int64_t size) override {
    ARROW_ASSIGN_OR_RAISE(std::shared_ptr<arrow::Buffer> buffer, arrow::AllocateBuffer(size));
    ARROW_ASSIGN_OR_RAISE(const std::int64_t got, Read(size, buffer->mutable_data()));
    return arrow::SliceBuffer(std::move(buffer), 0, got);
  }

  arrow::Status Close() override { return arrow::Status::OK(); }
  arrow::Result<std::int64_t> Tell() const override {
    return static_cast<std::int64_t>(bytes_->position());
  }
  bool closed() const override { return false; }

 private:
  std::unique_ptr<ByteStream> bytes_;
  bool has_run_dry_ = false;
};

/// Arrow hands on the offsets and indices of a damaged file as they are.
class CheckedBatches : public arrow::RecordBatchReader {
 public:
  CheckedBatches(std::shared_ptr<arrow::Schema> schema, std::function<Batch()> next)
      : schema_(std::move(schema)), next_(std::move(next)) {}

  std::shared_ptr<arrow::Schema> schema() const override { return schema_; }

  arrow::Status ReadNext(Batch* batch) override {
    *batch = next_();
    return *batch ? (*batch)->ValidateFull() : arrow::Status::OK();
  }

 private:
  std::shared_ptr<arrow::Schema> schema_;
  std::function<Batch()> next_;
};

class IpcFile : public ArrowTable {
 public:
  explicit IpcFile(const FileToOpen& file) : ArrowTable(file, "Arrow"), source_(file.source) {
    if (head_of(source_, 6) == "ARROW1") {
      file_ = checked(arrow::io::ReadableFile::Open(source_.path_on_disk(file.ending)));
      batch_count_ = checked(arrow::ipc::RecordBatchFileReader::Open(file_))->num_record_batches();
    }
    const auto schema = open_batches(0, 0, {}).reader->schema();
    list_columns(*schema, schema->metadata() ? schema->metadata()->Get("geo").ValueOr("") : "");
    find_geometry();
    take_sample([this](auto columns) { return open_batches(0, batch_count_, columns); },
                fields_.size());
    schema_.format =
        file_ ? fmt::format("Arrow IPC, record batches: {}", batch_count_) : "Arrow IPC stream";
  }

  void read(const ByteRange& range, std::span<const ColumnRequest> columns, RowSink& sink,
            ReadExtent& extent) override {
    if (!file_ && range.begin > 0) return;  // A stream goes whole with its first byte.
    const std::uint64_t file_bytes = file_ ? checked(file_->GetSize()) : 0;
    const auto first = static_cast<int>(records_before(range.begin, file_bytes, batch_count_));
    const auto end = static_cast<int>(records_before(range.end, file_bytes, batch_count_));
    io_counts().read_bytes += std::min(range.end, file_bytes) - range.begin;
    const auto open = [&](auto needed) { return open_batches(first, end, needed); };
    read_batches(open, columns, [&](RowBatch& batch) {
      std::iota(batch.lines.begin(), batch.lines.end(), extent.lines);
      extent.lines += batch.size();
      sink.take(batch);
      sink.reached(std::min(
          range.end, file_ ? records_before(next_batch_, batch_count_, file_bytes) : position_));
      return true;
    });
  }

 private:
  Batches open_batches(int first, int end, std::span<const std::size_t> columns) {
    auto options = arrow::ipc::IpcReadOptions::Defaults();
    options.use_threads = false;
    std::vector<int>& included = options.included_fields;
    for (const std::size_t column : columns) included.push_back(fields_[column].path[0]);
    included.erase(std::unique(included.begin(), included.end()), included.end());
    return {file_ ? read_file(first, end, options) : read_stream(options),
            columns_where([&](const ArrowField& field) {
              return included.empty() || std::ranges::binary_search(included, field.path[0]);
            })};
  }

  std::shared_ptr<arrow::RecordBatchReader> read_file(int first, int end,
                                                      const arrow::ipc::IpcReadOptions& options) {
    const auto reader = checked(arrow::ipc::RecordBatchFileReader::Open(file_, options));
    next_batch_ = first;
    return std::make_shared<CheckedBatches>(reader->schema(), [this, reader, end] {
      return next_batch_ < end ? checked(reader->ReadRecordBatch(next_batch_++)) : nullptr;
    });
  }

  std::shared_ptr<arrow::RecordBatchReader> read_stream(const arrow::ipc::IpcReadOptions& options) {
    const auto bytes = std::make_shared<IncomingStream>(source_);
    const auto whole = [this, bytes]<class T>(arrow::Result<T> result) {
      if (!bytes->has_run_dry()) return checked(std::move(result));
      throw Error(schema_.path + ": the Arrow stream is cut short",
                  "see whether the program that wrote it has failed");
    };
    const auto reader = whole(arrow::ipc::RecordBatchStreamReader::Open(bytes, options));
    return std::make_shared<CheckedBatches>(reader->schema(), [this, reader, bytes, whole] {
      Batch batch = whole(reader->Next());
      position_ = checked(bytes->Tell());
      if (batch == nullptr && checked(bytes->Read(1))->size() > 0) {
        throw Error(schema_.path + ": more bytes follow the end of the Arrow stream",
                    "give each stream as an input of its own");
      }
      return batch;
    });
  }

  ByteSource source_;
  std::shared_ptr<arrow::io::RandomAccessFile> file_;  // Null for a stream.
  int batch_count_ = 0;
  int next_batch_ = 0;
  std::uint64_t position_ = 0;
};

}  // namespace

std::unique_ptr<TableFile> open_arrow(const FileToOpen& file) {
  return std::make_unique<IpcFile>(file);
}

}  // namespace geoshard
