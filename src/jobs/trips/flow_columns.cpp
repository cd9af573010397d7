#include "jobs/trips/flow_columns.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/numbers/decimal.hpp"
#include "core/require.hpp"
#include "core/text.hpp"
#include "io/read/columns/columns.hpp"
#include "io/write/period_value.hpp"

namespace geoshard::trips {

void FlowTotal::merge(const FlowTotal& other) {
  trips += other.trips;
  sums.resize(other.sums.size());
  for (std::size_t i = 0; i < sums.size(); ++i) {
    sums[i].values += other.sums[i].values;
    sums[i].sum.merge(other.sums[i].sum);
  }
}

std::size_t FlowTotal::heap_bytes() const {
  std::size_t bytes = 0;
  for (const Sum& one : sums) bytes += sizeof one + one.sum.heap_bytes();
  return bytes;
}

FlowColumns::FlowColumns(const TripsOptions& options, const Input& input, CarriedColumns& carried)
    : carried_(carried), groups_(input, options.by), by_(carried.carry(groups_.kept())) {
  if (!options.period.empty()) calendar_.emplace(options.period, options.positions.timezone);
  const auto add_figure = [&](const std::string& kind, const std::string& name) {
    Figure figure{kind + "_" + name, kind == "mean"};
    if ((name == "duration_s" || name == "distance_m") &&
        !find_column(input.schema(), name, "--" + kind)) {
      figure.source = name == "duration_s" ? Figure::Source::duration : Figure::Source::distance;
    } else {
      const KeptColumn column = typed_column(input, name, "--" + kind, ValueType::real);
      const ValueType type = column.type->kind;
      require(!is_text(type) && !is_temporal(type) && type != ValueType::binary,
              fmt::format("--{} takes numbers, but the column {} is of the type {}", kind,
                          excerpt(column.name), name_of(*column.type)),
              fmt::format("if it holds numbers, give --types {}=double", column.name));
      figure.name = kind + "_" + column.name;
      figure.column = carried.carry({&column, 1});
    }
    if (std::ranges::count(figures_, figure.name, &Figure::name) == 0) figures_.push_back(figure);
  };
  for (const std::string& name : options.sum) add_figure("sum", name);
  for (const std::string& name : options.mean) add_figure("mean", name);
}

void FlowColumns::add_to(std::vector<Column>& columns) const {
  std::vector<Column> later;
  if (calendar_) later.push_back({"period", calendar_->type()});
  for (const Figure& figure : figures_) later.push_back({figure.name, ValueType::real});
  groups_.add_to(columns, later);
  columns.insert(columns.end(), later.begin(), later.end());
}

FlowGroup FlowColumns::group_of(const Trip& trip) {
  return {groups_.key_of(carried_.cells(trip.start_text, by_)),
          calendar_ ? calendar_->period_of(trip.start.time_us) : 0};
}

/// NaN for a null.
double FlowColumns::number_of(const Figure& figure, const Trip& trip) const {
  const KeptColumn& column = carried_.all()[figure.column[0]];
  const Value value = column.value(carried_.cells(trip.start_text, figure.column)[0]);
  if (const auto* const whole = std::get_if<std::int64_t>(&value))
    return static_cast<double>(*whole);
  if (const auto* const digits = std::get_if<Bytes>(&value))
    return static_cast<double>(load<Unscaled>(digits->data())) /
           std::pow(10, column.type->decimals);
  const double number = value.index() == 0 ? NAN : std::get<double>(value);
  if (std::isinf(number))
    throw Error(fmt::format("infinity in the column {} cannot be added up", excerpt(column.name)),
                "leave the row out with --where");
  return number;
}

void FlowColumns::add(FlowTotal& total, const Trip& trip, double distance_m) const {
  ++total.trips;
  total.sums.resize(figures_.size());
  for (std::size_t i = 0; i < figures_.size(); ++i) {
    const Figure& figure = figures_[i];
    const double number = figure.source == Figure::Source::duration   ? to_s(trip.duration_us())
                          : figure.source == Figure::Source::distance ? distance_m
                                                                      : number_of(figure, trip);
    if (std::isnan(number)) continue;
    ++total.sums[i].values;
    total.sums[i].sum.add(number);
  }
}

void FlowColumns::append_values(std::vector<Value>& row, const FlowGroup& group,
                                const FlowTotal& total) {
  groups_.append_values(row, group.by);
  if (calendar_) row.push_back(period_value(*calendar_, group.period, period_name_));
  for (std::size_t i = 0; i < figures_.size(); ++i) {
    const auto& [values, sum] = total.sums[i];
    row.push_back(!figures_[i].is_mean ? sum.value()
                  : values > 0         ? sum.value() / static_cast<double>(values)
                                       : Value());
  }
}

}  // namespace geoshard::trips
