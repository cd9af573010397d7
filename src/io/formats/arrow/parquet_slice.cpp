#include "io/formats/arrow/parquet_slice.hpp"

#include <arrow/array.h>
#include <arrow/buffer.h>
#include <parquet/arrow/reader.h>
#include <parquet/column_reader.h>
#include <parquet/file_reader.h>

#include <algorithm>
#include <map>
#include <utility>

#include "core/system/io_counts.hpp"

namespace geoshard {
namespace {

using Buffer = std::shared_ptr<arrow::Buffer>;

/// By a column's first leaf.
using PassedRows = std::map<int, std::int64_t>;

/// The pages of one column.
class PageStream : public arrow::io::InputStream {
 public:
  PageStream(std::shared_ptr<arrow::io::RandomAccessFile> file, std::int64_t start)
      : file_(std::move(file)), position_(start) {}

  /// Arrow passes over a page by reading it.
  void leave_page_unread() { skips_ = true; }

  arrow::Result<std::string_view> Peek(std::int64_t size) override {
    skips_ = false;
    ARROW_ASSIGN_OR_RAISE(header_, file_->ReadAt(position_, size));
    return std::string_view(*header_);
  }

  arrow::Result<Buffer> Read(std::int64_t size) override {
    const std::int64_t start = std::exchange(position_, position_ + size);
    if (std::exchange(skips_, false)) return arrow::Buffer::FromString("");
    io_counts().read_bytes += size;
    return file_->ReadAt(start, size);
  }

  arrow::Result<std::int64_t> Read(std::int64_t size, void* into) override {
    return file_->ReadAt(std::exchange(position_, position_ + size), size, into);
  }

  arrow::Status Close() override { return arrow::Status::OK(); }
  arrow::Result<std::int64_t> Tell() const override { return position_; }
  bool closed() const override { return false; }

 private:
  std::shared_ptr<arrow::io::RandomAccessFile> file_;
  std::int64_t position_;
  Buffer header_;
  bool skips_ = false;
};

/// What the classes that stand in for Arrow's have in common.
struct Source {
  std::shared_ptr<arrow::io::RandomAccessFile> file;
  std::shared_ptr<parquet::FileMetaData> metadata;
  parquet::ReaderProperties properties;
  std::int64_t first_row = 0;
  PassedRows passed;  ///< Only the leaves in it may leave out pages.
};

class GroupFromRow : public parquet::RowGroupReader::Contents {
 public:
  GroupFromRow(std::shared_ptr<Source> source, int group)
      : source_(std::move(source)), metadata_(source_->metadata->RowGroup(group)) {}

  std::unique_ptr<parquet::PageReader> GetColumnPageReader(int leaf) override {
    const auto chunk = metadata_->ColumnChunk(leaf);
    const parquet::ColumnDescriptor& column = *metadata_->schema()->Column(leaf);
    std::int64_t start = chunk->data_page_offset();
    if (chunk->has_dictionary_page() && chunk->dictionary_page_offset() > 0) {
      start = std::min(start, chunk->dictionary_page_offset());
    }
    const auto stream = std::make_shared<PageStream>(source_->file, start);
    // Arrow before 10 marked compressed pages as plain.
    const bool always_compressed = source_->metadata->writer_version().VersionLt(
        parquet::ApplicationVersion::PARQUET_CPP_10353_FIXED_VERSION());
    auto pages = parquet::PageReader::Open(stream, chunk->num_values(), chunk->compression(),
                                           source_->properties, column, always_compressed);
    if (column.max_repetition_level() > 0 || !source_->passed.contains(leaf)) return pages;
    pages->set_data_page_filter([source = source_, stream, leaf,
                                 has_begun = false](const parquet::DataPageStats& page) mutable {
      std::int64_t& passed = source->passed[leaf];
      has_begun = has_begun || passed + page.num_values > source->first_row;
      if (has_begun) return false;
      passed += page.num_values;
      stream->leave_page_unread();
      return true;
    });
    return pages;
  }

  const parquet::RowGroupMetaData* metadata() const override { return metadata_.get(); }
  const parquet::ReaderProperties* properties() const override { return &source_->properties; }

 private:
  std::shared_ptr<Source> source_;
  std::unique_ptr<parquet::RowGroupMetaData> metadata_;
};

class FileFromRow : public parquet::ParquetFileReader::Contents {
 public:
  explicit FileFromRow(std::shared_ptr<Source> source)
      : source_(std::move(source)),
        usual_(Open(source_->file, source_->properties, source_->metadata)) {}

