#include "io/formats/arrow/batch_writer.hpp"

#include <arrow/array/data.h>
#include <arrow/buffer.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <arrow/util/key_value_metadata.h>

#include <algorithm>
#include <cmath>

#include "core/numbers/decimal.hpp"
#include "core/numbers/float_bounds.hpp"
#include "core/time/time.hpp"
#include "geometry/well_known/wkb.hpp"
#include "geoshard/error.hpp"
#include "io/formats/arrow/geo_metadata.hpp"

namespace geoshard {
namespace {

std::shared_ptr<arrow::DataType> arrow_type(const Column& column) {
  switch (column.type) {
    case ValueType::text:
    case ValueType::label:
      return arrow::utf8();
    case ValueType::boolean:
      return arrow::boolean();
    case ValueType::integer:
      return arrow::int64();
    case ValueType::real:
      return arrow::float64();
    case ValueType::decimal:
      return arrow::decimal128(column.digits, column.decimals);
    case ValueType::date:
      return arrow::date32();
    case ValueType::time:
      return arrow::timestamp(arrow::TimeUnit::MICRO, "UTC");
    case ValueType::clock_time:
      return arrow::timestamp(arrow::TimeUnit::MICRO);
    default:
      return arrow::binary();
  }
}

bool has_offsets(const Column& column) {
  return is_text(column.type) || column.type == ValueType::binary || is_geometry(column);
}

void set_bit(char* bits, std::int64_t index, bool is_set) {
  const int bit = 1 << (index % 8);
  bits[index / 8] = static_cast<char>(is_set ? bits[index / 8] | bit : bits[index / 8] & ~bit);
}

}  // namespace

arrow::Status OutgoingStream::Write(const void* data, std::int64_t size) {
  const Bytes bytes(static_cast<const char*>(data), size);
  if (file_ != nullptr)
    file_->write(bytes.substr(std::clamp<std::int64_t>(start_ - position_, 0, size)));
  position_ += size;
  return arrow::Status::OK();
}

BatchWriter::BatchWriter(OutputFile& file, const TableLayout& layout,
                         std::span<const GeometryType> types, std::size_t batch_bytes,
                         bool with_boxes)
    : stream_(std::make_shared<OutgoingStream>(file)),
      path_(file.path()),
      columns_(layout.columns),
      batch_bytes_(batch_bytes),
      most_rows_(1 + (batch_bytes / (8 * columns_.size()))),
      buffers_(columns_.size()) {
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    buffers_[i].values = OwnedBytes::of_size(
        (most_rows_ + 1) * (columns_[i].type == ValueType::decimal ? sizeof(Unscaled) : 8));
    buffers_[i].set(0, std::int64_t{0});
  }
  const std::string box_name = with_boxes ? unused_name("bbox", layout) : "";
  arrow::FieldVector fields;
  std::shared_ptr<arrow::KeyValueMetadata> geo;
  for (const Column& column : columns_) {
    fields.push_back(arrow::field(column.name, arrow_type(column)));
    if (!is_geometry(column)) continue;
    fields.back() = fields.back()->WithMetadata(
        arrow::key_value_metadata({"ARROW:extension:name", "ARROW:extension:metadata"},
                                  {"geoarrow.wkb", write_geoarrow(layout.crs)}));
    geo = arrow::key_value_metadata({"geo"},
                                    {write_geo_key(column.name, types, layout.crs, box_name)});
    if (with_boxes) boxed_column_ = fields.size() - 1;
  }
  if (boxed_column_) {
    arrow::FieldVector sides;
    for (const char* const side : box_sides)
      sides.push_back(arrow::field(side, arrow::float32(), false));
    fields.push_back(arrow::field(box_name, arrow::struct_(sides)));
  }
  schema_ = arrow::schema(std::move(fields), std::move(geo));
}

void BatchWriter::write(Bytes record) {
  // A null has one byte in a record, and the room of a value in a batch.
  const std::size_t size = std::max(record.size(), 8 * columns_.size());
  if (held_bytes_ + size > batch_bytes_) flush();
  held_bytes_ += size;
  ByteReader reader(record);
  const std::int64_t row = rows_++;
  Buffers* to = buffers_.data();
  for (const Column& column : columns_) {
    Buffers& own = *to++;
    const bool is_present = reader.get<bool>();
    if (!is_present) {
      own.validity.resize((most_rows_ / 8) + 1, '\xff');
      set_bit(own.validity.data(), row, false);
    }
    if (is_number(column)) {
      const std::int64_t bits = is_present ? reader.get<std::int64_t>() : 0;
      if (column.type == ValueType::boolean) {
        if (row % 8 == 0) own.set(row / 8, char{0});
        set_bit(own.values.data.get(), row, bits != 0);
      } else if (column.type == ValueType::date) {
        own.set(row, static_cast<std::int32_t>(floor_divide(bits, day_us)));
      } else {
        own.set(row, bits);
      }
      continue;
    }
    const Bytes value = is_present ? reader.sized() : Bytes();
    if (column.type == ValueType::decimal) {
      own.set(row, is_present ? load<Unscaled>(value.data()) : 0);
    } else {
      own.set(row + 1, static_cast<std::int32_t>((own.bytes += value).size()));
      if (boxed_column_ && is_geometry(column))
        add_box(is_present ? std::optional(value) : std::nullopt);
    }
  }
}

void BatchWriter::add_box(std::optional<Bytes> wkb) {
  const Box box = wkb ? box_of_wkb(*wkb) : Box{0, 0, 0, 0};
  const std::array sides = {float_at_most(box.min_x), float_at_most(box.min_y),
                            float_at_least(box.max_x), float_at_least(box.max_y)};
  for (std::size_t i = 0; i < sides.size(); ++i) put(box_sides_[i], box.empty() ? NAN : sides[i]);
}

void BatchWriter::flush() {
  if (rows_ == 0) return;
  const auto lent = [](Bytes bytes) { return std::make_shared<arrow::Buffer>(bytes); };
  const auto validity_of = [&](std::size_t i) {
    return buffers_[i].validity.empty() ? nullptr : lent(buffers_[i].validity);
  };
  arrow::ArrayDataVector arrays;
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    arrow::BufferVector buffers = {validity_of(i), lent(buffers_[i].values.bytes())};
    if (has_offsets(columns_[i])) buffers.push_back(lent(buffers_[i].bytes));
    arrays.push_back(arrow::ArrayData::Make(schema_->field(static_cast<int>(i))->type(), rows_,
                                            std::move(buffers)));
  }
  if (boxed_column_) {
    arrow::ArrayDataVector sides;
    for (const std::string& side : box_sides_) {
      sides.push_back(arrow::ArrayData::Make(arrow::float32(), rows_, {nullptr, lent(side)}, 0));
    }
    arrays.push_back(arrow::ArrayData::Make(schema_->fields().back()->type(), rows_,
                                            {validity_of(*boxed_column_)}, sides));
  }
  write_batch(*arrow::RecordBatch::Make(schema_, rows_, std::move(arrays)));
  for (std::string& side : box_sides_) side.clear();
  for (Buffers& buffers : buffers_) {
    buffers.validity.clear();

    buffers.bytes.clear();
  }
  rows_ = 0;
  held_bytes_ = 0;
}

void BatchWriter::check(const arrow::Status& status) const {
  if (!status.ok()) throw Error("cannot write " + path_ + ": " + status.message());
}

}  // namespace geoshard
