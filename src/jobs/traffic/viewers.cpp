#include "jobs/traffic/viewers.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <set>
#include <thread>
#include <utility>

#include "core/system/clock.hpp"
#include "core/system/interrupt.hpp"
#include "core/system/terminal.hpp"
#include "io/formats/input_format.hpp"
#include "io/formats/sqlite/sqlite.hpp"
#include "io/read/columns/columns.hpp"
#include "jobs/traffic/check_options.hpp"
#include "jobs/traffic/durable_file.hpp"
#include "jobs/traffic/result_rows.hpp"
#include "jobs/traffic/settings.hpp"
#include "jobs/traffic/stores.hpp"
#include "stores/kafka/kafka.hpp"

namespace geoshard::traffic {
namespace {

using Row = std::array<std::string, 6>;
using RowVisitor = FunctionRef<void(const Row&)>;

void print(std::string_view text) { DurableFile("-", 0).write(printable(text, "\n")); }

void warn(const std::string& text) { tell("warning: " + text + "\n"); }

/// Waits, and returns whether to go on.
bool pause(double duration_s) {
  const double until_s = wall_clock_s() + duration_s;
  while (wall_clock_s() < until_s && !GracefulStop::requested()) {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  return !GracefulStop::requested();
}

class FileRows : public RowSink {
 public:
  FileRows(const std::string& path, RowVisitor visit) : path_(path), visit_(visit) {}

  void read(std::span<const std::string_view> names, const char* purpose) {
    const ByteSource source(path_);
    const auto file = open_table_file({.source = source, .ending = ending_of(source)});
    std::vector<ColumnRequest> columns;
    for (const auto name : names) columns.push_back({column_named(file->schema(), name, purpose)});
    ReadExtent extent;
    file->read({}, columns, *this, extent);
  }

  void take(RowBatch& batch) override {
    Row row;
    for (std::size_t i = 0; i < batch.size(); ++i) {
      std::ranges::transform(batch.columns, row.begin(),
                             [&](const ColumnValues& column) { return column.text[i]; });
      visit_(row);
    }
  }

  void malformed(std::uint64_t line, std::string_view /*whole*/, const std::string& cause,
                 const std::string& /*hint*/) override {
    throw Error(fmt::format("{}:{}: {}", path_, line + 1, cause));
  }

  void reached(std::uint64_t /*byte*/) override {}

 private:
  const std::string& path_;
  RowVisitor visit_;
};

/// Visits at least the latest totals, in any order.
void read_totals(const ViewOptions& options, RowVisitor visit) {
  const std::string query =
      fmt::format("SELECT {} FROM taxi_traffic ORDER BY date DESC, borough LIMIT {}",
                  fmt::join(total_columns, ", "), options.rows);
  Row row;
  if (mysql::is_address(options.source)) {
    const auto connection = mysql::connect(mysql_address(options.source, options.servers));
    connection->query(query, {}, [&](std::span<const SqlValue> fields) {
      std::ranges::transform(fields, row.begin(), text_of);
      visit(row);
    });
  } else if (sqlite::is_database_name(options.source)) {
    sqlite::Database database(options.source, sqlite::Database::Access::recover);
    for (sqlite::Statement select(database, query); select.next_row(); visit(row)) {
      for (std::size_t i = 0; i < row.size(); ++i) row[i] = select.text(static_cast<int>(i));
    }
  } else {
    FileRows(options.source, visit).read(total_columns, "a table of totals");
  }
}

std::string latest_totals(const ViewOptions& options) {
  const auto comes_first = [](const Row& one, const Row& other) {
    return one[0] != other[0] ? one[0] > other[0] : one[1] < other[1];
  };
  std::set<Row, decltype(comes_first)> latest;
  read_totals(options, [&](const Row& row) {
    latest.insert(row);
    if (std::cmp_greater(latest.size(), options.rows)) latest.erase(std::prev(latest.end()));
  });

  std::vector<Row> rows{{"date", "borough", "arrivals", "departures", "pass. in", "pass. out"}};
  rows.insert(rows.end(), latest.begin(), latest.end());
  std::size_t name_width = 20;
  for (Row& row : rows) {
    for (std::string& field : row) field = printable(field);
    name_width = std::max(name_width, row[1].size());
  }
  std::string text;
  for (const Row& row : rows) {
    text += fmt::format("{:<10} | {:<{}} | {:<10} | {:<10} | {:<10} | {}\n", row[0], row[1],
                        name_width, row[2], row[3], row[4], row[5]);
  }
  return text;
}

void show_topic(const ViewOptions& options) {
  const ServerOptions& servers = options.servers;
  const auto consumer = kafka::open_consumer(
      kafka::parse_address(options.source),
      kafka::read_settings(servers.kafka_config, servers.kafka_options), 64 << 20);
  std::vector<kafka::Consumer::Range> unread = consumer->ranges();
  for (int i = 0; std::cmp_less(i, unread.size()); ++i) consumer->start(i, unread[i].first);

  Outage outage({.timeout_s = 30, .warn = warn});
  for (bool has_more = true; has_more && !GracefulStop::requested();) {
    std::string text;
    std::vector<int> unfinished;
    for (int i = 0; std::cmp_less(i, unread.size()); ++i) {
      consumer->poll(i, unread[i].first, [&](std::int64_t, Bytes message) { text += message; });
      if (unread[i].first < unread[i].end) unfinished.push_back(i);
    }
    print(text);
    has_more = options.follow || !unfinished.empty();
    if (!has_more || !text.empty()) continue;
    pause(0.05);
    if (options.follow) continue;
    std::string trouble = consumer->ask_for_ends(unfinished) ? "" : consumer->trouble();
    for (const int i : unfinished) {
      if (trouble.empty()) trouble = consumer->obstacle(i, unread[i].first);
    }
    trouble.empty() ? outage.end() : outage.note(trouble);
  }
}

}  // namespace

void show_totals(const ViewOptions& options) {
  const bool is_mysql = mysql::is_address(options.source);
  if (!is_mysql) require_no_address(options.source, "traffic totals", "a file or mysql://...");
  check_options(options.servers, false, is_mysql);
  const GracefulStop graceful_stop;
  print(latest_totals(options));

  Outage outage({.warn = warn});
  while (options.follow && pause(options.interval_s.value_or(60))) {
    try {
      print("\n" + latest_totals(options));
      outage.end();
    } catch (const mysql::ServerError& error) {
      if (!error.may_pass()) throw;
      outage.note(error.what());
    } catch (const sqlite::Locked& error) {
      outage.note(error.what());
    }
  }
}

void show_anomalies(const ViewOptions& options) {
  const bool is_topic = kafka::is_address(options.source);
  check_options(options.servers, is_topic, false);
  const GracefulStop graceful_stop;
  if (is_topic) {
    show_topic(options);
    return;
  }
  require_no_address(options.source, "traffic anomalies", "a file or kafka://HOST/TOPIC");
  std::uint64_t shown = 0;
  do {
    std::uint64_t seen = 0;
    const auto show_if_new = [&](const Row& row) {
      if (++seen > shown) print(anomaly_message(row));
    };
    FileRows(options.source, show_if_new).read(anomaly_columns, "a table of anomalies");
    shown = std::max(shown, seen);
  } while (options.follow && pause(1));
}

}  // namespace geoshard::traffic
