#include "cli/command.hpp"

namespace geoshard {

// Each is defined in its file in commands/.
std::unique_ptr<Command> make_join_command();
std::unique_ptr<Command> make_near_command();
std::unique_ptr<Command> make_overlay_command();
std::unique_ptr<Command> make_tracks_command();
std::unique_ptr<Command> make_trips_command();
std::unique_ptr<Command> make_stays_command();
std::unique_ptr<Command> make_visits_command();
std::unique_ptr<Command> make_encounters_command();
std::unique_ptr<Command> make_cluster_command();
std::unique_ptr<Command> make_hexbin_command();
std::unique_ptr<Command> make_traffic_command();
std::unique_ptr<Command> make_traffic_produce_command();
std::unique_ptr<Command> make_traffic_totals_command();
std::unique_ptr<Command> make_traffic_anomalies_command();
std::unique_ptr<Command> make_inspect_command();
std::unique_ptr<Command> make_generate_fleet_command();
std::unique_ptr<Command> make_generate_crossroads_command();
std::unique_ptr<Command> make_generate_harbour_command();
std::unique_ptr<Command> make_generate_taxi_command();
std::unique_ptr<Command> make_run_command();
std::unique_ptr<Command> make_map_command();
std::unique_ptr<Command> make_report_command();
std::unique_ptr<Command> make_serve_command();

std::vector<std::unique_ptr<Command>> all_commands() {
  std::vector<std::unique_ptr<Command>> commands;
  commands.push_back(make_join_command());
  commands.push_back(make_near_command());
  commands.push_back(make_overlay_command());
  commands.push_back(make_tracks_command());
  commands.push_back(make_trips_command());
  commands.push_back(make_stays_command());
  commands.push_back(make_visits_command());
  commands.push_back(make_encounters_command());
  commands.push_back(make_cluster_command());
  commands.push_back(make_hexbin_command());
  commands.push_back(make_traffic_command());
  commands.push_back(make_traffic_produce_command());
  commands.push_back(make_traffic_totals_command());
  commands.push_back(make_traffic_anomalies_command());
  commands.push_back(make_inspect_command());
  commands.push_back(make_generate_fleet_command());
  commands.push_back(make_generate_crossroads_command());
  commands.push_back(make_generate_harbour_command());
  commands.push_back(make_generate_taxi_command());
  commands.push_back(make_run_command());
  commands.push_back(make_map_command());
  commands.push_back(make_report_command());
  commands.push_back(make_serve_command());
  return commands;
}

}  // namespace geoshard
