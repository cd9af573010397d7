#include "geometry/validity.hpp"

#include <fmt/format.h>

#include "geometry/members.hpp"
#include "geometry/validity/plain_area.hpp"
#include "geometry/validity/ring_sweep.hpp"

namespace geoshard {
namespace {

constexpr const char* too_few_points = "Too few points in geometry component";

/// Of the polygons in the parts from `begin` up to `end`, which must not overlap.
std::optional<Flaw> flaw_of_area(GeometryView geometry, std::size_t begin, std::size_t end) {
  thread_local PlainAreaProof proof;
  if (proof.holds(geometry, begin, end)) return std::nullopt;

  GeometryBuilder builder;
  bool has_repeats = false;
  for (std::size_t part = begin; part < end; ++part) {
    const std::span<const Point> ring = geometry.points_of(part);
    for (std::size_t i = 0; i < ring.size(); ++i) {
      if (i == 0 || ring[i] != ring[i - 1]) builder.add(ring[i]);
    }
    if (builder.open_points().size() < 4) return Flaw{too_few_points, ring[0]};
    has_repeats = has_repeats || builder.open_points().size() < ring.size();
    builder.end_part(geometry.parts()[part].kind);
  }
  const GeometryView area = builder.finish(GeometryType::multi_polygon);
  if (has_repeats && proof.holds(area, 0, end - begin)) return std::nullopt;
  return sweep_rings(area);
}

std::optional<Flaw> flaw_of(GeometryView geometry) {
  if (geometry.type() == GeometryType::multi_polygon && !geometry.empty()) {
    return flaw_of_area(geometry, 0, geometry.parts().size());
  }
  std::optional<Flaw> flaw;
  for_each_member(geometry, [&](const Member& member) {
    if (flaw || member.type == GeometryType::point) return;
    if (member.type == GeometryType::polygon) {
      flaw = flaw_of_area(geometry, member.begin, member.end);
    } else if (const auto line = geometry.points_of(member.begin); !has_length(line)) {
      flaw = {too_few_points, line[0]};
    }
  });
  return flaw;
}

}  // namespace

std::optional<std::string> invalidity_of(GeometryView geometry) {
  if (geometry.type() == GeometryType::point) return std::nullopt;
  const std::optional<Flaw> flaw = flaw_of(geometry);
  if (!flaw) return std::nullopt;
  return fmt::format("{}[{:.15g} {:.15g}]", flaw->kind, flaw->at.x, flaw->at.y);
}

bool is_valid_as_one_area(GeometryView polygons) {
  return !flaw_of_area(polygons, 0, polygons.parts().size());
}

}  // namespace geoshard
