#include "pairs/results/summaries.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "io/read/cell_order.hpp"
#include "mpi/messages.hpp"

namespace geoshard::pairs {

void Summaries::Part::merge(const Part& other) {
  kind = other.kind;
  number = kind == Kind::group ? number + other.number : other.number;
  if (bytes.empty()) bytes = other.bytes;
  totals.resize(other.totals.size());
  for (std::size_t i = 0; i < totals.size(); ++i) totals[i].merge(other.totals[i]);
}

std::size_t Summaries::Part::heap_bytes() const {
  std::size_t size = bytes.size();
  for (const Total& total : totals) size += sizeof total + total.heap_bytes();
  return size;
}

Summaries::Summaries(Job& job, const Request& request, OpenSides& inputs,
                     std::span<const Column> pair_columns, PairTable& table)
    : job_(job),
      request_(request),
      table_(table),
      groups_(request, inputs, pair_columns),
      figures_(request, inputs, pair_columns),
      parts_(job.pool(), job.working_bytes() / 8),
      placed_(request.shares_out ? figures_.total_count() : 0) {
  for (const std::string& name : request.pairing.distinct) {
    const Operand operand(name, "--distinct", inputs, pair_columns);
    if (std::ranges::count(distinct_, operand) == 0) distinct_.push_back(operand);
  }
  distinct_counts_.resize(distinct_.size());
  start(current_);
  start(offered_);
}

std::vector<Column> Summaries::columns() const {
  std::vector<Column> all = groups_.columns();
  all.push_back({"count", ValueType::integer});
  all.insert(all.end(), figures_.columns().begin(), figures_.columns().end());
  for (const Operand& operand : distinct_)
    all.push_back({"distinct_" + operand.column().name, ValueType::integer});
  return all;
}

void Summaries::adapt_to(const Sides& sides) {
  tell_repeated_ids(sides[source]);
  if (!shares_sums()) return;
  const SideRows& targets = sides[target];
  const std::vector<Value> nulls(figures_.pair_column_count());
  RecordCopy copy;
  targets.records->visit(0, [&](Bytes chunk) {
    for_each_record(chunk, [&](const Record& record) {
      const Record& numbered = copy.of(record.bytes(), targets.row_numbers.of(record.row));
      figures_.add(offered_.totals,
                   {.records = {nullptr, &numbered}, .values = nulls, .target_share = 1});
    });
  });
}

/// Collective. A bare count of many sources costs less than this search, and goes without.
void Summaries::tell_repeated_ids(const SideRows& sources) {
  constexpr std::uint64_t few_rows = 100'000;
  if (!sources.has_ids || request_.pairing.dissolve ||
      (!request_.does_more_than_count() && sources.global_rows > few_rows)) {
    return;
  }
  GroupByKey<Bytes, Nothing> ids(job_.pool());
  sources.records->visit(0, [&](Bytes chunk) {
    for_each_record(chunk, [&](const Record& record) {
      if (!record.id().empty()) ids.add(record.id(), {});
    });
  });
  ids.shuffle(job_.comm());
  std::uint64_t repeats = 0;
  ids.drain([&](Bytes /*id*/, Nothing /*row*/) { ++repeats; }, [&](Bytes /*id*/) { --repeats; });
  if (repeats = job_.comm().sum(repeats); repeats == 0) return;
  job_.fact("source_repeated_ids",
            fmt::format("{}; --dissolve makes one row of those that share an id", repeats));
}

void Summaries::start(Part& group) const {
  group.kind = Part::Kind::group;
  group.number = 0;
  group.bytes.clear();
  group.totals.assign(figures_.total_count(), Total());
}

void Summaries::store(const Key& key, const Part& part) {
  parts_.update_all(
      1, [&](std::size_t /*row*/) { return key; },
      [&](Part& stored, std::size_t /*row*/) { stored.merge(part); });
}

void Summaries::store_current() {
  if (current_.number == 0) return;
  store({current_source_, current_key_}, current_);
  start(current_);
}

void Summaries::add_pair(const PairRow& row) {
  if (!request_.does_more_than_count()) return;
  const std::uint64_t own = row.records[source]->row;
  // The text keeps the key of the only group apart from the record's.
  groups_.append_key(key_.clear().text(""), row);
  if (current_.number == 0 || own != current_source_ || Bytes(key_) != current_key_) {
    store_current();
    current_source_ = own;
    current_key_ = Bytes(key_);
    groups_.append_label(current_.bytes, row);
  }
  ++current_.number;
  figures_.add(current_.totals, row);
  for (std::size_t i = 0; i < distinct_.size(); ++i) {
    const Value value = distinct_[i].value_in(row);
    if (value.index() == 0) continue;
    groups_.append_key(key_.clear().text(""), row);
    append_in_order(key_.natural(i), value, distinct_[i].column().type);
    store({own, key_}, {Part::Kind::distinct_value, i});
  }
}

void Summaries::add_source(const Record& record, std::uint64_t pairs) {
  if (!request_.does_more_than_count()) {
    current_.number = pairs;
    return write(record, current_);
  }
  if (pairs == 0) store_current();
  if (pairs == 0 ||
      (current_source_ == record.row && current_.number == pairs && distinct_.empty())) {
    write(record, current_);
    return start(current_);
  }
  parts_.add_combined({record.row, {}}, {Part::Kind::record, 0, std::string(record.bytes())});
}

/// Takes the distinct counts, and clears them.
void Summaries::write(const Record& record, const Part& group) {
  values_.clear();
  groups_.append_values(values_, group.bytes);
  values_.emplace_back(static_cast<std::int64_t>(group.number));
  figures_.append_values(values_, group.totals);
  for (std::int64_t& count : distinct_counts_) values_.emplace_back(std::exchange(count, 0));
  for (std::size_t i = 0; i < placed_.size(); ++i) placed_[i].merge(group.totals[i].real);
  // One rank writes all groups of a source, in their order.
  table_.add(key_.clear().natural(record.row).natural(rows_written_++),
             {.records = {&record, nullptr}, .values = values_});
}

void Summaries::finish() {
  if (!request_.does_more_than_count()) return;
  store_current();
  parts_.shuffle<std::uint64_t>(job_.comm());
  RecordCopy copy;
  const Record* record = nullptr;
  Part group;
  const auto end_group = [&] {
    if (group.number > 0) write(*record, group);
    group.number = 0;
  };
  parts_.drain([&](const Key& /*key*/, Part&& part) {
    if (part.kind == Part::Kind::distinct_value) {
      ++distinct_counts_[part.number];
      return;
    }
    end_group();
    if (part.kind == Part::Kind::record) {
      record = &copy.of(part.bytes);
    } else {
      group = std::move(part);
    }
  });
  end_group();
  tell_unplaced();
}

/// Collective.
void Summaries::tell_unplaced() {
  for (const auto& [name, total] : figures_.shared_sums()) {
    const double offered = merge_over_ranks(job_.comm(), offered_.totals[total].real).value();
    const double rest = offered - merge_over_ranks(job_.comm(), placed_[total]).value();
    const bool is_rounding = std::abs(rest) <= 1e-9 * std::abs(offered);
    job_.fact("unplaced_" + name, fmt::format("{:.9g} of {:.9g}", is_rounding ? 0 : rest, offered));
  }
}

}  // namespace geoshard::pairs
