// Cassandra has no transactions, so a load only adds to TABLE_inputs, under its own time stamp, and
// counts once its last step has written one row there. That table has these parts:
//
//   log            per load, the periods and inputs that it wrote; page -1 says that it is done
//   shares:PERIOD  the pages of the latest load that is done
//   before:PERIOD  while a load is unfinished, the rows that it began with

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <chrono>
#include <map>
#include <nlohmann/json.hpp>
#include <optional>

#include "core/text.hpp"
#include "core/time/time.hpp"
#include "jobs/hexbin/store.hpp"
#include "stores/cassandra/cqlsh.hpp"
#include "stores/fields.hpp"

namespace geoshard::hexbin {
namespace {

using cassandra::Cqlsh;

using stores::Fields;
using stores::InputId;
using stores::put_field;
using Json = nlohmann::json;

constexpr int format_version = 2;
constexpr std::int64_t done_page = -1;

/// The key of a row that a period holds while it is being loaded. It sorts after every hexagon.
constexpr std::string_view unfinished_key = "unfinished";

// cqlsh prints text with escapes of its own, which hexadecimal digits never need.

std::string to_hex(std::string_view bytes) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string hex = "0x";
  for (const unsigned char byte : bytes) (hex += digits[byte >> 4]) += digits[byte & 15];
  return hex;
}

std::string from_hex(const std::string& hex) {
  std::string bytes;
  for (std::size_t i = 2; i + 2 <= hex.size(); i += 2) {
    unsigned char byte = 0;
    std::from_chars(&hex[i], &hex[i + 2], byte, 16);
    bytes += static_cast<char>(byte);
  }
  return bytes;
}

std::string part_name(std::string_view kind, std::string_view period) {
  return fmt::format("{}:{}", kind, to_hex(period));
}

/// What the loads that are done have left, and where others have begun.
struct State {
  using LoadByPeriod = std::map<std::string, std::int64_t, std::less<>>;

  std::map<InputId, std::string> inputs;
  LoadByPeriod done;
  LoadByPeriod begun;

  static std::int64_t load_of(const LoadByPeriod& loads, std::string_view period) {
    const auto found = loads.find(period);
    return found == loads.end() ? 0 : found->second;
  }
};

/// Loads new rows over the old ones, and only then deletes what is older than the load. So a period
/// is never empty for readers, and a failed load loses nothing.
class CassandraStore : public stores::Store {
 public:
  explicit CassandraStore(const HexbinOptions& options)
      : cqlsh_(options.output, options.run.scratch),
        inputs_table_(cqlsh_.table() + "_inputs"),
        rows_(cqlsh_, "rows.csv"),
        pages_(cqlsh_, "pages.csv") {
    cqlsh_.run(fmt::format(
                   "CREATE TABLE IF NOT EXISTS {} (period text, geohex text, count bigint, "
                   "PRIMARY KEY (period, geohex)) WITH comment = 'geoshard hexbin';\n"
                   "CREATE TABLE IF NOT EXISTS {} (part text, load bigint, page bigint, data blob, "
                   "PRIMARY KEY (part, load, page)) WITH comment = 'geoshard hexbin';\n",
                   cqlsh_.table(), inputs_table_),
               "check that the server is up and that the keyspace exists");
  }

  std::string name() const override { return cqlsh_.url(); }

  void update(FunctionRef<void()> change) override {
    load_us_ = std::chrono::duration_cast<std::chrono::microseconds>(
                   std::chrono::system_clock::now().time_since_epoch())
                   .count();
    state_ = read_state({});
    put_field(log_, format_version);
    change();
    if (!written_.empty()) commit();
  }

  std::map<InputId, std::string> read_inputs() override { return state_.inputs; }
  InputId least_new_id() const override { return load_us_; }

  void write_input(InputId id, std::string_view record) override {
    put_field(log_, id);
    put_field(log_, record);
  }

