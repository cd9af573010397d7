#include "jobs/hexbin/grid.hpp"

#ifdef GEOSHARD_HAS_H3
#include <h3/h3api.h>
#endif

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "core/not_built.hpp"
#include "core/require.hpp"
#include "core/text.hpp"
#include "core/vectorised.hpp"
#include "geometry/globe/curve.hpp"
#include "geoshard/error.hpp"
#include "jobs/hexbin/geohex.hpp"

namespace geoshard::hexbin {
namespace {

class GeohexGrid : public Grid {
 public:
  void locate(std::span<const double> lon, std::span<const double> lat, std::span<const int> levels,
              std::span<std::vector<Place>> places) override {
    const auto covered = [lat](std::size_t row) {
      return std::abs(lat[row]) <= geohex::latitude_limit;
    };
    locators_.clear();
    for (std::size_t i = 0; i < levels.size(); ++i) {
      locators_.emplace_back(levels[i]);
      places[i].resize(lon.size());
    }
    for (std::size_t first = 0; first < lon.size(); first += vector_rows) {
      const std::size_t count = std::min(vector_rows, lon.size() - first);
      for (std::size_t i = 0, row = first; i < count; ++i, ++row) {
        // The origin lies on a line of every level, so the locators leave it undecided.
        const geohex::Projected position =
            covered(row) ? geohex::project(lon[row], lat[row]) : geohex::Projected();
        chunk_.rising[i] = position.rising;
        chunk_.falling[i] = position.falling;
      }
      for (std::size_t level = 0; level < levels.size(); ++level) {
        Place* const place = places[level].data();
        const bool are_all_found = locate_chunk(locators_[level], chunk_);
        std::copy_n(chunk_.places.begin(), count, place + first);
        for (std::size_t row = first; !are_all_found && row < first + count; ++row) {
          if (place[row] == no_place && covered(row))
            place[row] = place_of(geohex::zone_at(lon[row], lat[row], levels[level]));
        }
      }
    }
  }

  Cell cell_at(Place place) const override {
    const auto axis = [](Place bits) {
      return static_cast<std::int64_t>(bits % (Place{1} << axis_bits)) - axis_bias;
    };
    return cell_of({level_of(place), axis(place >> axis_bits), axis(place)});
  }

  std::optional<Cell> parse(std::string_view code) const override {
    const auto zone = geohex::parse_code(code);
    return zone ? std::optional(cell_of(*zone)) : std::nullopt;
  }

  int level_of(Cell cell) const override { return static_cast<int>(cell >> level_shift); }

  void append_code(std::string& out, Cell cell) const override {
    geohex::append_code(out, number_of(cell), level_of(cell));
  }

  double area_km2(Cell cell) const override { return geohex::area_km2(zone_of(cell)); }

  void find_vertices(Cell cell, std::vector<Point>& vertices) const override {
    const auto clockwise = geohex::corners(zone_of(cell));
    vertices.assign(clockwise.rbegin(), clockwise.rend());
  }

  Point middle_of(Point a, Point b) const override { return geohex::middle(a, b); }

 private:
  // Below the level come a place's two axes, or a cell's code number.
  static constexpr int axis_bits = 29;
  static constexpr int level_shift = 2 * axis_bits;
  static constexpr std::int64_t axis_bias = std::int64_t{1} << (axis_bits - 1);

  [[gnu::always_inline]] static Place place_of(const geohex::Zone& zone) {
    return (static_cast<Place>(zone.level) << level_shift) |
           (static_cast<Place>(zone.x + axis_bias) << axis_bits) |
           static_cast<Place>(zone.y + axis_bias);
  }

  static Cell cell_of(const geohex::Zone& zone) {
    return (static_cast<Cell>(zone.level) << level_shift) | geohex::code_number(zone);
  }

  static std::uint64_t number_of(Cell cell) { return cell % (Cell{1} << level_shift); }

  geohex::Zone zone_of(Cell cell) const {
    return geohex::zone_numbered(number_of(cell), level_of(cell));
  }

  struct Chunk {
    std::array<double, vector_rows> rising{};
    std::array<double, vector_rows> falling{};
    std::array<Place, vector_rows> places{};
  };

  /// False if it has left a position undecided, with no place.
  GEOSHARD_VECTORISED static bool locate_chunk(geohex::Locator locator, Chunk& chunk) {
    Place all_found = ~no_place;
    for (std::size_t i = 0; i < vector_rows; ++i) {
      geohex::Zone zone;
      const Place found =
          locator.find({chunk.rising[i], chunk.falling[i]}, zone) ? ~no_place : no_place;
      chunk.places[i] = place_of(zone) & found;
      all_found &= found;
    }
    return all_found != no_place;
  }

  std::vector<geohex::Locator> locators_;
  Chunk chunk_;
};

#ifdef GEOSHARD_HAS_H3

/// An H3 index serves as both place and cell.
class H3Grid : public Grid {
 public:
  void locate(std::span<const double> lon, std::span<const double> lat, std::span<const int> levels,
              std::span<std::vector<Place>> places) override {
    for (std::size_t i = 0; i < levels.size(); ++i) {
      places[i].resize(lon.size());
      for (std::size_t row = 0; row < lon.size(); ++row) {
        const LatLng position{degsToRads(lat[row]), degsToRads(lon[row])};
        check(latLngToCell(&position, levels[i], &places[i][row]));
      }
    }
  }

  Cell cell_at(Place place) const override { return place; }

  std::optional<Cell> parse(std::string_view code) const override {
    Cell cell = 0;
    const char* const end = code.data() + code.size();
    if (std::from_chars(code.data(), end, cell, 16).ptr != end) return std::nullopt;
    return isValidCell(cell) != 0 ? std::optional(cell) : std::nullopt;
  }

  int level_of(Cell cell) const override { return getResolution(cell); }

  void append_code(std::string& out, Cell cell) const override {
    std::array<char, 16> code{};
    out.append(code.data(), std::to_chars(code.begin(), code.end(), cell, 16).ptr);
  }

  double area_km2(Cell cell) const override {
    double area = 0;
    check(cellAreaKm2(cell, &area));
    return area;
  }

  void find_vertices(Cell cell, std::vector<Point>& vertices) const override {
    CellBoundary boundary;
    check(cellToBoundary(cell, &boundary));
    vertices.clear();
    for (const LatLng& corner : std::span(boundary.verts, boundary.numVerts)) {
      vertices.push_back({radsToDegs(corner.lng), radsToDegs(corner.lat)});
    }
  }

  Point middle_of(Point a, Point b) const override { return middle_on_sphere(a, b); }

 private:
  static void check(H3Error code) {
    if (code != E_SUCCESS) throw Error("the H3 library failed with code " + std::to_string(code));
  }
};

#endif

}  // namespace

void Grid::find_corners(Cell cell, std::vector<Point>& corners, double precision) const {
  find_vertices(cell, corners);
  corners.push_back(corners.front());
  const auto middle = [this](Point a, Point b) { return middle_of(a, b); };
  const auto itself = [](Point point) { return point; };
  corners = trace(corners, {.middle = middle, .image = itself, .precision = precision});
  corners.pop_back();
}

std::unique_ptr<Grid> make_grid(const std::string& name) {
  if (name == "geohex") return std::make_unique<GeohexGrid>();
  require(name == "h3", "unknown --grid " + excerpt(name), "choose geohex or h3");
#ifdef GEOSHARD_HAS_H3
  return std::make_unique<H3Grid>();
#else
  throw not_built("H3", "the package h3 (version 4)");
#endif
}

}  // namespace geoshard::hexbin
