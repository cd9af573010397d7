#include "io/formats/arrow/parquet_pages.hpp"

#include <parquet/column_reader.h>
#include <parquet/exception.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <vector>

#include "io/formats/arrow/arrow_values.hpp"

namespace geoshard {
namespace {

using Meaning = ArrowField::Meaning;
using Wish = ColumnRequest::Wish;

constexpr std::int64_t batch_rows = 512;
constexpr int most_empty_pages = 100;

/// An empty text may point nowhere too, so a null has a size.
const parquet::ByteArray null_text(1, nullptr);

std::string_view text_of(parquet::ByteArray value) {
  if (value.ptr != nullptr) return std::string_view(value);
  return value.len == 0 ? "" : std::string_view();
}

bool is_stored_as_wished(const parquet::ColumnDescriptor& stored, const ArrowField& field,
                         Wish wish) {
  if (field.path.size() != 1 || field.shapes || stored.max_repetition_level() > 0) return false;
  switch (stored.physical_type()) {
    case parquet::Type::DOUBLE:
      return wish == Wish::number;
    case parquet::Type::INT64:
      return wish == Wish::time && field.meaning == Meaning::timestamp && field.unit_ns == 1000;
    case parquet::Type::BYTE_ARRAY:
      return wish == Wish::text &&
             (field.meaning == Meaning::plain || field.meaning == Meaning::text);
    default:
      return false;
  }
}

/// Fills `values` up to the end of a page, and returns their number.
template <class Reader, class Value>
std::int64_t read_some(parquet::ColumnReader& column, std::span<Value> values, Value null) {
  // The library takes a page without values for the end, until it is asked again.
  for (int empty_pages = 0; empty_pages < most_empty_pages && !column.HasNext();) ++empty_pages;
  std::array<std::int16_t, batch_rows> levels;
  std::int64_t present = 0;
  const std::int64_t rows = static_cast<Reader&>(column).ReadBatch(
      std::ssize(values), levels.data(), nullptr, values.data(), &present);
  if (present < rows && (column.descr()->max_definition_level() == 0 ||
                         present != std::count(levels.begin(), levels.begin() + rows, 1))) {
    throw parquet::ParquetException("a page has fewer values than it says");
  }
  for (std::int64_t row = rows - 1; row >= present; --row)
    values[row] = levels[row] == 1 ? values[--present] : null;
  return rows;
}

template <class Reader, class Value>
bool read_all(parquet::ColumnReader& column, std::vector<Value>& values, std::size_t rows,
              Value null) {
  values.resize(rows);
  for (std::span rest(values); !rest.empty();) {
    const std::int64_t count = read_some<Reader>(column, rest, null);
    if (count == 0) return false;
    rest = rest.subspan(count);
  }
  return true;
}

}  // namespace

bool are_read_from_pages(const parquet::SchemaDescriptor& stored,
                         std::span<const ArrowField> fields,
                         std::span<const ColumnRequest> requests) {
  return std::ranges::count(requests, Wish::text, &ColumnRequest::wish) <= 1 &&
         std::ranges::all_of(requests, [&](const ColumnRequest& request) {
           if (request.column >= fields.size()) return false;
           const ArrowField& field = fields[request.column];
           return is_stored_as_wished(*stored.Column(field.leaf), field, request.wish);
         });
}

void read_from_pages(parquet::RowGroupReader& group, std::int64_t rows,
                     std::span<const ArrowField> fields, std::span<const ColumnRequest> requests,
                     FunctionRef<bool(RowBatch&)> take) {
  std::vector<std::shared_ptr<parquet::ColumnReader>> readers;
  for (const ColumnRequest& request : requests)
    readers.push_back(group.Column(fields[request.column].leaf));
  const std::size_t text_slot =
      std::ranges::find(requests, Wish::text, &ColumnRequest::wish) - requests.begin();
  std::vector<parquet::ByteArray> texts(batch_rows);
  for (RowBatch batch; rows > 0;) {
    batch.columns.resize(requests.size());
    std::int64_t count = std::min(rows, batch_rows);
    if (text_slot < requests.size()) {
      count = read_some<parquet::ByteArrayReader>(*readers[text_slot],
                                                  std::span(texts).first(count), null_text);
      std::vector<std::string_view>& text = batch.columns[text_slot].text;
      text.resize(count);
      for (std::int64_t row = 0; row < count; ++row) text[row] = text_of(texts[row]);
    }
    for (std::size_t slot = 0; slot < requests.size(); ++slot) {
      ColumnValues& values = batch.columns[slot];
      if (requests[slot].wish == Wish::number) {
        if (!read_all<parquet::DoubleReader>(*readers[slot], values.numbers, count, std::nan("")))
          return;
      } else if (requests[slot].wish == Wish::time) {
        if (!read_all<parquet::Int64Reader>(*readers[slot], values.times_us, count,
                                            ColumnValues::no_time)) {
          return;
        }
        for (std::int64_t& time_us : values.times_us) time_us = checked_time(time_us);
      }
    }
    batch.lines.resize(count);
    if (count == 0 || !take(batch)) return;
    rows -= count;
  }
}

}  // namespace geoshard
