#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "cli/command.hpp"
#include "cli/commands/traffic_options.hpp"
#include "core/numbers/quantity.hpp"
#include "core/require.hpp"
#include "core/text.hpp"
#include "geoshard/traffic.hpp"
#include "io/bytes/properties.hpp"
#include "jobs/traffic/check_options.hpp"
#include "jobs/traffic/settings.hpp"
#include "jobs/traffic/stores.hpp"

namespace geoshard {
namespace {

constexpr std::string_view password_name = "destination.mysql.password";

std::int64_t read_hours(std::string_view text, double bare_unit_s) {
  const double hours = parse_duration_s(text, bare_unit_s) / 3600;
  require(hours == std::floor(hours) && std::abs(hours) <= 1e9,
          excerpt(text) + " is not a whole number of hours", "write it as 4h or 2d");
  return static_cast<std::int64_t>(hours);
}

/// A topic as the Flink job's parameters name it.
struct FlinkTopic {
  std::string side;
  std::string default_topic;
  std::string brokers;
  std::string topic;

  void declare(OptionList& list, const std::string& flag) {
    list.text(side + ".kafka.bootstrap-servers", brokers, "HOSTS", "The brokers of --" + flag)
        .excludes({flag});
    list.text(side + ".kafka.topic", topic, "NAME", "The topic of --" + flag)
        .shows_default(default_topic)
        .excludes({flag});
  }

  /// Empty if none was named.
  std::string address() const {
    require(!brokers.empty() || topic.empty(),
            fmt::format("--{0}.kafka.topic needs --{0}.kafka.bootstrap-servers", side));
    if (brokers.empty()) return {};
    return fmt::format("kafka://{}/{}", brokers, topic.empty() ? default_topic : topic);
  }
};

class TrafficCommand : public JobCommand {
 public:
  TrafficCommand()
      : JobCommand("traffic run", "Daily totals and anomalies per zone, from files or Kafka") {
    declare_inputs_and_outputs();
    declare_windows();
    declare_stream();
    declare_event_options(options(), traffic_.events, traffic_.columns);
    options().text("crs", traffic_.events.crs, "CRS", "Of events with coordinates");
    declare_layer_options(options(), traffic_.zones, "zones");
    options().group("Servers");
    declare_kafka_options(options(), traffic_.servers);
    declare_mysql_options(options(), traffic_.servers);
    declare_retry_option(options(), traffic_.servers);
    declare_flink_names();
    declare_run_options(traffic_.run, {}, {});
    options().usual({"events", "zones", "zone-column", "zone-id", "totals", "anomalies",
                     "anomaly-size", "column", "ranks", "map"});
    example("Taxi trips for each day and borough",
            "--events taxi.csv --zones zones.csv -o totals.csv");
    example("Trips with coordinates, by polygon",
            "--events trips.csv --zones districts.shp --zone-column name -o totals.csv");
    example("A stream that survives crashes",
            "--events kafka://HOST/TOPIC --zones zones.csv -o t.db --checkpoint state");
  }

 private:
  void declare_inputs_and_outputs() {
    OptionList& list = options();
    list.inputs("events", traffic_.events.paths,
                "Files of events or trips, or kafka://HOST:PORT/TOPIC");
    list.inputs("zones", traffic_.zones.paths,
                "A table of zones or stations, or a file of polygons")
        .alias("source.static-file");
    list.text("zone-column", traffic_.zone_column, "COLUMN", "The zones' column to group by")
        .shows_default("Borough, or else name");
    list.text("zone-id", traffic_.zone_id, "COLUMN",
              "The zones' column of the ids that events name")
        .shows_default("LocationID, or a table's first column");
    list.output("totals", traffic_.totals,
                "Daily totals: a table file, a .sqlite file or mysql://USER@HOST:PORT/DATABASE")
        .alias("o")
        .alias("output")
        .alias("destination.mysql.url");
    list.output("anomalies", traffic_.anomalies, "A table file or kafka://HOST:PORT/TOPIC");
    list.output("set-aside", traffic_.set_aside, "Save late and future events, and bad messages");
    list.flag("replace", traffic_.replace, "In a database, take a doubtful input as a correction");
    list.flag("add", traffic_.add, "In a database, take a doubtful input as more data");
  }

