#pragma once

#include <array>
#include <cstdint>
#include <set>
#include <vector>

#include "geometry/relate/crossing.hpp"
#include "geometry/relate/matrix.hpp"
#include "geometry/relate/mixture.hpp"

namespace geoshard {

/// Relates any two geometries exactly, each as the union of its members. Their segments cut the
/// plane into nodes, edges and faces, and every edge and face lies at some node, so a walk round
/// each node finds all that the matrix holds. Slower than the Kernel, which needs no crossing's
/// place.
class Arrangement {
 public:
  Matrix relate(const Mixture& a, const Mixture& b);

 private:
  struct Segment {
    Point from;
    Point to;
    std::uint32_t part;
  };

  /// A segment that leaves the current node. `from` lies at or behind that.
  struct Ray : Segment {
    int side;
  };

  /// One geometry of the pair, and its polygons that hold the current sector of the current node.
  struct Side {
    const Mixture* mixture = nullptr;
    std::vector<char> holds;
    std::vector<std::uint32_t> toggled;
    int polygons_here = 0;

    bool is_ring(std::uint32_t part) const {
      return mixture->view.parts()[part].kind >= Part::Kind::shell;
    }
    void toggle(std::uint32_t ring);
    void leave_node();
  };

  void note(int side, Location own, Location other, int dimension);
  int noted(int side, Location own, Location other) const;
  bool is_complete(int side, Location in_other) const;

  void note_what_boxes_prove(int side);
  void visit_contacts();
  bool visit_contact(const Segment& of_a, const Segment& of_b);
  void visit_contacts_of_tangles();
  void visit_stops(int side);
  void visit_own_nodes(int side);
  void visit_meeting(const Segment& first, const Segment& second, int side);
  void visit_vertex(Point vertex, int side);
  void visit(const Spot& node, int side);

  void gather(const Spot& node, int side);
  const Mixture::Stop* stop_at(const Spot& node, int side) const;
  void walk_round(const Spot& node);

  std::array<Side, 2> sides_;
  Box common_;
  Matrix matrix_;
  std::set<Point, decltype(&precedes)> visited_{precedes};
  std::vector<Ray> rays_;
};

}  // namespace geoshard
