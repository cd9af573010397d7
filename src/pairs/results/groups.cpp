#include "pairs/results/groups.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "io/read/cell_order.hpp"
#include "io/write/period_value.hpp"

namespace geoshard::pairs {
namespace {

void append_value(std::string& label, const Value& value) {
  label += static_cast<char>(value.index());
  if (const auto* const whole = std::get_if<std::int64_t>(&value)) put(label, *whole);
  if (const auto* const real = std::get_if<double>(&value)) put(label, *real);
  if (const auto* const bytes = std::get_if<Bytes>(&value)) put_sized(label, *bytes);
}

Value take_value(ByteReader& label) {
  const std::size_t index = label.done() ? 0 : label.get<std::uint8_t>();
  if (index == Value(std::int64_t{0}).index()) return label.get<std::int64_t>();
  if (index == Value(0.0).index()) return label.get<double>();
  return index == Value().index() ? Value() : label.sized();
}

}  // namespace

Groups::Groups(const Request& request, OpenSides& inputs, std::span<const Column> pair_columns)
    : time_cell_(inputs.time_cell(target)) {
  for (const std::string& name : request.pairing.by) {
    const Operand operand(name, "--by", inputs, pair_columns);
    if (std::ranges::count(operands_, operand) > 0) continue;
    Column& column = columns_.emplace_back(operands_.emplace_back(operand).column());
    for (const char* const taken : {"source", "count", "period", "geometry"}) {
      if (lower_case(column.name) == taken) column.name.insert(0, "target_");
    }
  }
  if (request.pairing.period.empty()) return;
  calendar_.emplace(request.pairing.period, request.input(target).timezone);
  columns_.push_back({"period", calendar_->type()});
}

std::optional<Calendar::Period> Groups::period_of(const PairRow& row) const {
  const Bytes cell = row.records[target]->cell(time_cell_);
  if (!calendar_ || cell.empty()) return {};
  return calendar_->period_of(load<std::int64_t>(cell.data()));
}

void Groups::append_key(SortKey& key, const PairRow& row) const {
  for (const Operand& operand : operands_)
    append_in_order(key, operand.value_in(row), operand.column().type);
  if (!calendar_) return;
  const auto period = period_of(row);
  append_in_order(key, period ? Value(std::int64_t{*period}) : Value(), ValueType::integer);
}

void Groups::append_label(std::string& label, const PairRow& row) const {
  for (const Operand& operand : operands_) append_value(label, operand.value_in(row));
  if (!calendar_) return;
  const auto period = period_of(row);
  std::string name;
  append_value(label, period ? period_value(*calendar_, *period, name) : Value());
}

void Groups::append_values(std::vector<Value>& values, Bytes label) const {
  ByteReader reader(label);
  for (std::size_t i = 0; i < columns_.size(); ++i) values.push_back(take_value(reader));
}

}  // namespace geoshard::pairs
