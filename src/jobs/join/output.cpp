#include "jobs/join/output.hpp"

#include "core/numbers/number.hpp"

namespace geoshard::join {
namespace {

std::vector<std::string> names_of_relation_sets() {
  std::vector<std::string> names(every_relation + 1);
  for (std::size_t set = 0; set < names.size(); ++set) {
    for (const Relation relation : all_relations) {
      if ((set & set_of(relation)) == 0) continue;
      names[set].append(names[set].empty() ? "" : " ").append(name_of(relation));
    }
  }
  return names;
}

/// A geometry is written again with each of its pairs, so by default it is the lighter side's.
std::optional<Side> side_with_geometry(const Settings& settings, const Sides& sides) {
  if (settings.output_geometry == "none") return std::nullopt;
  if (settings.listed) return settings.listed;
  if (!settings.output_geometry.empty())
    return settings.output_geometry == "source" ? source : target;
  if (settings.pairing.keep_unmatched) return source;
  const auto points_per_row = [&](Side side) {
    return sides[side].global_points / std::max<double>(sides[side].global_rows, 1);
  };
  return points_per_row(target) < points_per_row(source) ? target : source;
}

}  // namespace

Output::Output(Job& job, const Settings& settings, OpenSides& inputs)
    : job_(job),
      settings_(settings),
      encoder_(settings),
      relation_names_(names_of_relation_sets()) {
  if (settings.triples != Triples::none) {
    triples_.emplace(job, "pairs", settings.output, TextFrame{});
    return;
  }
  // Without pairs in the output, their matrices are not always worked out.
  std::vector<Column> columns;
  if (!settings.listed) columns = {{"matrix", ValueType::label}, {"relations", ValueType::label}};
  table_.emplace(job, settings.request, inputs, "pairs", columns);
}

void Output::adapt_to(const Sides& sides) {
  for (const Side side : both_sides) has_ids_[side] = sides[side].has_ids;
  if (table_) {
    table_->adapt_to(sides, {side_with_geometry(settings_, sides)});
    sample_ = table_->sample();
  } else if (is_sampled(job_)) {
    sample_ = &triples_sample_.emplace(
        job_, settings_.request, PerSide<std::vector<KeptColumn>>(), sides,
        TableLayout{"pairs", {{"source"}, {"target"}, {"relations", ValueType::label}}},
        settings_.triples == Triples::jedai ? 1 : 0);
  }
}

std::string_view Output::id_of(Side side, const Record& record) {
  if (has_ids_[side]) return record.id();
  const bool counts_from_one = settings_.triples == Triples::jedai && side == target;
  numbers_[side].clear();
  append_integer(numbers_[side], static_cast<std::int64_t>(record.row) + (counts_from_one ? 1 : 0));
  return numbers_[side];
}

void Output::add_pair(const PerSide<const Record*>& records, const Link& link) {
  if (!settings_.listed) key_.clear().natural(records[source]->row).natural(records[target]->row);
  if (triples_) {
    const PerSide<Bytes> ids = {id_of(source, *records[source]), id_of(target, *records[target])};
    const RelationSet relations = link.relations & settings_.wanted;
    triples_->add(key_, encoder_.encode(ids, relations));
    const Value values[] = {ids[source], ids[target], Bytes(relation_names_[relations])};
    if (sample_ != nullptr) sample_->add(key_, values, records);
    return;
  }
  const Value values[] = {link.matrix.text(), std::string_view(relation_names_[link.relations])};
  table_->add_pair(key_, {records, values});
}

void Output::finish() {
  if (triples_sample_) triples_sample_->finish();
  if (table_) table_->finish();
  if (triples_) triples_->finish();
}

}  // namespace geoshard::join
