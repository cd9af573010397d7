#include "cli/job_files/jedai_config.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "core/text.hpp"
#include "geoshard/error.hpp"
#include "io/bytes/byte_stream.hpp"
#include "io/formats/registry.hpp"
#include "io/formats/triples/rdf_input.hpp"
#include "io/formats/triples/triples_input.hpp"

namespace geoshard {
namespace {

/// JedAI's values of a key, each with our name for it; an empty name has no counterpart.
using Spellings = std::map<std::string, std::string>;

const Spellings grid_types = {{"QUADTREE", "quadtree"}, {"KDBTREE", "kdb"},     {"RTREE", "str"},
                              {"EQUALGRID", "grid"},    {"HILBERT", "hilbert"}, {"VORONOI", ""},
                              {"FGP", "grid"},          {"BSP", "bsp"},         {"STP", "str"}};
const Spellings index_types = {{"NO_INDEX", "nested-loop"},
                               {"RTREE", "rtree"},
                               {"QUADTREE", "quadtree"},
                               {"EQUALGRID", "giant"}};
const Spellings progressive_algorithms = {{"PROGRESSIVE_GIANT", "giant"},
                                          {"DYNAMIC_PROGRESSIVE_GIANT", "dynamic"},
                                          {"TOPK", "top-k"},
                                          {"RECIPROCAL_TOPK", "reciprocal-top-k"},
                                          {"RANDOM", "random"},
                                          {"GEOMETRY_CENTRIC", "giant"}};
const Spellings weights = {
    {"CF", "cf"}, {"JS", "js"}, {"PEARSON_X2", "x2"}, {"MBRO", "mbro"}, {"ISP", "isp"}};
const Spellings weightings = {
    {"simple", ""}, {"single", ""}, {"composite", "composite"}, {"hybrid", "hybrid"}};
const Spellings granularities = {
    {"avg", "mean"}, {"avg2", "half-mean"}, {"min", "min"}, {"max", "max"}, {"none", ""}};
const Spellings entity_types = {{"SPATIAL_ENTITY", "whole"},
                                {"SPATIOTEMPORAL_ENTITY", "dated"},
                                {"FRAGMENTED_ENTITY", ""},
                                {"INDEXED_FRAGMENTED_ENTITY", ""},
                                {"FINEGRAINED_ENTITY", ""}};

/// The file's values by their dotted paths, such as "source.path".
JedaiKeys read_keys(const std::string& path, const std::string& text) {
  JedaiKeys keys;
  const auto add = [&](const std::string& key, const YAML::Node& value) {
    if (value.IsNull()) return;
    if (!value.IsScalar())
      throw UsageError(fmt::format("{}: {} must be a single value", path, key));
    if (!keys.emplace(key, value.Scalar()).second) {
      throw UsageError(fmt::format("{}: {} is given twice", path, key));
    }
  };
  try {
    const YAML::Node root = YAML::Load(text);
    if (!root.IsMap()) throw UsageError(path + ": found no keys", "it needs at least a source");
    for (const auto& entry : root) {
      const std::string& key = entry.first.Scalar();
      if (!entry.second.IsMap()) {
        add(key, entry.second);
        continue;
      }
      const std::string prefix = key == "configurations" ? "" : key + ".";
      for (const auto& inner : entry.second) add(prefix + inner.first.Scalar(), inner.second);
    }
  } catch (const YAML::Exception& error) {
    throw UsageError(fmt::format("{}:{}: {}", path, error.mark.line + 1, error.msg));
  }
  return keys;
}

/// From a pattern of Joda-Time.
std::string strptime_pattern(const std::string& path, std::string_view joda) {
  const Spellings fields = {
      {"yyyy", "%Y"}, {"YYYY", "%Y"},   {"yy", "%y"}, {"MMMM", "%B"}, {"MMM", "%b"}, {"MM", "%m"},
      {"M", "%m"},    {"dd", "%d"},     {"d", "%d"},  {"EEEE", "%A"}, {"EEE", "%a"}, {"HH", "%H"},
      {"H", "%H"},    {"hh", "%I"},     {"h", "%I"},  {"a", "%p"},    {"mm", "%M"},  {"ss", "%S"},
      {"SSS", "%f"},  {"SSSSSS", "%f"}, {"Z", "%z"},  {"ZZ", "%z"}};
  std::string pattern;
  bool is_quoted = false;
  while (!joda.empty()) {
    const char first = joda[0];
    const bool is_field = !is_quoted && std::isalpha(static_cast<unsigned char>(first)) != 0;
    const std::string token(joda.substr(0, is_field ? joda.find_first_not_of(first) : 1));
    joda.remove_prefix(token.size());
    if (first == '\'') {
      is_quoted = !is_quoted;
    } else if (!is_field) {
      pattern += first == '%' ? "%%" : token;
    } else if (fields.contains(token)) {
      pattern += fields.at(token);
    } else {
      throw UsageError(fmt::format("{}: datePattern has {}, which is not supported", path, token),
                       "leave datePattern out, so that the format is detected");
    }
  }
  return pattern;
}

/// Takes the keys one by one; those that are left had no effect.
class Translation {
 public:
  Translation(const std::string& path, JedaiKeys keys) : path_(path), keys_(std::move(keys)) {}

