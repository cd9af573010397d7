#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "jobs/stays/dbscan.hpp"
#include "jobs/stays/tables.hpp"

namespace geoshard::stays {

/// Clusters the stays of one object after another, and names its home and work.
class OwnPlaces {
 public:
  OwnPlaces(Job& job, const StaysOptions& options, Tables& tables);

  /// In time order. Its views must last until the object ends.
  void add(const Stay& stay);

  void end_object();

 private:
  /// Of one place.
  struct Use {
    std::size_t first_stay = 0;
    std::vector<Point> centres;
    std::int64_t duration_us = 0;
    std::int64_t night_us = 0;
    std::int64_t office_us = 0;
  };

  std::vector<Use> place_stays();
  void add_hours(const Stay& stay, Use& use) const;

  Job& job_;
  Tables& tables_;
  std::optional<TimeZone> zone_;
  Dbscan dbscan_;
  ScratchArray<Stay> stays_;
  std::vector<Point> centres_;
};

}  // namespace geoshard::stays