  stores::Periods read(const stores::Periods& periods, RowVisitor rows,
                       PageVisitor pages) override {
    if (periods.empty()) return {};
    state_.begun = read_state(periods).begun;
    stores::Periods unfinished;
    std::string script;
    for (const std::string& period : periods) {
      const std::int64_t done = State::load_of(state_.done, period);
      const std::int64_t begun = State::load_of(state_.begun, period);
      if (begun != 0) unfinished.insert(period);
      if (std::max(done, begun) >= load_us_) note_future(period, std::max(done, begun));
      if (done != 0) script += select_pages(part_name("shares", period), done);
      script +=
          begun > done ? select_pages(part_name("before", period), begun) : select_rows(period, "");
    }
    select(script, [&](const Json& row) {
      row.contains("part") ? take_page(row, rows, pages) : take_row(row, rows);
    });
    return unfinished;
  }

  void begin_period(std::string_view period) override {
    period_ = *written_.emplace(period).first;
    period_field_ = Cqlsh::Rows::quoted(period);
    put_field(log_, stores::unknown_input);
    put_field(log_, period);
    if (const auto future = future_.find(period); future != future_.end()) {
      throw Error(fmt::format("{} holds the period {} with a time stamp of {}, in the future",
                              name(), excerpt(period), format_time(future->second)),
                  "Cassandra would ignore the new rows; check the clocks of the loading hosts");
    }
  }

  void write_row(std::string_view key, std::string_view before, std::string_view after) override {
    if (!after.empty()) {
      rows_.add(fmt::format("{},{},{}", period_field_, Cqlsh::Rows::quoted(key), after));
    }
    if (before.empty()) return;
    put_field(before_, key);
    put_field(before_, before);
    if (before_.size() > stores::page_bytes) end_before_page();
  }

  void write_page(std::string_view page) override { add_page(part_name("shares", period_), page); }
  void end_period() override { end_before_page(); }

 private:
  void select(const std::string& script, FunctionRef<void(const Json&)> visit) const {
    cqlsh_.select(script, [&](std::string_view line) {
      const Json row = Json::parse(line, nullptr, false);
      if (!row.is_object() || std::ranges::any_of(row, &Json::is_null)) {
        throw Error(fmt::format("{} has a row that is not hexbin's: {}", name(), excerpt(line)));
      }
      visit(row);
    });
  }

  std::string select_rows(const std::string& period, std::string_view condition) const {
    return fmt::format(
        "SELECT JSON textAsBlob(period) AS period, geohex, count, writetime(count) AS written "
        "FROM {} WHERE period = {} {};\n",
        cqlsh_.table(), Cqlsh::literal(period), condition);
  }

  std::string select_pages(const std::string& part, std::optional<std::int64_t> load) const {
    return fmt::format("SELECT JSON * FROM {} WHERE part = '{}'{};\n", inputs_table_, part,
                       load ? fmt::format(" AND load = {}", *load) : "");
  }

  State read_state(const stores::Periods& periods) const {
    std::string script = select_pages("log", std::nullopt);
    for (const std::string& period : periods) {
      script += select_rows(period, fmt::format("AND geohex = '{}'", unfinished_key));
    }
    State state;
    std::map<std::int64_t, std::string> logs;
    select(script, [&](const Json& row) {
      if (!row.contains("part")) {
        state.begun[from_hex(row.at("period"))] = row.at("written").get<std::int64_t>() - 1;
      } else if (row.at("page") == done_page || logs.contains(row.at("load"))) {
        logs[row.at("load")] += from_hex(row.at("data"));
      }
    });
    for (const auto& [load, log] : logs) replay(load, log, state);
    return state;
  }

  /// After its version a log has pairs: an input and its record, or no input and a period.
  void replay(std::int64_t load, std::string_view log, State& state) const {
    Fields in(log);
    if (const int version = in.number<int>(); version != format_version) {
      throw Error(fmt::format("{} is a store of format {}, and this geoshard knows format {}",
                              name(), version, format_version),
                  "use the geoshard that wrote it, or name a new table");
    }
    while (!in.done()) {
      const auto id = in.number<InputId>();
      const std::string text(in.text());
      if (id == stores::unknown_input) {
        state.done[text] = load;
      } else if (text.empty()) {
        state.inputs.erase(id);
      } else {
        state.inputs[id] = text;
      }
    }
  }

  void take_row(const Json& row, RowVisitor visit) {
    const std::string period = from_hex(row.at("period"));
    const std::string key = row.at("geohex");
    if (row.at("written") >= load_us_) note_future(period, row.at("written"));
    if (key != unfinished_key) visit(period, key, row.at("count").dump());
  }