  JedaiJob finish() {
    const bool has_target =
        std::ranges::any_of(keys_, [](const auto& key) { return key.first.starts_with("target"); });
    job_.arguments = {"join", local_path("source.path")};
    if (has_target) job_.arguments.push_back(local_path("target.path"));
    translate_columns("source", job_.arguments[1], has_target ? "source-" : "");
    if (has_target) translate_columns("target", job_.arguments[2], "target-");
    if (spelled("entityType", entity_types) == "dated") translate_dates(has_target);
    translate_result();
    translate_method();
    translate_budget();
    for (const auto& [key, value] : keys_) {
      job_.notices.push_back(fmt::format("{}: {} has no effect here", path_, key));
    }
    return job_;
  }

 private:
  std::optional<std::string> take(const std::string& key) {
    auto entry = keys_.extract(key);
    return entry ? std::optional(std::move(entry.mapped())) : std::nullopt;
  }

  /// Our name for the key's value. The key is not taken.
  std::optional<std::string> spelled(const std::string& key, const Spellings& spellings) const {
    const auto entry = keys_.find(key);
    if (entry == keys_.end()) return std::nullopt;
    if (const auto ours = spellings.find(entry->second); ours != spellings.end())
      return ours->second;
    std::vector<std::string> known;
    for (const auto& spelling : spellings) known.push_back(spelling.first);
    throw UsageError(fmt::format("{}: {} does not take {}", path_, key, excerpt(entry->second)),
                     fmt::format("take one of {}", fmt::join(known, ", ")));
  }

  void give(const std::string& flag, const std::string& value) {
    job_.arguments.push_back("--" + flag + "=" + value);
  }

  void pass_on(const std::string& key, const std::string& flag) {
    if (const auto value = take(key)) give(flag, *value);
  }

  /// Returns whether the key gave the flag a value.
  bool translate(const std::string& key, const Spellings& spellings, const std::string& flag) {
    const std::string value = spelled(key, spellings).value_or("");
    if (value.empty()) return false;
    take(key);
    give(flag, value);
    return true;
  }

  std::string local_path(const std::string& key) {
    std::string path = take(key).value_or("");
    if (path.empty()) throw UsageError(fmt::format("{}: {} is missing", path_, key));
    if (path.starts_with('-') && key != "outputPath") return "./" + path;
    if (path.starts_with("file://")) return path.substr(7);
    if (path.find("://") == std::string::npos) return path;
    throw UsageError(fmt::format("{}: {} is {}, but geoshard only uses the file system", path_, key,
                                 excerpt(path)),
                     "use a folder that all ranks see; `hdfs dfs -get` copies files out of HDFS");
  }

