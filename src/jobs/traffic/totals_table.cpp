#include "jobs/traffic/totals_table.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <map>
#include <vector>

#include "core/numbers/number.hpp"
#include "core/text.hpp"
#include "jobs/traffic/result_rows.hpp"
#include "jobs/traffic/stores.hpp"
#include "stores/sql_store.hpp"

namespace geoshard::traffic {
namespace {

constexpr auto count_columns = std::span(total_columns).subspan<2>();

/// `pattern` for each count column, which it calls {0}.
std::string for_each_count(const char* pattern) {
  std::vector<std::string> parts;
  for (const std::string_view column : count_columns) {
    parts.push_back(fmt::format(fmt::runtime(pattern), column));
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

struct Dialect {
  std::string borough_type;
  std::string on_conflict;
  std::size_t rows_per_statement;
};

class TotalsTable : public stores::SqlStore {
 public:
  TotalsTable(std::unique_ptr<stores::SqlDatabase> database, Dialect dialect)
      : SqlStore(std::move(database), "taxi_traffic", "taxi_traffic_format"),
        dialect_(std::move(dialect)) {}

  void begin_period(std::string_view date) override {
    SqlStore::begin_period(date);
    wanted_.clear();
    waiting_.clear();
  }

  void write_row(std::string_view key, std::string_view before, std::string_view after) override {
    if (after.empty()) {
      if (before.empty()) return;
      database().run("DELETE FROM taxi_traffic WHERE date = ? AND borough = ?",
                     std::array<Value, 2>{period(), key});
      return;
    }
    const std::string& borough = wanted_.emplace(key, after).first->first;
    if (after == before) return;
    const Counts counts = parse_sums(after);
    waiting_.insert(waiting_.end(), {period(), borough, counts.arrivals, counts.departures,
                                     counts.arriving_passengers, counts.departing_passengers});
    if (waiting_.size() == dialect_.rows_per_statement * total_columns.size()) write_waiting();
  }

  /// A table that was made by hand may take two names for one, or change a value in silence.
  void end_period() override {
    write_waiting();
    const auto refuse = [this](std::string_view borough) {
      throw Error(
          fmt::format("{}: taxi_traffic does not keep the row of {} on {} as it was written",
                      name(), excerpt(borough), period()),
          "nothing was changed; borough must tell all names apart, as VARCHAR with COLLATE "
          "utf8mb4_bin does, and the counts must be integers");
    };
    read_rows(period(), [&](std::string_view, std::string_view borough, std::string_view sums) {
      const auto row = wanted_.extract(std::string(borough));
      if (!row || row.mapped() != sums) refuse(borough);
    });
    if (!wanted_.empty()) refuse(wanted_.begin()->first);
  }

 protected:
  void prepare_table() override {
    database().ensure_table(
        table(),
        fmt::format("date DATE NOT NULL, borough {} NOT NULL, {}, PRIMARY KEY (date, borough)",
                    dialect_.borough_type, for_each_count("{0} BIGINT NOT NULL")));
    read_rows("1970-01-01", [](auto...) {});
  }

  void read_rows(const std::string& date, RowVisitor visit) override {
    database().query(
        fmt::format("SELECT borough, {} FROM taxi_traffic WHERE date = ?", for_each_count("{0}")),
        std::array<Value, 1>{date}, [&](std::span<const Value> row) {
          std::array<std::string, count_columns.size()> counts;
          std::ranges::transform(row.subspan(1), counts.begin(), text_of);
          visit(date, text_of(row[0]), fmt::format("{}", fmt::join(counts, ",")));
        });
  }

 private:
  void write_waiting() {
    if (waiting_.empty()) return;
    const std::vector<std::string_view> rows(waiting_.size() / total_columns.size(),
                                             "(?,?,?,?,?,?)");
    database().run(
        fmt::format("INSERT INTO taxi_traffic ({}) VALUES {} {}", fmt::join(total_columns, ", "),
                    fmt::join(rows, ","), dialect_.on_conflict),
        waiting_);
    waiting_.clear();
  }

  Dialect dialect_;
  std::map<std::string, std::string> wanted_;  // The day's sums by borough.
  std::vector<Value> waiting_;
};

class MysqlTotalsTable : public TotalsTable {
 public:
  MysqlTotalsTable(std::unique_ptr<stores::SqlDatabase> database, std::size_t longest_name)
      : TotalsTable(std::move(database),
                    {fmt::format("VARCHAR({}) COLLATE utf8mb4_bin",
                                 std::max<std::size_t>(longest_name, 31)),
                     "ON DUPLICATE KEY UPDATE " + for_each_count("{0} = VALUES({0})"), 1000}),
        longest_name_(longest_name) {}

  /// A table with 32-bit counts keeps its types, which readers may rely on, while they suffice.
  void update(FunctionRef<void()> change) override {
    try {
      TotalsTable::update(change);
    } catch (const mysql::ServerError& error) {
      if (error.kind != mysql::ServerError::Kind::number_too_great) throw;
      widen(error);
      TotalsTable::update(change);
    }
  }

 private:
  void prepare_table() override {
    TotalsTable::prepare_table();
    bool has_key = false;
    database().query(
        "SELECT GROUP_CONCAT(LOWER(column_name) ORDER BY LOWER(column_name)) FROM "
        "information_schema.statistics WHERE table_schema = DATABASE() AND "
        "table_name = 'taxi_traffic' AND non_unique = 0 GROUP BY index_name",
        {}, [&](std::span<const Value> row) { has_key |= text_of(row[0]) == "borough,date"; });
    if (!has_key) {
      throw Error(name() + ": taxi_traffic has no unique key of date and borough",
                  "run ALTER TABLE taxi_traffic ADD UNIQUE (date, borough)");
    }
    database().query(
        "SELECT 1 FROM information_schema.columns WHERE table_schema = DATABASE() AND table_name = "
        "'taxi_traffic' AND column_name = 'borough' AND data_type LIKE '%char' AND "
        "character_maximum_length < " +
            std::to_string(longest_name_),
        {}, [&](std::span<const Value>) {
          throw Error(name() + ": a zone's name is too long for the column borough of taxi_traffic",
                      fmt::format("widen it to {} characters", longest_name_));
        });
  }

  void widen(const Error& overflow) {
    const std::string statement =
        "ALTER TABLE taxi_traffic " + for_each_count("MODIFY {0} BIGINT NOT NULL");
    try {
      database().transact([&] { database().run(statement, {}); });
    } catch (const mysql::ServerError&) {
      throw Error(overflow.what(), "widen the counts with " + statement);
    }
  }

  std::size_t longest_name_;  // In characters.
};

}  // namespace

std::string sums_text(const Counts& counts) {
  return fmt::format("{},{},{},{}", counts.arrivals, counts.departures, counts.arriving_passengers,
                     counts.departing_passengers);
}

Counts parse_sums(std::string_view sums) {
  std::vector<std::int64_t> counts;
  for (const std::string& field : split(sums, ',')) {
    if (const auto count = parse_integer(field)) counts.push_back(*count);
  }
  if (counts.size() != count_columns.size()) {
    throw Error(fmt::format("taxi_traffic has a row whose counts, {}, are not four whole numbers",
                            excerpt(sums)),
                "correct the row, or give --replace");
  }
  return {counts[0], counts[1], counts[2], counts[3]};
}

std::string add_sums(std::string_view some, std::string_view others) {
  Counts counts = parse_sums(some);
  counts.add(parse_sums(others));
  return sums_text(counts);
}

std::string settings_of(const TrafficOptions& options) {
  const std::string& zone = options.events.timezone;
  return fmt::format("--timezone {}{}", zone.empty() ? "UTC" : zone,
                     options.legacy_directions ? " --legacy-directions" : "");
}

std::unique_ptr<stores::Store> open_totals_table(const TrafficOptions& options,
                                                 const RetryPolicy& retry,
                                                 std::span<const std::string> group_names) {
  if (!mysql::is_address(options.totals)) {
    return std::make_unique<TotalsTable>(
        stores::open_sqlite(options.totals, retry),
        Dialect{"VARCHAR(31)",
                "ON CONFLICT (date, borough) DO UPDATE SET " + for_each_count("{0} = excluded.{0}"),
                1});
  }
  std::size_t longest_name = 0;
  for (const std::string& name : group_names) {
    const auto starts_character = [](unsigned char byte) { return (byte & 0xc0) != 0x80; };
    longest_name =
        std::max<std::size_t>(longest_name, std::ranges::count_if(name, starts_character));
  }
  auto table = std::make_unique<MysqlTotalsTable>(
      stores::open_mysql(mysql_address(options.totals, options.servers), retry), longest_name);
  table->update([] {});
  return table;
}

}  // namespace geoshard::traffic
