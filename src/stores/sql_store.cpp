#include "stores/sql_store.hpp"

#include <fmt/format.h>

#include <array>

#include "core/numbers/number.hpp"

namespace geoshard::stores {
namespace {

// Format 1 had the table alone, whose rows now belong to the unknown input.
constexpr std::int64_t format_version = 2;

}  // namespace

void SqlStore::update(FunctionRef<void()> change) {
  database_->transact([&] {
    if (!is_prepared_) prepare();
    database_->lock(format_table_);
    change();
  });
  is_prepared_ = true;
}

void SqlStore::prepare() {
  prepare_table();
  database_->ensure_table(format_table_, "version INTEGER NOT NULL PRIMARY KEY");
  std::string found;
  database_->query("SELECT max(version) FROM " + format_table_, {},
                   [&](std::span<const Value> row) { found = text_of(row[0]); });
  if (parse_integer(found) > format_version) {
    throw Error(fmt::format("{} is a store of format {}, and this geoshard knows format {}", name(),
                            found, format_version),
                "use the geoshard that wrote it, or name a new store");
  }
  database_->ensure_table(table_ + "_inputs", "id BIGINT PRIMARY KEY, record LONGBLOB NOT NULL");
  database_->ensure_table(table_ + "_shares",
                          "period VARCHAR(100) NOT NULL, page BIGINT NOT NULL, "
                          "shares LONGBLOB NOT NULL, PRIMARY KEY (period, page)");
  if (parse_integer(found) == format_version) return;
  const char* const statement =
      found.empty() ? "REPLACE INTO {} VALUES ({})" : "UPDATE {} SET version = {}";
  database_->run(fmt::format(fmt::runtime(statement), format_table_, format_version), {});
}

std::map<InputId, std::string> SqlStore::read_inputs() {
  std::map<InputId, std::string> records;
  database_->query(fmt::format("SELECT id, record FROM {}_inputs", table_), {},
                   [&](std::span<const Value> row) {
                     records[parse_integer(text_of(row[0])).value_or(0)] = text_of(row[1]);
                   });
  return records;
}

void SqlStore::write_input(InputId id, std::string_view record) {
  if (record.empty()) {
    database_->run(fmt::format("DELETE FROM {}_inputs WHERE id = ?", table_),
                   std::array<Value, 1>{id});
  } else {
    database_->run(fmt::format("REPLACE INTO {}_inputs (id, record) VALUES (?,?)", table_),
                   std::array<Value, 2>{id, record});
  }
}

Periods SqlStore::read(const Periods& periods, RowVisitor rows, PageVisitor pages) {
  for (const std::string& period : periods) {
    read_rows(period, rows);
    database_->query(fmt::format("SELECT shares FROM {}_shares WHERE period = ?", table_),
                     std::array<Value, 1>{period},
                     [&](std::span<const Value> row) { pages(period, text_of(row[0])); });
  }
  return {};
}

void SqlStore::begin_period(std::string_view period) {
  period_ = period;
  pages_ = 0;
  database_->run(fmt::format("DELETE FROM {}_shares WHERE period = ?", table_),
                 std::array<Value, 1>{period});
}

void SqlStore::write_page(std::string_view page) {
  database_->run(fmt::format("INSERT INTO {}_shares (period, page, shares) VALUES (?,?,?)", table_),
                 std::array<Value, 3>{period_, pages_++, page});
}

}  // namespace geoshard::stores
