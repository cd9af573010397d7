#include "pairs/results/pair_table.hpp"

#include <algorithm>
#include <numeric>

#include "core/numbers/number.hpp"
#include "core/require.hpp"
#include "io/bytes/pipe.hpp"

namespace geoshard::pairs {

PairTable::PairTable(Job& job, const Request& request, const OpenSides& inputs, std::string role,
                     std::vector<Column> columns)
    : job_(job),
      request_(request),
      kept_(inputs.kept),
      role_(std::move(role)),
      columns_(std::move(columns)),
      written_(columns_.size()) {
  std::iota(written_.begin(), written_.end(), 0);
  open(std::nullopt);
  require(holds_geometry() || request.output_geometry.empty(),
          "--output-geometry would be ignored, as this format holds no geometry",
          "write .geojson, .gpkg, .fgb, .shp, .parquet or .arrow");
}

void PairTable::adapt_to(const Sides& sides, const Drawing& drawing,
                         const std::vector<std::string>& unused) {
  for (const Side side : both_sides) has_ids_[side] = sides[side].has_ids;
  std::erase_if(written_,
                [&](std::size_t i) { return std::ranges::count(unused, columns_[i].name) > 0; });
  if (is_sampled(job_)) sample_.emplace(job_, request_, kept_, sides, layout_without_geometry());
  if (!holds_geometry()) {
    if (written_.size() < columns_.size()) open(std::nullopt);
    return;
  }
  // The formats with geometry also have types, and both depend on what has been read.
  drawing_ = drawing;
  for (const Side side : both_sides) integer_ids_[side] = !has_ids_[side];
  if (drawing.side) {
    job_.fact("output_geometry", name_of(*drawing.side));
    geometry_.emplace(job_, request_, sides, *drawing.side);
  }
  open(geometry_ ? geometry_->crs() : drawing.made_in);
}

TableLayout PairTable::layout_without_geometry() const {
  using Type = Column::Type;
  TableLayout layout{role_};
  std::vector<Column>& columns = layout.columns;
  for (const Side side : both_sides) {
    if (!request_.shown[side]) continue;
    columns.push_back({name_of(side), integer_ids_[side] ? Type::integer : Type::text});
  }
  for (const std::size_t column : written_) columns.push_back(columns_[column]);
  for (const Side side : both_sides) {
    for (const KeptColumn& column : kept_[side]) {
      columns.push_back(column.output_column(name_of(side) + ("_" + column.name)));
    }
  }
  return layout;
}

void PairTable::open(const std::optional<std::string>& geometry_crs) {
  TableLayout layout = layout_without_geometry();
  layout.crs = geometry_crs.value_or("");
  if (geometry_crs) layout.columns.push_back({"geometry", ValueType::geometry});
  // The reader of a pipe would take a moment without a writer for the end.
  if (!is_pipe(request_.output)) table_.reset();
  table_ = std::make_unique<ResultTable>(job_, request_.output, layout, Audience::file);
}

void PairTable::add_id(Side side, const Record* record) {
  if (record == nullptr) {
    values_.emplace_back();
  } else if (integer_ids_[side]) {
    values_.emplace_back(static_cast<std::int64_t>(record->row));
  } else if (has_ids_[side]) {
    values_.emplace_back(record->id());
  } else {
    numbers_[side].clear();
    append_integer(numbers_[side], static_cast<std::int64_t>(record->row));
    values_.emplace_back(std::string_view(numbers_[side]));
  }
}

void PairTable::add_kept(Side side, const Record* record) {
  if (record == nullptr) return values_.resize(values_.size() + kept_[side].size());
  auto column = kept_[side].begin();
  record->for_each_kept(kept_[side].size(),
                        [&](Bytes cell) { values_.push_back(column++->value(cell)); });
}

void PairTable::add(Bytes key, const PairRow& row) {
  for (const Side side : both_sides) {
    if (request_.shown[side]) add_id(side, row.records[side]);
  }
  for (const std::size_t column : written_)
    values_.push_back(column < row.values.size() ? row.values[column] : Value());
  for (const Side side : both_sides) {
    if (!kept_[side].empty()) add_kept(side, row.records[side]);
  }
  if (sample_) sample_->add(key, values_, row.records, row.shape_on_map);
  if (drawing_.side) {
    const Record* const record = row.records[*drawing_.side];
    values_.push_back(record != nullptr ? geometry_->of(*record) : Value());
  } else if (drawing_.made_in) {
    values_.push_back(row.shape ? *row.shape : Value());
  }
  table_->add(key, values_);
  values_.clear();
}

void PairTable::finish() {
  if (sample_) sample_->finish();
  table_->finish();
}

}  // namespace geoshard::pairs
