#include "cli/commands/traffic_options.hpp"

#include <algorithm>
#include <array>

#include "cli/command.hpp"

namespace geoshard {

void declare_event_options(OptionList& options, InputOptions& events,
                           std::vector<std::string>& columns) {
  options.group("Reading events");
  options.list("column", columns, "ROLE=COLUMN",
               "The column for start_stop, time, location, lon, lat or passengers; in trip records "
               "start_time, end_time, start_location and so on");
  OptionList of_positions;
  declare_input_options(of_positions, events, InputKind::positions);
  constexpr std::array shared{"time-format", "timezone",  "input-timezone", "layer",
                              "encoding",    "separator", "quotes",         "where"};
  for (Option& option : of_positions.all()) {
    if (std::ranges::count(shared, option.name) == 0) continue;
    if (option.name == "timezone") option.default_text = "times count as written";
    option.group = options.all().back().group;
    options.all().push_back(std::move(option));
  }
}

void declare_kafka_options(OptionList& options, ServerOptions& servers) {
  options.input("kafka-config", servers.kafka_config,
                "librdkafka settings, such as TLS and SASL, one NAME=VALUE a line");
  options
      .value("kafka-option", "NAME=VALUE", "One more librdkafka setting, but no password",
             [&servers](std::string_view text) { servers.kafka_options.emplace_back(text); })
      .repeatable();
}

void declare_mysql_options(OptionList& options, ServerOptions& servers) {
  options.text("mysql-user", servers.mysql_user, "NAME", "If the address names none")
      .alias("destination.mysql.user");
  options.input("password-file", servers.password_file,
                "Holds the MySQL password; otherwise it is GEOSHARD_MYSQL_PASSWORD");
}

void declare_retry_option(OptionList& options, ServerOptions& servers) {
  options.duration("retry-timeout", servers.retry_timeout_s,
                   "Give up on a server or a lock after this long; an endless run otherwise waits");
}

}  // namespace geoshard
