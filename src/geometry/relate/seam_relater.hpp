#pragma once

#include <algorithm>
#include <array>
#include <optional>

#include "geometry/globe/antimeridian.hpp"
#include "geometry/relate/relate.hpp"
#include "geometry/relate/seam_trace.hpp"

namespace geoshard {

/// The box by which a shape of the map meets all that it may touch: one that reaches 180 is drawn
/// out to -180.
inline Box box_across_seam(Box box) {
  if (box.max_x >= 180) box.min_x = std::min(box.min_x, -180.0);
  return box;
}

/// Relates shapes of the map as they lie on the globe, where the seam is no boundary. Their blocks
/// may hold `box_across_seam` for a box.
class SeamRelater {
 public:
  explicit SeamRelater(Relater& relater) : relater_(relater) {}

  /// Sets the first shape of the pairs to come. Its block must outlast them.
  void prepare(GeometryView geometry) { first_.reset(geometry); }

  /// If not, the Relater is right by itself.
  bool is_needed_for(GeometryView second) const {
    return first_.touches_seam || is_on_seam(second.box());
  }

  Matrix relate(GeometryView second);

 private:
  /// A prepared geometry with its own memory, made when a pair first needs it.
  struct Form {
    bool is_ready = false;
    GeometryBuilder builder;
    std::optional<PreparedGeometry> prepared;

    PreparedGeometry& set(GeometryView geometry);
  };

  /// A shape on the two maps: the usual one, and the one turned by 180 degrees.
  struct Operand {
    void reset(GeometryView shape) {
      geometry = shape;
      touches_seam = is_on_seam(shape.box());
      facts.reset();
      trace.reset();
      for (Form& form : forms) form.is_ready = false;
    }

    struct Facts {
      bool has_lines = false;
      bool touches_greenwich = false;
    };

    const Facts& about();
    PreparedGeometry& on_map(bool turned);

    /// Fills the last three members.
    void take_apart();

    std::optional<GeometryView> geometry;
    bool touches_seam = false;
    std::optional<Facts> facts;
    std::array<Form, 2> forms;
    std::optional<SeamTrace> trace;
    Form inner;           ///< Without the points and lines that lie on the seam.
    Form inner_boundary;  ///< Without what lies on the map's border.
  };

  Matrix relate_apart();

  Relater& relater_;
  Operand first_;
  Operand second_;
};

}  // namespace geoshard
