#include "io/formats/gis_format.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <functional>

#include "core/text.hpp"
#include "core/utf8.hpp"
#include "geometry/globe/antimeridian.hpp"
#include "geometry/members.hpp"
#include "geometry/well_known/wkb.hpp"

namespace geoshard {
namespace {

std::uint32_t bit_of(GeometryType type) { return 1U << static_cast<int>(type); }

}  // namespace

GisFormat::GisFormat(TableLayout layout, const std::string& fixed_crs)
    : in_degrees_(is_in_degrees(layout.crs)),
      reprojection_(Reprojection::between(layout.crs, fixed_crs)),
      layout_(std::move(layout)) {}

std::string_view GisFormat::valid_text(const Value& value) {
  const auto text = std::get<std::string_view>(value);
  if (is_utf8(text)) return text;
  ++findings.repaired_texts;
  repaired_ = repaired_utf8(text);
  return repaired_;
}

GeometryView GisFormat::written_shape(GeometryView geometry) {
  if (in_degrees_ && can_be_degrees(geometry.box())) {
    geometry = cut_at_antimeridian(geometry, LongEdges::wrap, builder_);
  }
  if (reprojection_) geometry = reprojection_->image_of(geometry, builder_);
  findings.geometry_types |= bit_of(geometry.type());
  return geometry;
}

bool GisFormat::is_promoted(GeometryType type) const {
  return !has_members(type) && findings.geometry_types == (bit_of(type) | bit_of(multi_of(type)));
}

std::vector<GeometryType> GisFormat::geometry_types() const {
  std::vector<GeometryType> types;
  for (int number = 1; (findings.geometry_types >> number) != 0; ++number) {
    const auto type = static_cast<GeometryType>(number);
    if ((findings.geometry_types & bit_of(type)) != 0 && !is_promoted(type)) types.push_back(type);
  }
  return types;
}

void BinaryFormat::encode(std::span<const Value> row, std::string& record) {
  // An append would take longer than all else that a number needs.
  const std::size_t fixed_bytes = row.size() * (1 + sizeof(std::int64_t));
  std::size_t size = record.size();
  record.resize(size + fixed_bytes + 64);
  char* to = record.data();
  const auto add = [&](const auto value) {
    std::memcpy(to + size, &value, sizeof value);
    size += sizeof value;
  };
  const Column* column = layout().columns.data();
  for (const Value& value : row) {
    const Column& own = *column++;
    add(value.index() != 0);
    if (value.index() == 0) continue;
    if (own.type == Column::Type::real) {
      add(real_of(value));
    } else if (is_number(own)) {
      add(std::get<std::int64_t>(value));
    } else {
      if (is_geometry(own)) {
        wkb_.clear();
        append_wkb(wkb_, written_shape(std::get<GeometryView>(value)));
      }
      const Bytes bytes = is_geometry(own)    ? wkb_
                          : is_text(own.type) ? valid_text(value)
                                              : std::get<Bytes>(value);
      add(static_cast<std::uint32_t>(bytes.size()));
      if (const std::size_t most = size + bytes.size() + fixed_bytes; most > record.size())
        record.resize(most);
      to = record.data();
      size += bytes.copy(to + size, bytes.size());
    }
  }
  record.erase(size);
}

class BinaryFormat::Promoter : public RecordWriter {
 public:
  Promoter(const BinaryFormat& format, std::unique_ptr<RecordWriter> writer)
      : format_(format), writer_(std::move(writer)) {}

  void write(Bytes record) override {
    ByteReader reader(record);
    for (const Column& column : format_.layout().columns) {
      const std::size_t start = record.size() - reader.rest().size();
      const std::optional<Bytes> value = take_value(reader, column);
      if (!value || !is_geometry(column) || !format_.is_promoted(type_of_wkb(*value))) continue;
      wkb_.clear();
      append_multi_wkb(wkb_, *value);
      promoted_ = record.substr(0, start);
      put(promoted_, true);
      put_sized(promoted_, wkb_);
      promoted_ += reader.rest();
      return writer_->write(promoted_);
    }
    writer_->write(record);
  }

  void finish() override { writer_->finish(); }
  std::string footer_entry(std::uint64_t offset) override { return writer_->footer_entry(offset); }
  std::string footer(std::span<const std::string> entries) override {
    return writer_->footer(entries);
  }
  Drafts take_side_files() override { return writer_->take_side_files(); }

  std::unique_ptr<PendingOutput> pending(std::unique_ptr<OutputFile> file) override {
    return writer_->pending(std::move(file));
  }

 private:
  const BinaryFormat& format_;
  std::unique_ptr<RecordWriter> writer_;
  std::string wkb_;
  std::string promoted_;
};

std::unique_ptr<RecordWriter> BinaryFormat::in_one_type(
    std::unique_ptr<RecordWriter> writer) const {
  const std::vector<GeometryType> types = geometry_types();
  if (types.size() != 1 || !has_members(types[0])) return writer;
  return std::make_unique<Promoter>(*this, std::move(writer));
}

void append_taken_value(std::string& out, const Column& column, Bytes value) {
  if (is_text(column.type)) {
    out += value;
  } else if (column.type == Column::Type::real) {
    fmt::format_to(std::back_inserter(out), "{}", load<double>(value.data()));
  } else {
    append_as_text(out, column,
                   is_number(column) ? Value(load<std::int64_t>(value.data())) : value);
  }
}

std::string unused_name(std::string name, const TableLayout& layout) {
  const auto has_it = [&](const Column& column) {
    return !is_geometry(column) && lower_case(column.name) == name;
  };
  while (std::ranges::any_of(layout.columns, has_it)) name += '_';
  return name;
}

std::string_view geojson_name(GeometryType type) {
  constexpr auto names =
      std::to_array<std::string_view>({"Point", "LineString", "Polygon", "MultiPoint",
                                       "MultiLineString", "MultiPolygon", "GeometryCollection"});
  return names[static_cast<std::size_t>(type) - 1];
}

}  // namespace geoshard