  static void take_page(const Json& row, RowVisitor rows, PageVisitor pages) {
    const std::string part = row.at("part");
    const std::string period = from_hex(part.substr(part.find(':') + 1));
    const std::string page = from_hex(row.at("data"));
    if (part.starts_with("shares")) {
      pages(period, page);
      return;
    }
    for (Fields in(page); !in.done();) {
      const std::string_view key = in.text();
      rows(period, key, in.text());
    }
  }

  void note_future(const std::string& period, std::int64_t time_us) { future_[period] = time_us; }

  void add_page(const std::string& part, std::string_view page) {
    pages_.add(fmt::format("{},{},{},{}", part, load_us_, page_count_++, to_hex(page)));
  }

  void end_before_page() {
    if (!before_.empty()) add_page(part_name("before", period_), before_);
    before_.clear();
  }

  void commit() {
    for (std::size_t at = 0; at < log_.size(); at += stores::page_bytes) {
      add_page("log", std::string_view(log_).substr(at, stores::page_bytes));
    }
    // Cassandra refuses a batch of several large rows.
    cqlsh_.copy(pages_, inputs_table_ + " (part, load, page, data)",
                "AND MINBATCHSIZE = 1 AND MAXBATCHSIZE = 1 AND CHUNKSIZE = 100");
    check_that_no_other_run_has_come();
    // The mark is a microsecond younger than the load, and so outlasts the old rows.
    cqlsh_.run(
        per_period("INSERT INTO {table} (period, geohex, count) VALUES ({period}, '{mark}', 0) "
                   "USING TIMESTAMP {marked};\n"));
    for (const std::string& period : written_) state_.begun[period] = load_us_;
    cqlsh_.copy(rows_, cqlsh_.table() + " (period, geohex, count)");
    cqlsh_.run(per_period("DELETE FROM {table} USING TIMESTAMP {load} WHERE period = {period};\n"));
    check_that_no_other_run_has_come();
    cqlsh_.run(fmt::format("INSERT INTO {} (part, load, page, data) VALUES ('log', {}, {}, 0x);\n",
                           inputs_table_, load_us_, done_page));
    cqlsh_.run(
        per_period("DELETE FROM {table} USING TIMESTAMP {marked} WHERE period = {period} AND "
                   "geohex = '{mark}';\n"
                   "DELETE FROM {inputs} WHERE part = 'before:{hex}' AND load <= {load};\n"
                   "DELETE FROM {inputs} WHERE part = 'shares:{hex}' AND load < {load};\n"));
  }

  void check_that_no_other_run_has_come() const {
    const State now = read_state(written_);
    for (const std::string& period : written_) {
      if (State::load_of(now.done, period) == State::load_of(state_.done, period) &&
          State::load_of(now.begun, period) == State::load_of(state_.begun, period)) {
        continue;
      }
      throw Error(fmt::format("{}: another run is loading the period {}", name(), excerpt(period)),
                  "run the same command again when that has finished");
    }
  }

  std::string per_period(std::string_view statements) const {
    std::string script;
    for (const std::string& period : written_) {
      script +=
          fmt::format(fmt::runtime(statements), fmt::arg("table", cqlsh_.table()),
                      fmt::arg("inputs", inputs_table_), fmt::arg("period", Cqlsh::literal(period)),
                      fmt::arg("hex", to_hex(period)), fmt::arg("mark", unfinished_key),
                      fmt::arg("load", load_us_), fmt::arg("marked", load_us_ + 1));
    }
    return script;
  }

  Cqlsh cqlsh_;
  std::string inputs_table_;
  Cqlsh::Rows rows_;
  Cqlsh::Rows pages_;
  std::int64_t load_us_ = 0;
  State state_;
  State::LoadByPeriod future_;  // Time stamps that are ahead of this host's clock.
  stores::Periods written_;
  std::string period_;
  std::string period_field_;
  std::string before_;
  std::string log_;
  std::int64_t page_count_ = 0;
};

}  // namespace

bool names_cassandra(const std::string& output) { return output.starts_with(cassandra::scheme); }

std::unique_ptr<stores::Store> open_cassandra_store(const HexbinOptions& options) {
  return std::make_unique<CassandraStore>(options);
}

}  // namespace geoshard::hexbin
