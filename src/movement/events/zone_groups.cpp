#include "movement/events/zone_groups.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/hash.hpp"
#include "core/require.hpp"
#include "core/text.hpp"
#include "io/read/columns/columns.hpp"
#include "movement/events/place_sample.hpp"
#include "movement/events/zone_columns.hpp"
#include "movement/zones/zone_sample.hpp"
#include "mpi/messages.hpp"

namespace geoshard {
namespace {

constexpr std::string_view unlisted_name = "N/A";
constexpr std::int64_t small_ids = 1 << 14;

/// Stations have ids such as 5329.10, which a program that takes them for numbers writes as 5329.1.
std::string_view without_final_zeros(std::string_view id) {
  const bool is_decimal = std::ranges::count(id, '.') == 1 &&
                          id.find_first_not_of("0123456789.") == std::string_view::npos;
  return is_decimal ? id.substr(0, id.find_last_not_of('0') + 1) : id;
}

std::string_view group_name(std::string_view field) {
  return trim(field).empty() ? unlisted_name : trim(field);
}

}  // namespace

ZoneGroups::ZoneGroups(Job& job, const ZoneGroupOptions& options) {
  Input input(job, options.zones, "zones");
  const TableSchema schema = input.schema();
  if (schema.columns.empty()) throw Error(schema.path + " holds no zones");
  const bool has_polygons = find_geometry_column(schema, options.zones).has_value();
  require(has_polygons || (options.events_crs.empty() && options.zones.crs.empty()),
          "--crs and --zones-crs apply only to zones that are polygons");
  require(has_polygons || options.zone_margin_m == 0, "--zone-margin needs zones that have shapes");
  const std::vector<Entry> entries =
      has_polygons ? read_polygons(job, options, FeatureSource(std::move(input)))
                   : read_lookup(job, options, input);
  if (!has_polygons)
    job.fact("zone_id", schema.columns[find_table_id_column(schema, options.zone_id)]);
  if (entries.empty()) throw Error(schema.path + " holds no zones");
  number_groups(entries);
  if (shapes() != nullptr) sample_zones(job, *shapes());

  job.fact("zone_column", schema.columns[find_name_column(schema, options.zone_column)]);
}

/// Reads an id as events state it, so that the two always agree.
ZoneGroups::Entry ZoneGroups::entry_of(std::string_view id, std::string_view name) {
  Event event;
  FieldReader(TimeParser(), TimeZone()).read_location(id, event);
  return {event.place == Event::Place::zone_id ? std::optional(event.zone_id) : std::nullopt,
          std::string(event.text_id), std::string(group_name(name))};
}

std::vector<ZoneGroups::Entry> ZoneGroups::read_lookup(Job& job, const ZoneGroupOptions& options,
                                                       Input& input) {
  std::vector<Entry> own;
  std::uint64_t own_bytes = 0;
  const std::uint64_t limit_bytes = job.working_bytes() / 4;
  const auto check_size = [&](std::uint64_t bytes) {
    if (bytes > limit_bytes) throw Error("the zones do not fit in memory", "raise --memory");
  };
  const auto take = [&](const Rows& rows) {
    for (std::size_t row = 0; row < rows.size(); ++row) {
      try {
        Entry entry = entry_of(rows.column(0).text[row], rows.column(1).text[row]);
        if (!entry.id && entry.text_id.empty()) throw BadEvent("the zone has no id");
        own_bytes += encoded_size(entry);
        own.push_back(std::move(entry));
      } catch (const BadEvent& error) {
        rows.reject(row, error.what(), "name the column of the zones' ids with --zone-id");
      }
    }
    check_size(own_bytes);
  };
  read_table(job, input, [&](const TableSchema& schema) {
    return FilePlan{{{find_table_id_column(schema, options.zone_id)},
                     {find_name_column(schema, options.zone_column)}},
                    take};
  });
  check_size(job.comm().sum(own_bytes));

  std::vector<Entry> entries;
  for (const std::vector<Entry>& part : all_gather(job.comm(), own)) {
    entries.insert(entries.end(), part.begin(), part.end());
  }
  return entries;
}

std::vector<ZoneGroups::Entry> ZoneGroups::read_polygons(Job& job, const ZoneGroupOptions& options,
                                                         const FeatureSource& source) {
  const std::string events_crs = options.events_crs.empty() ? wgs84 : options.events_crs;
  const TableSchema& schema = source.input->schema();
  const std::string& own_crs = source.layout.crs;
  FeatureRequest request{.crs = own_crs.empty() ? events_crs : common_crs(events_crs, own_crs),
                         .home_crs = events_crs};
  request.kept.emplace_back(schema.columns[find_name_column(schema, options.zone_column)]);
  const bool are_stations = source.layout.geometry && holds_points(schema, *source.layout.geometry);
  std::optional<std::size_t> ids = find_layer_id_column(schema, options.zone_id);
  if (!ids && are_stations) ids = find_station_id_column(schema);
  if (ids) {
    request.kept.emplace_back(schema.columns[*ids]);
    job.fact("zone_id", schema.columns[*ids]);
  }
  takes_any_ids_ = ids && (are_stations || !options.zone_id.empty());
  zones_.emplace(
      read_layer(job, source, request),
      [](const Layer::Row& row) { return group_name(row.kept[0]); }, options.zone_margin_m);
  to_layer_ = Reprojection::between(events_crs, request.crs, options.zones.allow_ballpark);
  events_in_degrees_ = is_in_degrees(events_crs);

  const bool keeps_text_ids = takes_any_ids_ || options.keeps_text_ids;

  std::vector<Entry> entries;
  for (const Layer::Row& row : zones_->layer().rows) {
    try {
      entries.push_back(entry_of(ids ? row.kept[1] : Bytes(), row.kept[0]));
    } catch (const BadEvent&) {
      entries.push_back(entry_of("", row.kept[0]));  // Its shape still finds it.
    }
    if (!keeps_text_ids) entries.back().text_id.clear();
  }
  return entries;
}

void ZoneGroups::number_groups(const std::vector<Entry>& entries) {
  names_.emplace_back(unlisted_name);
  for (const Entry& entry : entries) names_.push_back(entry.name);
  std::ranges::sort(names_);
  names_.erase(std::unique(names_.begin(), names_.end()), names_.end());
  const auto number_of = [&](std::string_view name) {
    return static_cast<std::int32_t>(std::ranges::lower_bound(names_, name) - names_.begin());
  };

  unlisted_group_ = number_of(unlisted_name);
  for (const Entry& entry : entries) {
    if (entry.id) group_by_id_[*entry.id] = number_of(entry.name);
    if (entry.text_id.empty()) continue;
    group_by_text_[entry.text_id] = number_of(entry.name);
    if (entry.text_id.find('.') != std::string::npos)
      group_by_decimal_[std::string(without_final_zeros(entry.text_id))] = number_of(entry.name);
  }
  for (std::size_t zone = 0; zones_ && zone < zones_->size(); ++zone) {
    group_by_zone_.push_back(number_of(zones_->name(zone)));
  }
  for (const auto& [id, group] : group_by_id_) {
    if (id < 0 || id >= small_ids) continue;
    group_by_small_id_.resize(id + 1, -1);
    group_by_small_id_[id] = group;
  }
}

std::int64_t ZoneGroups::listed_group(const Event& event) const {
  const auto group_in = [](const auto& groups, const auto& id) {
    const auto found = groups.find(id);
    return found == groups.end() ? -1 : found->second;
  };
  if (event.place == Event::Place::zone_id) return group_in(group_by_id_, event.zone_id);
  const std::int64_t exact = group_in(group_by_text_, event.text_id);
  return exact >= 0 ? exact : group_in(group_by_decimal_, without_final_zeros(event.text_id));
}

std::int64_t ZoneGroups::group_of_id(const Event& event) const {
  if (!has_ids()) {
    throw BadEvent(
        "the event has a zone id, but the zones have no LocationID column",
        "name their column of ids with --zone-id, or the events' coordinates with --column");
  }
  if (event.place == Event::Place::text_id && group_by_text_.empty()) {
    throw BadEvent(fmt::format("the location {} is not a whole number, as the zones' ids are",
                               excerpt(event.text_id)),
                   "name the zones' column of such ids with --zone-id");
  }
  return listed_group(event);
}

Point ZoneGroups::in_layer(Point point) const {
  Point image = point;
  try {
    to_layer_->apply({&image, 1});
  } catch (const Error& error) {
    throw BadEvent(error.what(),
                   "install PROJ's grid for the area, or give --zones-allow-ballpark");
  }
  if (std::isinf(image.x)) {
    throw BadEvent(fmt::format("the point {} {} cannot be reprojected", point.x, point.y),
                   "check the events' coordinate system, --crs");
  }
  return image;
}

std::int64_t ZoneGroups::group_of_point(Point point) const {
  if (!zones_) {
    throw BadEvent("the event has coordinates, but the zones have no polygons",
                   "give a polygon file as --zones");
  }
  if (events_in_degrees_ && (point.x < -180 || point.x > 360 || std::abs(point.y) > 90)) {
    throw BadEvent(fmt::format("{} {} is no longitude and latitude", point.x, point.y),
                   "name the events' coordinate system with --crs");
  }
  if (to_layer_) point = in_layer(point);
  const std::optional<std::size_t> zone = zones_->find(point);
  return zone ? group_by_zone_[*zone] : -1;
}

// Checkpoints and stores hold this value, so its bytes are spelled out and must not change.
std::uint64_t ZoneGroups::fingerprint() const {
  std::string all;
  for (const std::string& name : names_) put_sized(all, name);
  for (const auto& [id, group] : group_by_id_) put(all, std::array<std::int64_t, 2>{id, group});
  for (std::size_t row = 0; zones_ && row < zones_->layer().rows.size(); ++row) {
    put(all, zones_->layer().rows[row].vertex_hash);
    put(all, group_by_zone_[zones_->zone_of_row(row)]);
  }
  for (const auto& [id, group] : group_by_text_) {
    put_sized(all, id);
    put(all, group);
  }
  return hash_bytes(all);
}

}  // namespace geoshard