  void declare_windows() {
    OptionList& list = options();
    const std::vector<std::string> anomaly_outputs{
        "anomalies", "destination.kafka.bootstrap-servers", "properties"};
    list.group("Windows");
    list.value(
            "anomaly-duration", "HOURS", "The length of the windows, which start every hour",
            [this](std::string_view text) { traffic_.anomaly_duration_h = read_hours(text, 3600); })
        .shows_default("4h")
        .needs(anomaly_outputs);
    list.integer("anomaly-size", traffic_.anomaly_size, -1'000'000'000'000, 1'000'000'000'000,
                 "Report a window whose difference in passengers is greater")
        .needs(anomaly_outputs);
    list.choice("direction", traffic_.direction, {"outflow", "inflow", "both"},
                "Which way the difference counts")
        .needs(anomaly_outputs);
    list.flag("legacy-directions", traffic_.legacy_directions,
              "Swap arrivals and departures, as the Flink job does");
    list.value("max-delay", "DURATION", "How far out of order events may come",
               [this](std::string_view text) {
                 traffic_.max_delay_h.reset();
                 is_delay_unlimited_ = text == "unlimited";
                 if (!is_delay_unlimited_) traffic_.max_delay_h = read_hours(text, 1);
               })
        .shows_default("24h from Kafka, unlimited in files");
    list.text("not-after", traffic_.not_after, "TIME", "Set aside events dated later")
        .shows_default("this time tomorrow");
  }

  void declare_stream() {
    OptionList& list = options();
    list.group("Events from Kafka");
    list.text("checkpoint", traffic_.checkpoint, "FOLDER",
              "Save the state here, and resume from it");
    list.flag("until-end", traffic_.until_end, "Treat the topic's present end as the end of input");
    list.choice(
            "early-results", traffic_.early_results, {"live", "hourly"},
            "Update a database's open days every 10 s of event time, or every hour of watermark")
        .shows_default("live");
    list.duration("idle-timeout", traffic_.idle_timeout_s,
                  "Stop waiting for a partition that is this long without events; 0 is never")
        .shows_default("60s")
        .excludes({"until-end"});
    list.duration("interval", traffic_.interval_s, "Between checkpoints and writes")
        .shows_default("1s");
  }

  void declare_flink_names() {
    OptionList& list = options();
    list.group("Parameters of the Flink job");
    list.input("properties", properties_, "Its properties file; flags take precedence");
    source_.declare(list, "events");
    destination_.declare(list, "anomalies");
    list.choice("history", history_, {"true", "false"}, "Whether early results are hourly")
        .excludes({"early-results"});
    list.text(std::string(password_name), traffic_.servers.mysql_password, "TEXT",
              "Only in the properties file");
  }

  /// Gives the file's values to the options that flags have neither given nor ruled out.
  void read_properties_file(const std::string& path) {
    const OptionList flags = options();
    const auto is_flag = [&flags](const std::string& name) { return flags.given(name); };
    for (const auto& [name, value] : read_properties(path)) {
      const auto option = std::ranges::find_if(options().all(), [&](const Option& one) {
        return one.name == name || std::ranges::count(one.aliases, name) > 0;
      });
      require(option != options().all().end() && option->name != "properties",
              fmt::format("{}: {} is no parameter", path, excerpt(name)));
      if (is_flag(option->name) || std::ranges::any_of(option->excluded, is_flag)) continue;
      const bool is_switch = option->kind == Option::Kind::flag;
      require(!is_switch || value == "true" || value == "false",
              fmt::format("{}: {} takes true or false", path, name));
      if (name == password_name) {
        option->set(value);  // What is given shows in the report.
      } else if (!is_switch || value == "true") {
        option->given.push_back(value);
      }
    }
  }

  void configure() override {
    require(!options().given(password_name),
            "logs and reports would show a password that is given as an option",
            "set GEOSHARD_MYSQL_PASSWORD, or put it in --password-file or --properties");
    const auto properties = std::ranges::find(options().all(), "properties", &Option::name);
    if (!properties->given.empty()) read_properties_file(properties->given.front());
    JobCommand::configure();
  }

  void check() override {
    if (traffic_.events.paths.empty() && !source_.address().empty()) {
      traffic_.events.paths = {source_.address()};
    }
    if (traffic_.anomalies.empty()) traffic_.anomalies = destination_.address();
    // The Flink job requires `history`, so it is no error where there are no early results.
    if (!history_.empty() && traffic_.early_results.empty() && traffic::reads_kafka(traffic_) &&
        traffic::is_store(traffic_.totals)) {
      traffic_.early_results = history_ == "true" ? "hourly" : "live";
    }
    require(!is_delay_unlimited_ || !traffic::reads_kafka(traffic_),
            "--max-delay unlimited applies only to events from files");
    traffic::check_options(traffic_);
  }

  Summary run_job(MPI_Comm communicator) override { return run_traffic(communicator, traffic_); }

  TrafficOptions traffic_;
  std::string properties_;
  std::string history_;
  bool is_delay_unlimited_ = false;
  FlinkTopic source_{"source", "taxi-events"};
  FlinkTopic destination_{"destination", "taxi-traffic-anomalies"};
};

}  // namespace

std::unique_ptr<Command> make_traffic_command() { return std::make_unique<TrafficCommand>(); }

}  // namespace geoshard
