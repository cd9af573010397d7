#pragma once

#include <arrow/io/interfaces.h>
#include <arrow/result.h>
#include <arrow/type_fwd.h>

#include <array>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "io/formats/gis_format.hpp"

namespace geoshard {

/// Lets Arrow write to any OutputFile, standard output included.
class OutgoingStream : public arrow::io::OutputStream {
 public:
  explicit OutgoingStream(OutputFile& file) : file_(&file) {}

  /// Arrow's writers add a footer when they are destroyed, which would pass a failed file off as
  /// whole.
  void abandon() { file_ = nullptr; }

  /// Its first bytes count for the position, but are not written.
  void leave_out_start(std::int64_t bytes) { start_ = bytes; }

  arrow::Status Write(const void* data, std::int64_t size) override;
  arrow::Status Close() override { return arrow::Status::OK(); }
  arrow::Result<std::int64_t> Tell() const override { return position_; }
  bool closed() const override { return false; }

 private:
  OutputFile* file_;
  std::int64_t start_ = 0;
  std::int64_t position_ = 0;
};

/// Gathers the records of a BinaryFormat into Arrow's batches.
class BatchWriter : public RecordWriter {
 public:
  /// `with_boxes` adds GeoParquet's covering column, by which readers pass over row groups.
  BatchWriter(OutputFile& file, const TableLayout& layout, std::span<const GeometryType> types,
              std::size_t batch_bytes, bool with_boxes);

  void write(Bytes record) override;

 protected:
  virtual void write_batch(const arrow::RecordBatch& batch) = 0;

  /// Writes what is held.
  void flush();

  void check(const arrow::Status& status) const;

  template <class T>
  T checked(arrow::Result<T> result) const {
    check(result.status());
    return std::move(result).ValueUnsafe();
  }

  std::shared_ptr<OutgoingStream> stream_;
  std::shared_ptr<arrow::Schema> schema_;  ///< With GeoArrow's metadata and the `geo` key.

 private:
  /// With room for a whole batch, which costs nothing until it is filled.
  struct Buffers {
    OwnedBytes values;  // Or the offsets into `bytes`.
    std::string bytes;
    std::string validity;  // Empty while there is no null.

    template <class T>
    void set(std::int64_t row, T value) {
      std::memcpy(values.data.get() + (row * sizeof value), &value, sizeof value);
    }
  };

  void add_box(std::optional<Bytes> wkb);

  std::string path_;
  std::vector<Column> columns_;
  std::size_t batch_bytes_;
  std::size_t most_rows_;
  std::vector<Buffers> buffers_;
  std::optional<std::size_t> boxed_column_;
  std::array<std::string, 4> box_sides_;
  std::int64_t rows_ = 0;
  std::size_t held_bytes_ = 0;
};

}  // namespace geoshard
