#pragma once

#include <set>
#include <string>
#include <vector>

#include "jobs/trips/places.hpp"
#include "movement/events/zone_groups.hpp"
#include "mpi/comm.hpp"

namespace geoshard::trips {

/// What the trips of others' tables are counted by, in place of the grid: the groups of `--zones`,
/// or without those the ids that the table states.
class RecordPlaces : public Places {
 public:
  /// The zones may be null, and must outlive it.
  explicit RecordPlaces(const ZoneGroups* zones);

  // Without zones: all ids are noted first, and can be looked up after `agree`.
  void note(const std::string& id);
  /// Collective.
  void agree(const Job& job);
  Place place_of(Bytes id) const;

  bool has_shapes() const override { return shapes_ != nullptr; }
  Box bounds(Place place) const override { return shapes_->bounds(zone_of_group_[place.number]); }
  Point centre(Place place) const override { return shapes_->centre(zone_of_group_[place.number]); }
  GeometryView shape(Place place, GeometryBuilder& /*builder*/) const override {
    return shapes_->shape(zone_of_group_[place.number]);
  }
  Column::Type name_type() const override { return Column::Type::text; }
  Value name(Place place) const override { return Bytes(names_[place.number]); }

 private:
  const Zones* shapes_;
  std::vector<std::string> names_;
  std::vector<std::size_t> zone_of_group_;
  std::set<std::string> noted_;
};

}  // namespace geoshard::trips
