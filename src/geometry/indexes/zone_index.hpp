#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>

#include "core/function_ref.hpp"
#include "geometry/geometry.hpp"

namespace geoshard {

class Shape;

/// Finds the zone that a point lies in, exactly. Lookups fill in indexes, so one thread at a time.
class ZoneIndex {
 public:
  /// Zones may be of any type, or empty. Their blocks must outlast the index; the span need not.
  explicit ZoneIndex(std::span<const GeometryView> zones);
  ZoneIndex(ZoneIndex&&) noexcept;
  ZoneIndex& operator=(ZoneIndex&&) noexcept;
  ~ZoneIndex();

  /// The position of the first zone that has the point in its interior or on its boundary.
  std::optional<std::size_t> first_covering(Point point) const;

  /// Visits the zones whose boxes meet the window; a collection member by member.
  void search(const Box& window, FunctionRef<void(std::size_t zone, Shape&)> visit) const;

 private:
  struct State;

  std::unique_ptr<State> state_;
};

}  // namespace geoshard
