#include "pairs/opening.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/require.hpp"
#include "core/text.hpp"
#include "io/read/columns/column_types.hpp"
#include "io/read/columns/columns.hpp"
#include "io/read/kept_columns.hpp"
#include "io/read/row_filter.hpp"

namespace geoshard::pairs {
namespace {

/// Takes "source." or "target." off the name.
std::optional<Side> take_side(std::string& name) {
  for (const Side side : both_sides) {
    if (!name.starts_with(std::string(name_of(side)) + ".")) continue;
    name.erase(0, name.find('.') + 1);
    return side;
  }
  return std::nullopt;
}

bool keeps_all_of(const Request& request, Side side) {
  return std::ranges::any_of(request.keep, [&](std::string name) {
    const std::optional<Side> only = take_side(name);
    return name == "all" && (request.self_join() || (request.shown[side] && only != other(side)));
  });
}

/// Collective.
FeatureSource open_side(Job& job, const Request& request, Side side, const Input* sibling) {
  // A system given for both inputs is meant for the one that states none.
  const bool crs_is_fallback =
      !request.self_join() && request.input(source).crs == request.input(target).crs;
  InputOptions options = request.input(side);
  options.allow_ballpark = request.allows_ballpark();
  const InputNeeds needs{
      .every_column = keeps_all_of(request, side),
      .second_reading = side == source && options.paths == request.inputs[target].paths,
      .sibling = sibling,
      .any_ranks = !request.renumbers_sources};
  return FeatureSource(Input(job, std::move(options), name_of(side), needs), crs_is_fallback);
}

void refuse_conditions_for_other_side(const Request& request, const OpenSides& sides, Side side) {
  const Input& own = *sides.tables[side].input;
  const Input& partner = *sides.tables[other(side)].input;
  for (const std::string& text : request.input(side).where) {
    if (own.schema().columns.empty() || has_column_for(text, own.schema(), own.options()) ||
        !has_column_for(text, partner.schema(), partner.options())) {
      continue;
    }
    throw Error(fmt::format("{}: there is no column {} for --where", own.schema().path,
                            excerpt(Condition(text, partner.schema().columns).column)),
                fmt::format("only the {0} has it, so give --{0}-where {1}", name_of(other(side)),
                            excerpt(text)));
  }
}

/// For a column to keep that was not found on the sides that were asked.
void refuse_column_of_other_side(const Request& request, const OpenSides& sides,
                                 const std::string& name) {
  for (const Side side : both_sides) {
    if (!find_column(sides.tables[side].input->schema(), name, "--keep")) continue;
    throw UsageError(
        fmt::format("--keep: the {} has no column {}", name_of(other(side)), excerpt(name)),
        request.shown[side]
            ? fmt::format("only the {0} has it, so give --{0}-keep {1}", name_of(side),
                          excerpt(name))
            : fmt::format("only the {0} has it, and this output has no {0} rows; exchange the "
                          "inputs, or write pairs with --{0}-keep {1}",
                          name_of(side), excerpt(name)));
  }
}

void add_kept_columns(Job& job, const Request& request, std::string name, OpenSides& sides) {
  const std::optional<Side> only = take_side(name);
  if (only) {
    require(request.shown[*only],
            fmt::format("this output has no {} rows to keep {} of", name_of(*only), excerpt(name)));
  }
  std::vector<std::string> offers;
  bool found = name == "all";
  for (const Side side : both_sides) {
    if (!request.shown[side] || only == other(side)) continue;
    const FeatureSource& table = sides.tables[side];
    offers.push_back(fmt::format("the {} has {}", name_of(side),
                                 fmt::join(table.input->schema().columns, ", ")));
    std::vector<KeptColumn>& kept = sides.kept[side];
    for (KeptColumn& column :
         find_kept_columns(job, *table.input, name, table.layout.geometry, request.keeps_types)) {
      found = true;
      if (std::ranges::count(kept, column.name, &KeptColumn::name) == 0)
        kept.push_back(std::move(column));
    }
  }
  if (!found) refuse_column_of_other_side(request, sides, name);
  require(found, "--keep: there is no column " + excerpt(name),
          fmt::format("{}", fmt::join(offers, "; ")));
}

void add_times(const Request& request, Side side, OpenSides& sides) {
  if (request.compares_times() || (side == target && !request.pairing.period.empty()))
    sides.times[side].emplace_back();
  if (request.until(side).empty()) return;
  const std::string flag = fmt::format("--{}-until", name_of(side));
  const std::vector<std::string>& names =
      sides.times[side].emplace_back(split(request.until(side), ','));
  for (const std::string& name : names) sides.typed_column(side, name, flag);
}

}  // namespace

KeptColumn OpenSides::typed_column(Side side, const std::string& name, const std::string& flag,
                                   ValueType if_blank) const {
  const Input& input = *tables[side].input;
  require(find_column(input.schema(), name, flag).has_value(),
          fmt::format("{}: the {} has no column {}", flag, name_of(side), excerpt(name)),
          list_columns(input.schema()));
  return geoshard::typed_column(input, name, flag, if_blank);
}

std::size_t OpenSides::carry(Side side, const KeptColumn& column) {
  auto found = std::ranges::find_if(used[side], [&](const KeptColumn& other) {
    return other.selector == column.selector && other.type == column.type;
  });
  if (found == used[side].end()) found = used[side].insert(found, column);
  return time_cell(side) + times[side].size() + (found - used[side].begin());
}

OpenSides open_sides(Job& job, const Request& request) {
  const FeatureSource first = open_side(job, request, source, nullptr);
  OpenSides sides{
      {first, request.self_join() ? first : open_side(job, request, target, first.input.get())}};
  for (const Side side : both_sides) {
    require_typed_columns(
        {&sides.tables[side].input->schema(), &sides.tables[other(side)].input->schema()},
        request.input(side).types);
    refuse_conditions_for_other_side(request, sides, side);
    add_times(request, side, sides);
  }
  for (const std::string& name : request.keep) add_kept_columns(job, request, name, sides);
  return sides;
}

}  // namespace geoshard::pairs
