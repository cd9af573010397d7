#include "pairs/pair_sample.hpp"

#include "core/hash.hpp"
#include "core/numbers/number.hpp"
#include "core/sort_key.hpp"
#include "mpi/messages.hpp"

namespace geoshard::pairs {
namespace {

/// The output's rows share their source's claim, so that a kept source has all of its pairs.
Claim claim_of(std::uint64_t row) { return {mix(row)}; }

Column row_column(Side side) { return {name_of(side), ValueType::integer}; }

/// As a column before the last, which has the rows' numbers.
void add_matches(ResultSample& features, std::unordered_map<std::uint64_t, std::int64_t>& matches) {
  for (ResultSample::Row& row : features.rows) {
    const std::string_view number = row.field(features.columns.size() - 1);
    row.fields.insert(number.data() - row.fields.data(),
                      std::to_string(matches[*parse_integer(number)]) + '\0');
  }
  features.columns.insert(features.columns.end() - 1, {"matches", ValueType::integer});
}

}  // namespace

PairSample::PairSample(Job& job, const Request& request,
                       const PerSide<std::vector<KeptColumn>>& kept, const Sides& sides,
                       TableLayout output, int first_target_number)
    : job_(job),
      has_matches_(request.shown[target] || request.summarises() || request.lists_unmatched) {
  const std::string& crs = common_system(sides);
  take_features(source, sides[source], kept[source], crs, 0);
  const bool is_one_layer = request.self_join() && request.shown[source] &&
                            !request.renumbers_sources && !request.pairing.dissolve;
  if (!is_one_layer) take_features(target, sides[target], kept[target], crs, first_target_number);

  output.crs = crs;
  output.columns.insert(output.columns.end(),
                        {row_column(source), row_column(target), {"", ValueType::geometry}});
  output_.emplace(job, output);
}

void PairSample::take_features(Side side, const SideRows& rows, std::span<const KeptColumn> kept,
                               const std::string& crs, int first_number) {
  const std::string role = name_of(side);
  TableLayout layout{role, {{role, rows.has_ids ? ValueType::text : ValueType::integer}}, crs};
  for (const KeptColumn& column : kept)
    layout.columns.push_back(column.output_column(role + "_" + column.name));
  layout.columns.insert(layout.columns.end(), {row_column(side), {"", ValueType::geometry}});
  TableSample& sampler = samplers_[side].emplace(job_, layout);
  SortKey key;
  rows.records->visit(0, [&](Bytes chunk) {
    for_each_record(chunk, [&](const Record& record) {
      const auto number = static_cast<std::int64_t>(rows.row_numbers.of(record.row));
      row_.assign({rows.has_ids ? Value(record.id()) : Value(number + first_number)});
      auto column = kept.begin();
      record.for_each_kept(kept.size(), [&](Bytes cell) { row_.push_back(column++->value(cell)); });
      row_.insert(row_.end(), {number, record.geometry()});
      sampler.add(claim_of(number), key.clear().natural(number), row_);
    });
  });
  features_[side] = sampler.gather();
  features_[side].link_columns = 1;
  features_[side].preference = "a random choice";
}

void PairSample::count_match(const PerSide<const Record*>& records) {
  for (const Side side : both_sides) {
    if (records[side] == nullptr || !samplers_[side]) continue;
    const std::uint64_t row = records[side]->row;
    if (samplers_[side]->keeps(claim_of(row))) ++matches_[side][row];
  }
}

void PairSample::add(Bytes key, std::span<const Value> values,
                     const PerSide<const Record*>& records, std::optional<GeometryView> shape) {
  row_.assign(values.begin(), values.end());
  for (const Record* const record : records)
    row_.push_back(record != nullptr ? Value(static_cast<std::int64_t>(record->row)) : Value());
  const Claim claim{claim_of(records[records[source] != nullptr ? source : target]->row).first,
                    hash_of_values(row_)};
  row_.push_back(shape ? *shape : Value());
  output_->add(claim, key, row_);
}

void PairSample::finish() {
  ResultSample output = output_->gather();
  const auto add_up = [](Matches& all, const Matches& more) {
    for (const Side side : both_sides) {
      for (const auto& [row, matches] : more[side]) all[side][row] += matches;
    }
  };
  Matches matches = reduce_to_root(job_.comm(), matches_, add_up);
  if (!job_.comm().is_root()) return;

  for (const Side side : both_sides) {
    if (!samplers_[side]) continue;
    ResultSample& features = features_[side];
    if (has_matches_) add_matches(features, matches[side]);
    job_.options().on_sample(std::move(features));
  }
  output.link_columns = 2;
  output.preference = "those of a random choice of sources";
  job_.options().on_sample(std::move(output));
}

}  // namespace geoshard::pairs
