#include "io/formats/row_collector.hpp"

#include "geometry/well_known/wkb.hpp"
#include "geometry/well_known/wkt.hpp"
#include "geoshard/error.hpp"

namespace geoshard {
namespace {

constexpr std::size_t batch_rows = 2048;
constexpr std::size_t batch_bytes = 256 << 10;

std::string as_wkt(Bytes wkb) {
  std::string wkt;
  try {
    GeometryBuilder builder;
    append_wkt(wkt, read_wkb(wkb, builder));
  } catch (const Error&) {
    return {};  // The row is rejected when it is read, with its number.
  }
  return wkt;
}

}  // namespace

RowCollector::RowCollector(std::size_t column_count, RowSink& sink) : sink_(sink) {
  batch_.columns.resize(column_count);
}

void RowCollector::end_row(std::uint64_t line, std::string_view whole, std::uint64_t byte) {
  add(whole);
  batch_.lines.push_back(line);
  if (batch_.size() < batch_rows && text_.size() < batch_bytes) return;
  flush();
  sink_.reached(byte);
}

void RowCollector::malformed(std::uint64_t line, std::string_view whole, const std::string& cause,
                             const std::string& hint) {
  flush();
  sink_.malformed(line, whole, cause, hint);
}

void RowCollector::flush() {
  std::size_t begin = 0;
  auto end = ends_.begin();
  const auto next_field = [&] {
    const std::string_view field(text_.data() + begin, end->at - begin);
    begin = end->at;
    return end++->is_null ? std::string_view() : field;
  };
  for (std::size_t row = 0; row < batch_.size(); ++row) {
    for (ColumnValues& column : batch_.columns) column.text.push_back(next_field());
    batch_.whole.push_back(next_field());
  }
  if (batch_.size() > 0) {
    if (batch_.whole.front().empty()) batch_.whole.clear();
    sink_.take(batch_);
  }
  for (ColumnValues& column : batch_.columns) column.text.clear();
  batch_.lines.clear();
  batch_.whole.clear();
  text_.clear();
  ends_.clear();
}

bool SampleCollector::full() const {
  return schema_.sample.size() >= most_rows || bytes_ >= most_bytes;
}

void SampleCollector::add(std::vector<std::string> row) {
  if (schema_.geometry_column) {
    std::string& geometry = row[*schema_.geometry_column];
    if (!geometry.empty() && (geometry[0] == 0 || geometry[0] == 1)) geometry = as_wkt(geometry);
  }
  for (const std::string& field : row) bytes_ += sizeof(std::string) + field.size();
  schema_.sample.push_back(std::move(row));
}

std::uint64_t records_before(std::uint64_t byte, std::uint64_t file_bytes, std::uint64_t count) {
  if (byte >= file_bytes) return count;
  return static_cast<std::uint64_t>(static_cast<double>(byte) / static_cast<double>(file_bytes) *
                                    static_cast<double>(count));
}

}  // namespace geoshard
