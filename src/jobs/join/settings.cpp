#include "jobs/join/settings.hpp"

#include <map>

#include "core/require.hpp"
#include "core/text.hpp"
#include "io/bytes/byte_stream.hpp"
#include "jobs/join/triples.hpp"
#include "pairs/common_options.hpp"
#include "pairs/filters/filter.hpp"
#include "pairs/written_geometry.hpp"

namespace geoshard::join {
namespace {

struct Preset {
  const char* name;
  const char* partitioner;
  const char* algorithm;
};

constexpr Preset presets[] = {
    {"spatialspark", "grid", "nested-loop"}, {"spatialspark-broadcast", "broadcast", "rtree"},
    {"sedona", "quadtree", "nested-loop"},   {"geospark", "str", "quadtree"},
    {"locationspark", "quadtree", "rtree"},  {"magellan", "z-order", "nested-loop"},
};

void check_choice(std::string_view flag, const std::string& value) {
  require_choice(flag, value, choices_of(flag));
}

void choose(std::string_view flag, std::string& value, const char* fallback) {
  check_choice(flag, value);
  if (value.empty()) value = fallback;
}

RelationSet relations_named(const std::vector<std::string>& names) {
  RelationSet set = 0;
  for (const std::string& given : names) {
    std::string name = lower_case(given);
    std::erase_if(name, [](char c) { return c == '-' || c == '_'; });
    require(name != "disjoint", "a join never lists disjoint pairs",
            "--unmatched source lists the rows that are disjoint from all others");
    check_choice("relation", name);
    for (const Relation relation : all_relations) {
      if (name_of(relation) == name) set |= set_of(relation);
    }
  }
  return set == 0 ? every_relation : set;
}

void settle_method(Settings& settings) {
  RunOptions& run = settings.run;
  check_choice("preset", settings.preset);
  for (const Preset& preset : presets) {
    if (preset.name != settings.preset) continue;
    require(settings.algorithm.empty() && run.partitioner.empty() && !run.own_partitioner,
            "--preset sets the algorithm and the partitioner",
            "leave out either --preset, or --algorithm and --partitioner");
    settings.algorithm = preset.algorithm;
    run.partitioner = preset.partitioner;
  }
  choose("algorithm", settings.algorithm, "auto");
  choose("verify", settings.verify, "kernel");

  if (settings.tile_width == 0 && settings.tile_height == 0) return;
  require(settings.tile_width > 0 && settings.tile_height > 0, "--tile-size must be above 0");
  require(settings.budget || settings.algorithm.starts_with("static-"),
          "--tile-size would be ignored",
          "it is for --budget, --algorithm static-radon and --algorithm static-giant");
}

void settle_budget(Settings& settings) {
  if (!settings.budget) {
    const std::string given = settings.progressive + settings.weight + settings.secondary_weight +
                              settings.weighting + settings.tile_rule;
    require(given.empty() && !settings.qualifying_pairs,
            "the options of progressive interlinking need --budget");
    return;
  }
  require(*settings.budget > 0, "--budget must be at least 1");
  require(settings.progressive != "random" ||
              (settings.weight + settings.secondary_weight + settings.tile_rule).empty(),
          "--progressive random weighs no pairs, so the weights and tiles would be ignored");
  require(settings.tile_width == 0 || settings.tile_rule.empty(),
          "--tile-size and --tile-rule exclude each other");
  require(settings.weighting.empty() || !settings.secondary_weight.empty(),
          "--weighting needs --secondary-weight");
  choose("progressive", settings.progressive, "giant");
  choose("weight", settings.weight, "js");
  check_choice("secondary-weight", settings.secondary_weight);
  choose("weighting", settings.weighting, "composite");
  choose("tile-rule", settings.tile_rule, "mean");
}

void settle_triples(Settings& settings) {
  const std::string& format = settings.run.format;
  if (format == "jedai") settings.triples = Triples::jedai;
  if (format == "nt" || (format.empty() && extension_of(settings.output) == ".nt")) {
    settings.triples = Triples::geosparql;
  }
  require(settings.base_iri.empty() || settings.triples == Triples::geosparql,
          "--base-iri is for N-Triples output (.nt)");
  if (settings.triples == Triples::none) return;
  require(!settings.listed && settings.keep.empty() && settings.output_geometry.empty(),
          "triples cannot hold the result of --count, other summaries, --unmatched, --keep or "
          "--output-geometry",
          "write a table, such as a .csv file");
  require(!settings.pairing.keep_unmatched, "triples cannot hold the result of --keep-unmatched",
          "write a table, such as a .csv file");
  require(!settings.pairing.dissolve || settings.triples != Triples::jedai,
          "--format jedai numbers the rows as JedAI does, which has no --dissolve");
  if (settings.triples == Triples::jedai) return;
  require(settings.wanted == every_relation || (settings.wanted & ~geosparql_relations) == 0,
          "GeoSPARQL has no predicate for covers or coveredby", "use --format jedai, or a table");
  if (settings.base_iri.empty()) settings.base_iri = "urn:geoshard:";
  require(is_absolute_iri(settings.base_iri), "--base-iri must start with a scheme",
          "for example https://example.org/data/");
}

void settle_output(Settings& settings) {
  check_choice("unmatched", settings.unmatched);
  check_choice("output-geometry", settings.output_geometry);
  require(!settings.count || settings.unmatched.empty(),
          "--count and --unmatched exclude each other",
          "the rows that --count gives a 0 are the unmatched sources");
  require(settings.unmatched.empty() ||
              !(settings.request.summarises() || settings.pairing.keep_unmatched),
          "--unmatched lists no pairs, so it excludes summaries and --keep-unmatched");
  if (settings.request.summarises() || settings.unmatched == "source") settings.listed = source;
  if (settings.unmatched == "target") settings.listed = target;
  for (const Side side : both_sides) {
    require(settings.output_geometry != name_of(side) || settings.shows(side),
            "--output-geometry names a side that this output does not show");
  }
  settle_triples(settings);
}

void complete_request(Settings& settings) {
  Request& request = settings.request;
  // JedAI leaves collections out, and gives no number to the source rows that it leaves out.
  request.skips_collections = request.renumbers_sources = settings.triples == Triples::jedai;
  request.shown = {settings.shows(source), settings.shows(target)};
  request.lists_unmatched = !settings.unmatched.empty();
  const bool may_write_sources = settings.shows(source) && settings.output_geometry != "target" &&
                                 settings.output_geometry != "none";
  request.carries_home_shapes =
      may_write_sources && output_keeps_system(settings.output, settings.run.format);
  request.algorithm = settings.algorithm;
  if (settings.tile_width > 0) request.static_tile = {settings.tile_width, settings.tile_height};
}

}  // namespace

Settings::Settings(const JoinOptions& options)
    : JoinOptions(options), wanted(relations_named(options.relations)) {
  settle_method(*this);
  request = common_request(*this);
  settle_budget(*this);
  settle_output(*this);
  complete_request(*this);
}

std::vector<std::string> choices_of(std::string_view flag) {
  std::vector<std::string> names;
  if (flag == "algorithm") return algorithm_names();
  if (flag == "preset") {
    for (const Preset& preset : presets) names.emplace_back(preset.name);
    return names;
  }
  if (flag == "relation") {
    for (const Relation relation : all_relations) names.emplace_back(name_of(relation));
    return names;
  }
  const char* const weights = "cf js x2 mbro isp";
  const std::map<std::string_view, const char*> listed = {
      {"verify", "kernel geos"},
      {"unmatched", "source target"},
      {"output-geometry", "source target none"},
      {"progressive",
       "giant dynamic radon-rising radon-falling top-k reciprocal-top-k iterative geometry-ordered "
       "random"},
      {"weight", weights},
      {"secondary-weight", weights},
      {"weighting", "composite hybrid"},
      {"tile-rule", "mean half-mean min max"},
  };
  return split(listed.at(flag), ' ');
}

}  // namespace geoshard::join
