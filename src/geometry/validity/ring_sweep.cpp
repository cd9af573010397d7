#include "geometry/validity/ring_sweep.hpp"

#include <algorithm>
#include <cstdint>
#include <memory_resource>
#include <set>
#include <vector>

#include "geometry/members.hpp"
#include "geometry/orientation.hpp"
#include "geometry/relate/crossing.hpp"
#include "geometry/shape.hpp"

namespace geoshard {
namespace {

constexpr const char* self_intersection = "Self-intersection";

/// A segment, from the end that precedes the other.
struct Edge {
  Point left;
  Point right;
  std::uint32_t ring;
  bool area_above;

  int side_of(Point point) const { return orientation(left, right, point); }
};

/// From the bottom up, for edges that the sweep line meets and that have not crossed before it.
/// Edges that overlap are equivalent.
struct Below {
  using is_transparent = void;

  bool operator()(const Edge& edge, Point point) const { return edge.side_of(point) > 0; }
  bool operator()(Point point, const Edge& edge) const { return edge.side_of(point) < 0; }
  bool operator()(const Edge& a, const Edge& b) const {
    return precedes(a.left, b.left) ? side_of_later(a, b) > 0 : side_of_later(b, a) < 0;
  }

  static int side_of_later(const Edge& earlier, const Edge& later) {
    const int side = earlier.side_of(later.left);
    return side != 0 ? side : earlier.side_of(later.right);
  }
};

struct Corner {
  Point at;
  std::uint32_t index;
  std::uint32_t ring;
};

class Sweep {
 public:
  explicit Sweep(GeometryView area) : area_(area), rings_(area.parts().size()) {
    std::uint32_t shell = 0;
    for (std::uint32_t ring = 0; ring < rings_.size(); ++ring) {
      if (area.parts()[ring].kind == Part::Kind::shell) shell = ring;
      rings_[ring] = {.shell = shell, .linked_to = ring};
    }
  }

  std::optional<Flaw> run() {
    const std::vector<Corner> corners = sorted_corners();
    for (auto first = corners.begin(), last = first; first != corners.end(); first = last) {
      while (last != corners.end() && last->at == first->at) ++last;
      if (const std::optional<Flaw> flaw = pass({first, last})) return flaw;
    }
    return misplacement_ ? misplacement_ : disconnection_;
  }

 private:
  using Edges = std::pmr::set<Edge, Below>;

  struct Ring {
    std::uint32_t shell = 0;
    std::uint32_t linked_to = 0;  ///< Leads to one ring of all that touch within its polygon.
    bool begun = false;
    bool area_on_left = false;
  };

  std::vector<Corner> sorted_corners() const {
    std::vector<Corner> corners;
    corners.reserve(area_.points().size());
    for (std::uint32_t ring = 0; ring < rings_.size(); ++ring) {
      const std::span<const Point> points = area_.points_of(ring);
      for (std::uint32_t i = 0; i + 1 < points.size(); ++i) corners.push_back({points[i], i, ring});
    }
    std::ranges::sort(corners, [](const Corner& a, const Corner& b) {
      return a.at != b.at ? precedes(a.at, b.at) : a.ring < b.ring;
    });
    return corners;
  }

  /// Moves the line past one point, at which these are the corners.
  std::optional<Flaw> pass(std::span<const Corner> corners) {
    const Point at = corners[0].at;
    rings_here_.clear();
    auto above = edges_.lower_bound(at);
    const auto below = above == edges_.begin() ? edges_.end() : std::prev(above);
    while (above != edges_.end() && above->side_of(at) == 0) {
      if (above->right == at) {
        above = edges_.erase(above);
      } else {
        rings_here_.push_back((above++)->ring);
      }
    }
    if (rings_here_.size() > 1) return Flaw{self_intersection, at};
    for (const Corner& corner : corners) {
      if (!start_edges(corner, above)) return Flaw{self_intersection, at};
      rings_here_.push_back(corner.ring);
    }
    if (!link_rings_here(at)) return Flaw{"Ring Self-intersection", at};

    const Edge* lower = below == edges_.end() ? nullptr : &*below;
    for (auto edge = lower != nullptr ? std::next(below) : edges_.begin();; ++edge) {
      if (edge == edges_.end()) return std::nullopt;
      if (lower != nullptr && segments_cross(lower->left, lower->right, edge->left, edge->right)) {
        return Flaw{self_intersection,
                    nearest_to_crossing(lower->left, lower->right, edge->left, edge->right)};
      }
      if (edge == above) return std::nullopt;
      if (const char* const kind = misplacement_ ? nullptr : misfit(lower, *edge)) {
        misplacement_ = {kind, at};
      }
      rings_[edge->ring].begun = true;
      lower = &*edge;
    }
  }

  /// False if one overlaps another edge.
  bool start_edges(const Corner& corner, Edges::iterator above) {
    const std::span<const Point> points = area_.points_of(corner.ring);
    const Point before = points[corner.index == 0 ? points.size() - 2 : corner.index - 1];
    const Point after = points[corner.index + 1];
    Ring& ring = rings_[corner.ring];
    // At its first corner a ring turns as it does on the whole.
    if (!ring.begun) {
      ring.area_on_left =
          (orientation(before, corner.at, after) > 0) == (ring.shell == corner.ring);
    }
    const auto start = [&](Point right, bool area_above) {
      if (precedes(right, corner.at)) return true;
      const std::size_t size = edges_.size();
      edges_.insert(above, {corner.at, right, corner.ring, area_above});
      return edges_.size() > size;
    };
    return start(after, ring.area_on_left) && start(before, !ring.area_on_left);
  }

  /// What is wrong if two neighbours disagree on the strip between them; else null.
  const char* misfit(const Edge* lower, const Edge& upper) const {
    const Ring& ring = rings_[upper.ring];
    const bool in_area = lower != nullptr && lower->area_above;
    const bool same_polygon = lower != nullptr && rings_[lower->ring].shell == ring.shell;
    if (upper.area_above ? !in_area : in_area && same_polygon) return nullptr;
    if (ring.begun) return self_intersection;
    if (ring.shell == upper.ring) return "Nested shells";
    return same_polygon && lower->ring != ring.shell ? "Holes are nested"
                                                     : "Hole lies outside shell";
  }

  /// False if a ring is here twice. A cycle of touching rings cuts a piece off their polygon.
  bool link_rings_here(Point at) {
    std::ranges::sort(rings_here_);
    for (std::size_t i = 1; i < rings_here_.size(); ++i) {
      const std::uint32_t a = rings_here_[i - 1];
      const std::uint32_t b = rings_here_[i];
      if (a == b) return false;
      if (rings_[a].shell != rings_[b].shell) continue;
      if (root_of(a) == root_of(b) && !disconnection_) {
        disconnection_ = {"Interior is disconnected", at};
      }
      rings_[root_of(b)].linked_to = root_of(a);
    }
    return true;
  }

  std::uint32_t root_of(std::uint32_t ring) {
    while (rings_[ring].linked_to != ring) {
      ring = rings_[ring].linked_to = rings_[rings_[ring].linked_to].linked_to;
    }
    return ring;
  }

  GeometryView area_;
  std::vector<Ring> rings_;
  std::pmr::unsynchronized_pool_resource pool_;
  Edges edges_{&pool_};
  std::vector<std::uint32_t> rings_here_;

  // Named only if no rings cross, since those that do are misplaced and form cycles too.
  std::optional<Flaw> misplacement_;
  std::optional<Flaw> disconnection_;
};

}  // namespace

std::optional<Flaw> sweep_rings(GeometryView area) { return Sweep(area).run(); }

}  // namespace geoshard
