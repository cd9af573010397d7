#include "cli/commands/movement_options.hpp"

#include <string_view>
#include <utility>

#include "cli/command.hpp"
#include "core/numbers/quantity.hpp"

namespace geoshard {

void declare_positions(OptionList& options, InputOptions& positions) {
  options.inputs("positions", positions.paths, "Files, folders, globs or pipes of positions")
      .positional()
      .required();
}

Option& declare_speed(OptionList& options, std::string name, std::optional<double>& target_m_per_s,
                      std::string help) {
  return options.value(
      std::move(name), "SPEED", std::move(help),
      [&target_m_per_s](std::string_view text) { target_m_per_s = parse_speed_m_per_s(text); });
}

void declare_cleaning(OptionList& options, std::optional<double>& jump_m,
                      std::optional<double>& max_speed_m_per_s) {
  options.length("jump", jump_m, "A longer step ends a run, as a silence does");
  declare_speed(options, "max-speed", max_speed_m_per_s,
                "Drop fixes that imply a greater speed, such as 200km/h");
}

void declare_movement_options(OptionList& options, MovementOptions& movement,
                              const std::string& kept_from) {
  options.list("keep", movement.keep, "COLUMN", "Copy these columns, or all, from " + kept_from);
  options.group("Cleaning tracks");
  options.duration("gap", movement.gap_s, "A longer silence ends a run")
      .shows_default("15min, or twice the sampling interval");
  declare_cleaning(options, movement.jump_m, movement.max_speed_m_per_s);
  declare_input_options(options, movement.positions, InputKind::positions);
}

void declare_zone_margin(OptionList& options, double& margin_m, const std::string& zones_flag) {
  options.length("zone-margin", margin_m, "Widen the zones, which lets points and lines be zones")
      .needs({zones_flag});
}

}  // namespace geoshard