  std::shared_ptr<parquet::RowGroupReader> GetRowGroup(int group) override {
    return std::make_shared<parquet::RowGroupReader>(
        std::make_unique<GroupFromRow>(source_, group));
  }

  void Close() override {}
  std::shared_ptr<parquet::FileMetaData> metadata() const override { return source_->metadata; }
  std::shared_ptr<parquet::PageIndexReader> GetPageIndexReader() override {
    return usual_->GetPageIndexReader();
  }
  parquet::BloomFilterReader& GetBloomFilterReader() override {
    return usual_->GetBloomFilterReader();
  }

 private:
  std::shared_ptr<Source> source_;
  std::unique_ptr<Contents> usual_;
};

class JoinedColumns : public arrow::RecordBatchReader {
 public:
  JoinedColumns(std::shared_ptr<Source> source, std::unique_ptr<parquet::arrow::FileReader> reader,
                std::int64_t end_row)
      : source_(std::move(source)),
        reader_(std::move(reader)),
        row_(source_->first_row),
        end_row_(end_row) {}

  arrow::Status add_column(int group, const std::vector<int>& leaves) {
    if (leaves.size() == 1) source_->passed[leaves[0]] = 0;
    ARROW_ASSIGN_OR_RAISE(auto batches, reader_->GetRecordBatchReader({group}, leaves));
    fields_.push_back(batches->schema()->field(0));
    columns_.push_back({std::move(batches), leaves[0]});
    return arrow::Status::OK();
  }

  std::shared_ptr<arrow::Schema> schema() const override { return arrow::schema(fields_); }

  arrow::Status ReadNext(std::shared_ptr<arrow::RecordBatch>* batch) override {
    batch->reset();
    if (row_ == end_row_) return arrow::Status::OK();
    std::int64_t end = end_row_;
    for (Column& column : columns_) {
      while (end_of(column) <= row_ || !column.values) ARROW_RETURN_NOT_OK(advance(column));
      end = std::min(end, end_of(column));
    }
    arrow::ArrayVector arrays;
    for (const Column& column : columns_) {
      arrays.push_back(
          column.values->Slice(column.values->length() - (end_of(column) - row_), end - row_));
    }
    *batch = arrow::RecordBatch::Make(schema(), end - row_, std::move(arrays));
    row_ = end;
    return arrow::Status::OK();
  }

 private:
  struct Column {
    std::unique_ptr<arrow::RecordBatchReader> batches;
    int leaf = 0;
    std::shared_ptr<arrow::Array> values;
    std::int64_t rows_read = 0;
  };

  /// The row after its latest values.
  std::int64_t end_of(const Column& column) const {
    const auto passed = source_->passed.find(column.leaf);
    return column.rows_read + (passed == source_->passed.end() ? 0 : passed->second);
  }

  static arrow::Status advance(Column& column) {
    ARROW_ASSIGN_OR_RAISE(const auto next, column.batches->Next());
    if (!next || next->num_rows() == 0)
      return arrow::Status::Invalid("a column ends before its row group");
    column.values = next->column(0);
    column.rows_read += next->num_rows();
    return arrow::Status::OK();
  }

  std::shared_ptr<Source> source_;
  std::unique_ptr<parquet::arrow::FileReader> reader_;
  arrow::FieldVector fields_;
  std::vector<Column> columns_;
  std::int64_t row_;
  std::int64_t end_row_;
};

}  // namespace

arrow::Result<std::shared_ptr<arrow::RecordBatchReader>> open_slice(
    const std::shared_ptr<arrow::io::RandomAccessFile>& file,
    const std::shared_ptr<parquet::FileMetaData>& metadata, const parquet::ReaderProperties& pages,
    const parquet::ArrowReaderProperties& batches, const ParquetSlice& slice) {
  const auto source = std::make_shared<Source>(Source{file, metadata, pages, slice.first_row});
  auto groups = std::make_unique<parquet::ParquetFileReader>();
  groups->Open(std::make_unique<FileFromRow>(source));
  ARROW_ASSIGN_OR_RAISE(auto reader, parquet::arrow::FileReader::Make(arrow::default_memory_pool(),
                                                                      std::move(groups), batches));
  auto joined = std::make_shared<JoinedColumns>(source, std::move(reader), slice.end_row);
  for (const std::vector<int>& leaves : slice.leaves) {
    ARROW_RETURN_NOT_OK(joined->add_column(slice.group, leaves));
  }
  return joined;
}

}  // namespace geoshard
