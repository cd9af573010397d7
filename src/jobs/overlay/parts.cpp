#include "jobs/overlay/parts.hpp"

#include <array>

#include "geometry/members.hpp"
#include "geoshard/error.hpp"

namespace geoshard::overlay {
namespace {

/// The sizes by falling dimension, and then the shares.
std::vector<Column> columns_of(const Settings& settings, bool in_metres) {
  const int decimals = in_metres ? 3 : -1;
  std::vector<Column> columns = {{in_metres ? "area_m2" : "area", ValueType::real, decimals},
                                 {in_metres ? "length_m" : "length", ValueType::real, decimals},
                                 {"points", ValueType::integer},
                                 {"source_share", ValueType::real}};
  if (settings.lists_pieces()) columns.push_back({"target_share", ValueType::real});
  return columns;
}

std::size_t column_of(int dimension) { return 2 - dimension; }

std::vector<int> dimensions_of(const SideRows& side) {
  std::vector<int> dimensions;
  for (const int dimension : {0, 1, 2}) {
    const auto type = static_cast<GeometryType>(dimension + 1);
    if (side.has(type) || side.has(multi_of(type))) dimensions.push_back(dimension);
  }
  if (dimensions.empty()) dimensions.push_back(2);
  return dimensions;
}

Value value_of(std::optional<double> number) { return number ? *number : Value(); }

}  // namespace

Parts::Parts(Job& job, const Settings& settings, OpenSides& inputs, bool in_metres)
    : job_(job),
      settings_(settings),
      columns_(columns_of(settings, in_metres)),
      output_(job, settings.request, inputs, settings.how, columns_),
      tally_(job, &output_),
      maps_shapes_(is_sampled(job) && !settings.request.summarises()) {}

void Parts::adapt_to(const Sides& sides) {
  const Request& request = settings_.request;
  const PerSide<std::vector<int>> dimensions = {dimensions_of(sides[source]),
                                                dimensions_of(sides[target])};
  if (output_.shares_sums() && sides[target].global_rows > 0 &&
      dimensions[source].back() < dimensions[target].front()) {
    throw Error(
        "--sum shares a target's value out by the part of it that a source covers, but the "
        "sources have a lower dimension than the targets, and cover none of it",
        "take --mean, or sum the whole values with `geoshard join`");
  }
  std::vector<std::string> unused = {columns_[0].name, columns_[1].name, columns_[2].name};
  for (const int own : dimensions[source]) {
    for (const int partner : dimensions[target]) {
      const int dimension = settings_.how == "difference" ? own : std::min(own, partner);
      std::erase(unused, columns_[column_of(dimension)].name);
    }
  }

  const std::string& wish = settings_.output_geometry;
  Drawing drawing;
  if (wish == "target") {
    drawing.side = target;
  } else if (wish == "source" || (wish.empty() && request.summarises())) {
    drawing.side = source;
  } else if (wish != "none" && output_.holds_geometry()) {
    drawing.made_in = cut_shapes_.emplace(job_, request, sides, sides[source].extent).crs();
    for (const Side side : both_sides) {
      if (whole_shapes_[side].emplace(job_, request, sides, side).crs() != drawing.made_in)
        whole_shapes_[side].reset();
    }
  }
  output_.adapt_to(sides, drawing, unused);
}

void Parts::add(const PerSide<const Record*>& records, const Part& part, GeometryView shape) {
  ++count_;
  std::array<Value, 5> values = {Value(), Value(), Value(), value_of(part.shares[source]),
                                 value_of(part.shares[target])};
  values[column_of(part.dimension)] =
      part.dimension == 0 ? Value(static_cast<std::int64_t>(part.size)) : part.size;
  PairRow row = {records, values, std::nullopt, shape, part.shares[target], part.size};
  if (PairSample* const sample = output_.sample()) sample->count_match(records);
  if (cut_shapes_) {
    const bool is_whole = part.whole && whole_shapes_[*part.whole];
    row.shape =
        is_whole ? whole_shapes_[*part.whole]->of(*records[*part.whole]) : cut_shapes_->of(shape);
  }
  key_.clear().natural(records[source]->row);
  if (records[target] != nullptr) key_.natural(records[target]->row);
  output_.add_pair(key_, row);
}

std::uint64_t Parts::finish() {
  job_.count("parts", count_);
  tally_.finish({source});
  output_.finish();
  return job_.comm().sum(count_);
}

}  // namespace geoshard::overlay
