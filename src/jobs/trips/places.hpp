#pragma once

#include <cstdint>
#include <optional>

#include "geometry/geometry.hpp"
#include "io/formats/table_format.hpp"

namespace geoshard::trips {

/// A cell or a zone. Tables list places by rising number, and the lowest wins a tie.
struct Place {
  std::uint64_t number = 0;
  std::uint64_t far_corner = 0;  ///< Only for PrintedCells, which have nowhere to look it up.

  bool operator==(const Place&) const = default;
};

struct Route {
  Place origin;
  Place destination;
};

/// What trips are counted by. The defaults describe a cell.
class Places {
 public:
  virtual ~Places() = default;

  /// If not, they are mere names, and none of the next three may be called.
  virtual bool has_shapes() const { return true; }

  virtual Box bounds(Place place) const = 0;
  virtual Point centre(Place place) const;
  virtual GeometryView shape(Place place, GeometryBuilder& builder) const;
  virtual Column::Type name_type() const { return Column::Type::integer; }
  virtual Value name(Place place) const { return static_cast<std::int64_t>(place.number); }
};

/// Places that points can be looked up in.
class Regions : public Places {
 public:
  virtual std::optional<Place> find(Point point) const = 0;

  /// Nothing unless both ends lie in a place.
  std::optional<Route> route(Point from, Point to) const;
};

/// The cells of a saved Esri table, which are known by their printed bounds alone.
class PrintedCells : public Places {
 public:
  /// Numbered by bottom, then left. Nothing if the box is no cell in degrees.
  static std::optional<Place> place_of(const Box& bounds);

  Box bounds(Place place) const override;
};

/// To six decimals, as Java prints: the shortest decimal form is rounded, with halves going up.
std::int64_t to_millionths(double value);

inline double to_six_decimals(double value) {
  return static_cast<double>(to_millionths(value)) / 1e6;
}

}  // namespace geoshard::trips
