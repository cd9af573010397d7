#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "geometry/geometry.hpp"
#include "geometry/relate/matrix.hpp"

namespace geoshard {

/// A geometry that is related to many others. Each of its indexes is built when a pair first needs
/// it. The viewed block must outlast its use here.
class PreparedGeometry {
 public:
  explicit PreparedGeometry(GeometryView geometry);
  PreparedGeometry(PreparedGeometry&&) noexcept;
  PreparedGeometry& operator=(PreparedGeometry&&) noexcept;
  ~PreparedGeometry();

  /// Turns to another geometry in the same memory: far cheaper than making a new object.
  void reset(GeometryView geometry);

  GeometryView view() const;

  /// About how much it holds now, the viewed block apart. Grows as indexes are built.
  std::size_t memory_bytes() const;

 private:
  friend class Relater;
  struct State;

  std::unique_ptr<State> state_;
};

/// For a point of that location in the area.
inline Matrix matrix_of_area_and_point(Location location) {
  return Matrix(location == Location::interior   ? "0F2FF1FF2"
                : location == Location::boundary ? "FF20F1FF2"
                                                 : "FF2FF10F2");
}

enum class RelateEngine : std::uint8_t {
  kernel,  ///< Our own, for every pair.
  geos,    ///< But for collections before GEOS 3.13, which misjudges them.
};

struct RelateCounts {
  std::uint64_t pairs = 0;
  std::uint64_t geos_pairs = 0;  ///< Those of `pairs` that GEOS decided.
};

/// Relates one pair after another. The answer and the path to it depend on the two geometries
/// alone, also if they are invalid: neither on earlier pairs nor on which comes first. It is
/// fastest with the one that has more points prepared. A pair that GEOS cannot relate throws an
/// Error that gives the cause but not the rows.
class Relater {
 public:
  explicit Relater(RelateEngine engine = RelateEngine::kernel);
  Relater(Relater&&) noexcept;
  Relater& operator=(Relater&&) noexcept;
  ~Relater();

  /// The matrix with `a` first, also of disjoint or empty geometries.
  Matrix relate(PreparedGeometry& a, GeometryView b);
  Matrix relate(PreparedGeometry& a, PreparedGeometry& b);

  /// Whether `a` stands in that relation to `b`. Stops as soon as that is settled.
  bool holds(Relation relation, PreparedGeometry& a, GeometryView b);
  bool holds(Relation relation, PreparedGeometry& a, PreparedGeometry& b);

  const RelateCounts& counts() const;

 private:
  struct State;

  std::unique_ptr<State> state_;
};

}  // namespace geoshard
