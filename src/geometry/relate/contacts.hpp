#pragma once

#include <cstdint>
#include <vector>

#include "geometry/shape.hpp"

namespace geoshard {

/// A segment that is taken to pass through a node which lies within rounding distance of it.
struct Bend {
  Point node;
  Point from;
  Point to;
};

/// How the segments of two shapes meet.
struct Contacts {
  /// Two segments cross at a point that is a vertex of neither shape.
  bool crossing = false;

  /// Two segments have more than a point in common.
  bool overlap = false;

  /// The vertices of either shape that lie on the other, once each, save those within runs of equal
  /// segments. Complete only without a crossing, which tells all that they could.
  std::vector<Point> nodes;

  /// Two segments that cross within rounding distance of a vertex were most likely meant to meet
  /// there. The crossing, rounded to doubles, is then a node at which both bend. Sorted by node;
  /// beside a crossing, complete only for the ends of lines.
  std::vector<Bend> bends;

  bool any() const { return crossing || overlap || !nodes.empty(); }
};

/// How much of the contacts is wanted.
enum class Until : std::uint8_t { first_contact, first_crossing, complete };

/// Finds the contacts of one pair of lines or areas after another, in the same memory.
class ContactFinder {
 public:
  /// The result lasts until the next call. `b` is indexed only if `a` comes near it.
  const Contacts& find(Shape& a, Shape& b, Until until);

 private:
  /// One shape of the pair, with marks on the segments that the other is known to have too.
  class Side {
   public:
    void start(Shape& next);
    void mark_shared(std::uint32_t begin, std::uint32_t end);
    bool is_shared(std::uint32_t segment) const { return marks_[segment] != 0; }
    bool is_shared(const Chain& chain) const;
    bool is_in_latest_run(BoxTree::Node node) const;

    Shape* shape = nullptr;
    const SegmentTree* tree = nullptr;
    const Point* points = nullptr;

   private:
    std::vector<char> marks_;
    std::vector<BoxTree::Range> marked_;  ///< What to wipe for the next pair.
  };

  bool done() const;
  bool search_by_boxes();
  void search_for_overlap();
  void search_at_ends_of(Shape& line);
  void compare_if_near(SegmentId segment_a, SegmentId segment_b);
  void compare_leaves(std::uint32_t leaf_a, std::uint32_t leaf_b);
  void compare_segments(SegmentId segment_a, SegmentId segment_b);
  void follow_shared_run(SegmentId a, SegmentId b, bool reversed);
  void add_collinear(const Point* a, const Point* b);
  void add_crossing(const Point* a, const Point* b);
  void add_rounded_crossing(const Point* a, const Point* b);
  void add_node(Point node);

  Side a_;
  Side b_;
  Until until_ = Until::complete;
  Contacts contacts_;
};

}  // namespace geoshard
