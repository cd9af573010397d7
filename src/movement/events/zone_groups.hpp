#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "geometry/globe/crs.hpp"
#include "movement/events/event.hpp"
#include "movement/zones/zones.hpp"

namespace geoshard {

/// Each field but the last two is the flag of that name.
struct ZoneGroupOptions {
  InputOptions zones;
  std::string zone_column;
  std::string zone_id;
  double zone_margin_m = 0;
  std::string events_crs;

  /// Of polygons, where no flag asks for them. A stream's checkpoint covers none.
  bool keeps_text_ids = true;
};

/// The groups, such as boroughs, that events are summed by. They are numbered in the byte order of
/// their names, and one of them, "N/A", also takes the events of no zone.
class ZoneGroups {
 public:
  /// Collective. Reads a lookup table or a polygon layer.
  ZoneGroups(Job& job, const ZoneGroupOptions& options);

  const std::vector<std::string>& names() const { return names_; }
  std::int64_t unlisted_group() const { return unlisted_group_; }

  /// Null if they come from a lookup table.
  const Zones* shapes() const { return zones_ ? &*zones_ : nullptr; }

  /// Negative for a place that is in no zone. Throws a BadEvent if the zones cannot tell.
  std::int64_t group_of(const Event& event) const {
    const auto id = static_cast<std::uint64_t>(event.zone_id);
    if (event.place == Event::Place::zone_id && id < group_by_small_id_.size()) {
      return group_by_small_id_[id];
    }
    return event.place == Event::Place::point ? group_of_point(event.point) : group_of_id(event);
  }

  bool has_ids() const { return !group_by_id_.empty() || !group_by_text_.empty(); }

  /// Whether they are meant for whatever ids the events have: a table is, but polygons are only if
  /// `--zone-id` says so.
  bool takes_any_ids() const { return takes_any_ids_; }

  /// Whether the event has an id, and that is a zone's.
  bool lists(const Event& event) const { return listed_group(event) >= 0; }

  /// Differs if any event would go to another group.
  std::uint64_t fingerprint() const;

 private:
  struct Entry {
    std::optional<std::int64_t> id;
    std::string text_id;
    std::string name;
  };

  static Entry entry_of(std::string_view id, std::string_view name);
  static std::vector<Entry> read_lookup(Job& job, const ZoneGroupOptions& options, Input& input);
  std::vector<Entry> read_polygons(Job& job, const ZoneGroupOptions& options,
                                   const FeatureSource& source);
  void number_groups(const std::vector<Entry>& entries);
  std::int64_t listed_group(const Event& event) const;
  std::int64_t group_of_id(const Event& event) const;
  Point in_layer(Point point) const;
  std::int64_t group_of_point(Point point) const;

  std::vector<std::string> names_;
  std::int64_t unlisted_group_ = 0;
  std::map<std::int64_t, std::int32_t> group_by_id_;
  std::map<std::string, std::int32_t, std::less<>> group_by_text_;
  std::map<std::string, std::int32_t, std::less<>> group_by_decimal_;  // Without final zeros.
  std::vector<std::int32_t> group_by_small_id_;
  std::vector<std::int32_t> group_by_zone_;
  std::optional<Zones> zones_;  // Unless they come from a lookup table.
  std::unique_ptr<Reprojection> to_layer_;
  bool events_in_degrees_ = false;
  bool takes_any_ids_ = true;
};

}  // namespace geoshard