  void translate_columns(const std::string& side, const std::string& path,
                         const std::string& prefix) {
    const std::string extension = extension_of(path);
    const Format* const format = format_ending(path);
    const bool has_triples =
        format != nullptr && (format->open == open_triples || format->open == open_rdf);
    if (extension == ".shp" || extension == ".geojson") {
      take(side + ".geometryField");
    } else if (has_triples) {
      std::string predicate = take(side + ".geometryField").value_or("");
      std::erase_if(predicate, [](char c) { return c == '<' || c == '>'; });
      if (!predicate.empty()) give(prefix + "where", "predicate=" + predicate);
    } else {
      pass_on(side + ".geometryField", prefix + "geometry");
    }
    if (!has_triples) pass_on(side + ".realIdField", prefix + "id");
  }

  /// JedAI pairs entities whose dates are at most one calendar day apart.
  void translate_dates(bool has_target) {
    take("entityType");
    give("during", "1d");
    job_.arguments.emplace_back("--whole-days");
    for (const std::string side : {"source", "target"}) {
      if (side == "target" && !has_target) break;
      const std::string prefix = has_target ? side + "-" : "";
      if (!keys_.contains(side + ".dateField")) {
        throw UsageError(
            fmt::format("{}: entityType SPATIOTEMPORAL_ENTITY needs {}.dateField", path_, side));
      }
      pass_on(side + ".dateField", prefix + "time");
      if (const auto pattern = take(side + ".datePattern"))
        give(prefix + "time-format", strptime_pattern(path_, *pattern));
    }
  }

  void translate_result() {
    if (spelled("entityType", entity_types) == "whole") take("entityType");
    if (const auto relation = take("relation"); relation && relation != "DE9IM")
      give("relation", *relation);
    give("format", "jedai");
    give("invalid", "skip");
    job_.arguments.emplace_back("--skip-bad-rows");
    take("stats");  // The summary always has them.

    if (!keys_.contains("outputPath")) {
      job_.notices.push_back(path_ + ": there is no outputPath, so the links are only counted");
      give("output", "/dev/null");
      return;
    }
    const std::string output = local_path("outputPath");
    if (output != "-" && extension_of(output).empty()) job_.output_folder = output;
    give("output", job_.output_folder.empty() ? output : output + "/part-00000");
  }

  /// A file may hold the keys of several systems. The first of each kind counts.
  void translate_method() {
    pass_on("partitions", "partitions");
    for (const char* key : {"gridType", "spatialSparkMethod", "sedonaGridType", "geoSparkGridType",
                            "locationSparkGridType"}) {
      if (translate(key, grid_types, "partitioner")) break;
    }
    for (const char* key :
         {"sedonaLocalIndexType", "geoSparkLocalIndexType", "locationSparkLocalIndexType"}) {
      if (translate(key, index_types, "algorithm")) break;
    }
  }

  void translate_budget() {
    const std::string budget = take("budget").value_or("0");
    if (budget == "0") return;
    give("budget", budget);
    pass_on("qualifyingPairs", "qualifying-pairs");
    const bool is_random = spelled("progressiveAlgorithm", progressive_algorithms) == "random";
    translate("progressiveAlgorithm", progressive_algorithms, "progressive");
    if (is_random) return;

    translate("mainWF", weights, "weight");
    if (!translate("thetaGranularity", granularities, "tile-rule") && take("thetaGranularity")) {
      give("tile-size", "1");
    }
    if (!keys_.contains("ws")) return;
    keys_["ws"] = lower_case(keys_["ws"]);
    if (spelled("ws", weightings)->empty()) {
      take("ws");
    } else if (translate("secondaryWF", weights, "secondary-weight")) {
      translate("ws", weightings, "weighting");
    }
  }

  const std::string& path_;
  JedaiKeys keys_;
  JedaiJob job_;
};

}  // namespace

JedaiJob jedai_arguments(const std::string& path, const std::string& text,
                         const JedaiKeys& overrides) {
  JedaiKeys keys = read_keys(path, text);
  for (const auto& [key, value] : overrides) keys[key] = value;
  return Translation(path, std::move(keys)).finish();
}

}  // namespace geoshard
