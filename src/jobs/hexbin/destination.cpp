#include "jobs/hexbin/destination.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <deque>
#include <vector>

#include "core/numbers/number.hpp"
#include "core/sort_key.hpp"
#include "core/text.hpp"
#include "geometry/globe/crs.hpp"
#include "io/formats/registry.hpp"
#include "io/formats/sqlite/sqlite.hpp"
#include "io/write/ordered_output.hpp"
#include "io/write/result_table.hpp"
#include "jobs/hexbin/outline.hpp"
#include "jobs/hexbin/store.hpp"
#include "jobs/hexbin/stored_sums.hpp"

namespace geoshard::hexbin {
namespace {

const std::string role = "hexagons";

bool has_periods(const HexbinOptions& options) {
  return !options.period.empty() || !options.period_label.empty();
}

std::vector<int> rising_levels(const HexbinOptions& options) {
  std::vector<int> levels = options.levels;
  std::ranges::sort(levels);
  return levels;
}

std::string layer_of_level(int level) { return fmt::format("{}_{}", role, level); }

bool has_layer_per_level(const HexbinOptions& options) {
  return options.levels.size() > 1 && !names_store(options.output) &&
         options.run.format != "geohex-tsv" && holds_layers(options.output, options.run.format);
}

/// Each level counts every position, so whoever draws or sums the result must choose one.
void tell_of_levels(Job& job, const HexbinOptions& options) {
  const std::vector<int> levels = rising_levels(options);
  if (has_layer_per_level(options)) {
    std::vector<std::string> layers(levels.size());
    std::ranges::transform(levels, layers.begin(), layer_of_level);
    job.fact("layers", fmt::format("{}", fmt::join(layers, ", ")));
  } else if (levels.size() > 1) {
    job.fact("levels",
             fmt::format("{} are in one table, and each counts every position: select one "
                         "to draw or sum, or give --levels {}",
                         fmt::join(levels, ", "), levels.back()));
  }
}

TableLayout layout_for(const HexbinOptions& options, const Groups& groups) {
  using Type = Column::Type;
  std::vector<Column> figures;
  if (!options.value.empty()) {
    figures.push_back({"value_count", Type::integer});
    for (const char* name : {"sum", "min", "max", "mean"}) figures.push_back({name, Type::real});
  }
  for (const Column& column : groups.distinct_columns()) figures.push_back(column);
  if (options.density) {
    for (const char* name : {"area_km2", "per_km2"}) figures.push_back({name, Type::real});
  }
  figures.push_back({"geometry", Type::geometry});

  TableLayout layout{
      role, {{"level", Type::integer}, {"cell", Type::label}, {"count", Type::integer}}, wgs84};
  if (has_periods(options))
    layout.columns.push_back({"period", Periods(options).recur() ? Type::integer : Type::text});
  groups.by().add_to(layout.columns, figures);
  layout.columns.insert(layout.columns.end(), figures.begin(), figures.end());
  return layout;
}

class TableDestination : public Destination {
 public:
  TableDestination(Job& job, const HexbinOptions& options, const Grid& grid, const Groups& groups,
                   Audience audience)
      : options_(options), grid_(grid), periods_(options), is_for_map_(audience == Audience::map) {
    TableLayout layout = layout_for(options, groups);
    if (is_for_map_ || !has_layer_per_level(options)) {
      table_of_level_.fill(&tables_.emplace_back(job, options.output, layout, audience));
      return;
    }
    layout.layer_of = role;
    for (const int level : rising_levels(options)) {
      layout.role = layer_of_level(level);
      table_of_level_[level] = &tables_.emplace_back(job, options.output, layout, audience);
    }
  }

  void add(const BinOfInput& key, const Total& total, const Extras& extras) override {
    const auto count = static_cast<std::int64_t>(total.positions.value);
    const int level = grid_.level_of(key.bin.cell);
    ResultTable& table = *table_of_level_[level];
    code_.clear();
    grid_.append_code(code_, key.bin.cell);
    row_.assign({std::int64_t{level}, code_, count});
    if (has_periods(options_)) row_.push_back(periods_.value(key.bin.period));
    row_.insert(row_.end(), extras.by.begin(), extras.by.end());
    if (!options_.value.empty()) {
      row_.emplace_back(static_cast<std::int64_t>(total.values ? total.values->count.value : 0));
      if (const auto& values = total.values) {
        row_.insert(row_.end(), {checked_sum(values->sum.value()), values->min.value,
                                 values->max.value, values->mean()});
      } else {
        row_.resize(row_.size() + 4);
      }
    }
    row_.insert(row_.end(), extras.distinct_counts.begin(), extras.distinct_counts.end());
    if (options_.density) {
      const double area_km2 = grid_.area_km2(key.bin.cell);
      row_.insert(row_.end(), {area_km2, static_cast<double>(count) / area_km2});
    }
    row_.emplace_back();
    if (table.holds_geometry()) {
      is_for_map_ ? grid_.find_corners(key.bin.cell, corners_, precision_on_map)
                  : grid_.find_corners(key.bin.cell, corners_);
      row_.back() = outline(corners_, builder_);
    }
    key_.clear().natural(key.bin.cell).integer(key.bin.period);
    table.add(extras.order.empty() ? key_ : key_.text(extras.order), row_);
  }

  void finish() override {
    for (ResultTable& table : tables_) table.finish();
  }

