#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "core/sort_key.hpp"
#include "geoshard/stays.hpp"
#include "io/write/row_table.hpp"
#include "jobs/stays/stay_finder.hpp"
#include "movement/tracks/track_source.hpp"

namespace geoshard::stays {

/// What the stays of a place add up to.
struct Place {
  Point centre;
  double radius_m = 0;
  std::uint64_t stays = 0;
  double duration_s = 0;

  /// Takes the stays' centres, and sorts them.
  static Place of(std::span<Point> centres, double duration_s);
};

/// The outputs that were asked for.
class Tables {
 public:
  /// Collective. Has the source carry the kept columns.
  Tables(Job& job, const StaysOptions& options, TrackSource& source);

  void add_stay(const Stay& stay, std::optional<std::uint64_t> place = std::nullopt);

  /// `first` is the object's first stay there.
  void add_own_place(const Stay& first, std::uint64_t number, const Place& place,
                     std::string_view label);
  void add_shared_place(std::uint64_t number, const Place& place, std::uint64_t objects);

  /// Collective. Also reports on the places.
  void finish();

 private:
  void append_place(std::uint64_t number, const Place& place);

  Job& job_;
  const StaysOptions& options_;
  const CarriedColumns& carried_;
  CarriedColumns::Selection kept_in_stays_;
  CarriedColumns::Selection kept_in_places_;
  std::optional<RowTable> stays_;
  std::optional<RowTable> places_;
  SortKey key_;
  std::uint64_t placeless_stays_ = 0;
  std::uint64_t chained_places_ = 0;
};

/// Throws unless so many stays can be clustered at once.
void require_room_for(const Job& job, std::uint64_t stays, std::string_view whose);

}  // namespace geoshard::stays
