#pragma once

#include <exception>
#include <span>
#include <string>

#include "geoshard/options.hpp"
#include "geoshard/summary.hpp"

/// Progress, warnings, the summary and errors as one JSON object a line, on standard error.
namespace geoshard::json_lines {

/// Whether GEOSHARD_MESSAGES=json asks for them. A variable, unlike a flag, also holds for a
/// command line that cannot be parsed.
bool are_wanted();

void tell_progress(const Progress& progress, double elapsed_s);
void tell_warning(const std::string& message);
void tell_summary(const std::string& job, const Summary& summary);

/// `arguments` are those after the program's name; they tell whose options the error may name.
void tell_error(const std::exception& error, std::span<const std::string> arguments);

}  // namespace geoshard::json_lines