 private:
  const HexbinOptions& options_;
  const Grid& grid_;
  Periods periods_;
  bool is_for_map_;
  std::deque<ResultTable> tables_;
  std::array<ResultTable*, finest_level + 1> table_of_level_{};
  SortKey key_;
  std::string code_;
  std::vector<Value> row_;
  std::vector<Point> corners_;
  GeometryBuilder builder_;
};

/// `--format geohex-tsv`: level, code and count, with no header.
class PlainDestination : public Destination {
 public:
  PlainDestination(Job& job, const HexbinOptions& options, const Grid& grid)
      : grid_(grid), output_(job, role, options.output, TextFrame()) {}

  void add(const BinOfInput& key, const Total& total, const Extras& /*extras*/) override {
    const auto count = static_cast<std::int64_t>(total.positions.value);
    line_.clear();
    append_integer(line_, grid_.level_of(key.bin.cell));
    grid_.append_code(line_ += '\t', key.bin.cell);
    append_integer(line_ += '\t', count);
    output_.add(key_.clear().natural(key.bin.cell), line_ += '\n');
  }

  void finish() override { output_.finish(); }

 private:
  const Grid& grid_;
  OrderedOutput output_;
  SortKey key_;
  std::string line_;
};

std::unique_ptr<stores::Store> open_store(Job& job, const HexbinOptions& options,
                                          const Grid& grid) {
  if (!job.comm().is_root()) return nullptr;
  return names_cassandra(options.output) ? open_cassandra_store(options)
                                         : open_sqlite_store(job, options, grid);
}

/// Sums that differ in these mean different things.
std::string settings_of(const HexbinOptions& options) {
  std::string flags = fmt::format("--levels {}", fmt::join(rising_levels(options), ","));
  if (!options.value.empty()) flags += " --value " + lower_case(options.value);
  const std::string& zone = options.positions.timezone;
  if (!options.period.empty()) flags += " --timezone " + (zone.empty() ? "UTC" : zone);
  return flags;
}

class StoreDestination : public Destination {
 public:
  StoreDestination(Job& job, const HexbinOptions& options, Input& positions, const Grid& grid)
      : job_(job),
        options_(options),
        grid_(grid),
        periods_(options),
        store_(open_store(job, options, grid)),
        load_(job, positions, {add_sums, options.replace, options.add, true},
              options.period + ':' + options.period_label, settings_of(options)) {}

  stores::Load* load() override { return &load_; }

  void add(const BinOfInput& key, const Total& total, const Extras& /*extras*/) override {
    const auto count = static_cast<std::int64_t>(total.positions.value);
    const int level = grid_.level_of(key.bin.cell);
    key_ = {static_cast<char>('0' + (level / 10)), static_cast<char>('0' + (level % 10)), ':'};
    grid_.append_code(key_, key.bin.cell);
    StoredSums sums{options_.density, count};
    if (!options_.value.empty()) sums.values = total.values.value_or(Statistics());
    load_.add(periods_.name(key.bin.period), key_, key.input, sums.text());
  }

  void finish() override {
    job_.phase("store");
    job_.add_output({role, options_.output, load_.finish(store_.get())});
  }

 private:
  Job& job_;
  const HexbinOptions& options_;
  const Grid& grid_;
  Periods periods_;
  std::unique_ptr<stores::Store> store_;
  stores::Load load_;
  std::string key_;
};

/// Whatever the destination, the map gets one table of all levels.
class MappedDestination : public Destination {
 public:
  MappedDestination(Job& job, const HexbinOptions& options, const Grid& grid, const Groups& groups,
                    std::unique_ptr<Destination> destination)
      : destination_(std::move(destination)), map_(job, options, grid, groups, Audience::map) {}

  stores::Load* load() override { return destination_->load(); }

  void add(const BinOfInput& key, const Total& total, const Extras& extras) override {
    destination_->add(key, total, extras);
    if (load() == nullptr) return map_.add(key, total, extras);
    // For a store a bin comes in a part for each input, one after the other.
    if (bin_ != key.bin) end_bin();
    bin_ = key.bin;
    merge_into(total_, total);
  }

  void finish() override {
    end_bin();
    map_.finish();
    destination_->finish();
  }

 private:
  void end_bin() {
    if (bin_) map_.add({*bin_}, std::exchange(total_, {}), {});
  }

  std::unique_ptr<Destination> destination_;
  TableDestination map_;
  std::optional<Bin> bin_;
  Total total_;
};

}  // namespace

bool names_store(const std::string& output) {
  return names_cassandra(output) || sqlite::is_database_name(output);
}

std::unique_ptr<Destination> open_destination(Job& job, const HexbinOptions& options,
                                              Input& positions, const Grid& grid,
                                              const Groups& groups) {
  tell_of_levels(job, options);
  std::unique_ptr<Destination> destination;
  if (names_store(options.output)) {
    destination = std::make_unique<StoreDestination>(job, options, positions, grid);
  } else if (options.run.format == "geohex-tsv") {
    destination = std::make_unique<PlainDestination>(job, options, grid);
  } else {
    destination = std::make_unique<TableDestination>(job, options, grid, groups, Audience::file);
  }
  if (!is_sampled(job)) return destination;
  return std::make_unique<MappedDestination>(job, options, grid, groups, std::move(destination));
}

}  // namespace geoshard::hexbin
