#include "cli/map_options.hpp"

#include <algorithm>

#include "cli/report.hpp"
#include "core/system/terminal.hpp"
#include "io/bytes/byte_stream.hpp"
#include "web/map.hpp"

namespace geoshard {
namespace {

std::string page_path(const OptionList& options) {
  return std::ranges::find(options.all(), "map", &Option::name)->given.at(0);
}

}  // namespace

void check_page_name(std::string_view path) {
  const std::string ending = extension_of(std::string(path));
  if (!is_stream(std::string(path)) && ending != ".html" && ending != ".htm") {
    throw UsageError("a map is a web page, so its name must end in .html",
                     "for a picture, open the page and press Save picture");
  }
}

Option& declare_tiles_option(OptionList& options) {
  return options.value("tiles", "URL",
                       "A street map to lay under the data: https://HOST/{z}/{x}/{y}.png",
                       [](std::string_view text) { web::check_tile_address(std::string(text)); });
}

void declare_map_options(OptionList& options) {
  const char* const help = "Draw the result as one HTML page that opens from disk";
  options.value("map", "FILE", help, check_page_name).kind = Option::Kind::output_path;
  declare_tiles_option(options).needs({"map"});
}

InputOptions input_settings(const web::GivenOptions& given, const std::string& prefix) {
  InputOptions input;
  OptionList flags;
  declare_input_options(flags, input, InputKind::any);
  for (const Option& flag : flags.all()) {
    const auto take = [&](const std::string& name) {
      if (!given.contains(name)) return;
      for (const std::string& value : given.at(name)) flag.set(value);
    };
    // Conditions and types add up; any other flag for one input replaces that for all.
    const bool has_own = !prefix.empty() && given.contains(prefix + flag.name);
    const bool is_ousted = flag.name == "geometry" ? given.contains(prefix + "lon")
                                                   : (flag.name == "lon" || flag.name == "lat") &&
                                                         given.contains(prefix + "geometry");
    if (!(has_own || is_ousted) || flag.name == "where" || flag.name == "types") take(flag.name);
    if (has_own) take(prefix + flag.name);
  }
  return input;
}

JobMap::JobMap(const Command& command) : command_(command), page_(page_path(command.options())) {
  web::require_map_assets();
}

void JobMap::add(ResultSample sample) {
  std::erase_if(samples_, [&](const ResultSample& earlier) { return earlier.name == sample.name; });
  samples_.push_back(std::move(sample));
}

void JobMap::draw(const Summary& summary) {
  const auto run = web::Report::parse(page_.path(), format_report(command_, summary));
  std::vector<web::Drawing> drawings;
  drawings.push_back(web::drawing_of_run(run, std::move(samples_)));
  page_.write(web::make_map(std::move(drawings), run.option("tiles")));
  page_.publish();
  if (!run.has("quiet")) tell("drew the map " + page_.path() + "\n");
}

}  // namespace geoshard
