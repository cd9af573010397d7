#include "web/reread/run_inputs.hpp"

#include <algorithm>

#include "core/hash.hpp"
#include "core/sort_key.hpp"
#include "core/text.hpp"
#include "geometry/globe/crs.hpp"
#include "io/read/features/features.hpp"
#include "io/write/table_sample.hpp"

namespace geoshard::web {
namespace {

std::vector<std::string> names_kept_from(const Report& report, const std::string& role) {
  std::vector<std::string> names;
  for (const std::string& option : {std::string("keep"), role + "-keep"}) {
    if (!report.has(option)) continue;
    for (const std::string& list : report.options.at(option)) {
      for (const std::string& name : split(list, ','))
        names.push_back(name.starts_with(role + ".") ? name.substr(role.size() + 1) : name);
    }
  }
  return names;
}

FeatureSource open_side(const Run& run, const std::string& role) {
  const Report& report = run.report;
  const bool crs_is_fallback =
      report.rows_read("target") > 0 && report.option("source-crs") == report.option("target-crs");
  InputOptions input = run.input(role, role + "-");
  input.allow_ballpark = true;  // Too little to see.
  const InputNeeds needs{.every_column = may_keep_all(names_kept_from(report, role))};
  return FeatureSource(Input(run.job, input, role, needs), crs_is_fallback);
}

FeatureRequest request_for(const Run& run, const FeatureSource& source) {
  const std::string& role = source.input->role();
  FeatureRequest request{
      .crs = wgs84, .ids = !run.report.has("row-ids"), .home_crs = source.layout.crs};
  if (source.layout.crs.empty() || (source.input->options().bbox && role == "target")) {
    // The job took this side, or the box, to be in the other's system.
    const std::string other = role == "source" ? "target" : "source";
    const std::string partner =
        run.report.rows_read(other) == 0 ? "" : open_side(run, other).layout.crs;
    request.unknown_is_degrees = is_in_degrees(partner);
    if (!partner.empty()) request.home_crs = partner;
  }
  for (const std::string& name : names_kept_from(run.report, role)) {
    for (const KeptColumn& column :
         find_kept_columns(run.job, *source.input, name, source.layout.geometry, false)) {
      if (std::ranges::count(request.kept, column.name, &KeptColumn::name) == 0)
        request.kept.push_back(column);
    }
  }
  return request;
}

}  // namespace

Layer read_side(const Run& run, const std::string& role) {
  const FeatureSource source = open_side(run, role);
  const FeatureRequest request = request_for(run, source);
  const bool has_ids = request.ids && !source.layout.id.empty();
  // A side that states no system is read as it is.
  TableLayout layout{role, {{role}}, source.layout.crs.empty() ? request.home_crs : wgs84};
  for (const KeptColumn& column : request.kept)
    layout.columns.push_back(column.output_column(role + "_" + column.name));
  layout.columns.push_back({"", ValueType::geometry});

  TableSample sample(run.job, layout);
  std::vector<Value> row;
  read_features(run.job, source, request, [&](const Feature& feature) {
    row.assign({has_ids ? Value(feature.id) : Value(static_cast<std::int64_t>(feature.local_row))});
    for (std::size_t i = 0; i < request.kept.size(); ++i)
      row.push_back(request.kept[i].value(feature.kept[i]));
    row.emplace_back(feature.geometry);
    sample.add({mix(feature.local_row)}, SortKey().natural(feature.local_row), row);
  });
  run.require_unchanged(role);
  return {sample.gather()};
}

std::optional<Layer> read_zones(const Run& run) {
  const Report& report = run.report;
  const InputOptions zones{.paths = run.input("zones").paths,
                           .crs = report.option("zones-crs"),
                           .layer = report.option("zones-layer"),
                           .long_edges = report.option("zones-long-edges"),
                           .allow_ballpark = true};
  if (zones.paths.empty()) return std::nullopt;
  Input input(run.job, zones, "zones");
  if (!find_geometry_column(input.schema(), zones)) return std::nullopt;

  TableSample sample(run.job, {"zones", {{"zone"}, {"", ValueType::geometry}}, wgs84});
  FeatureRequest request{.crs = wgs84, .unknown_is_degrees = true};
  const std::string column = report.facts.contains("zone_column") ? report.facts.at("zone_column")
                                                                  : report.option("zone-column");
  if (!column.empty()) request.kept.emplace_back(column);
  read_features(run.job, FeatureSource(std::move(input)), request, [&](const Feature& zone) {
    const std::string id = zone.id.empty() ? std::to_string(zone.local_row) : std::string(zone.id);
    const Value row[] = {column.empty() ? Bytes(id) : trim(zone.kept[0]), zone.geometry};
    sample.add(SortKey().natural(zone.local_row), row);
  });
  run.require_unchanged("zones");
  return Layer{sample.gather()};
}

}  // namespace geoshard::web
