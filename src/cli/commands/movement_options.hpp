#pragma once

#include <optional>
#include <string>

#include "cli/option_list.hpp"
#include "geoshard/movement.hpp"

namespace geoshard {

// The flags that mean the same in all commands on moving objects.

void declare_positions(OptionList& options, InputOptions& positions);

Option& declare_speed(OptionList& options, std::string name, std::optional<double>& target_m_per_s,
                      std::string help);

/// `--jump` and `--max-speed`.
void declare_cleaning(OptionList& options, std::optional<double>& jump_m,
                      std::optional<double>& max_speed_m_per_s);

/// Those, `--gap`, `--keep` and the input's flags. `kept_from` ends the help of `--keep`.
void declare_movement_options(OptionList& options, MovementOptions& movement,
                              const std::string& kept_from);

/// `--zone-margin`, for the zones of that flag.
void declare_zone_margin(OptionList& options, double& margin_m, const std::string& zones_flag);

}  // namespace geoshard
