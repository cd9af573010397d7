#include "geometry/relate/relate.hpp"

#include <optional>

#include "geometry/geos.hpp"
#include "geometry/relate/arrangement.hpp"
#include "geometry/relate/kernel.hpp"
#include "geometry/shape.hpp"

namespace geoshard {
namespace {

/// On invalid input both engines may answer differently with the sides swapped, so they always get
/// a pair in this order. It also puts first the side that is worth preparing.
bool goes_first(GeometryView a, GeometryView b) {
  if (a.points().size() != b.points().size()) return a.points().size() > b.points().size();
  return a.bytes() <= b.bytes();
}

/// Two copies of one geometry have no order, yet if it is invalid GEOS may tell them apart.
Matrix symmetric(Matrix matrix) {
  const auto locations = {Location::interior, Location::boundary, Location::exterior};
  for (const Location first : locations) {
    for (const Location second : locations) {
      matrix.raise(first, second, matrix.dimension(second, first));
    }
  }
  return matrix;
}

}  // namespace

struct PreparedGeometry::State {
  explicit State(GeometryView geometry) : shape(geometry) {}

  GeosGeometry& in_geos() {
    if (!geos) geos.emplace(shape.view());
    return *geos;
  }

  const Mixture& as_mixture() {
    if (!mixture) mixture.emplace(shape);
    return *mixture;
  }

  Shape shape;
  std::optional<Mixture> mixture;
  std::optional<GeosGeometry> geos;
};

PreparedGeometry::PreparedGeometry(GeometryView geometry)
    : state_(std::make_unique<State>(geometry)) {}
PreparedGeometry::PreparedGeometry(PreparedGeometry&&) noexcept = default;
PreparedGeometry& PreparedGeometry::operator=(PreparedGeometry&&) noexcept = default;
PreparedGeometry::~PreparedGeometry() = default;

void PreparedGeometry::reset(GeometryView geometry) {
  state_->shape.reset(geometry);
  state_->mixture.reset();
  state_->geos.reset();
}

GeometryView PreparedGeometry::view() const { return state_->shape.view(); }

std::size_t PreparedGeometry::memory_bytes() const {
  const std::size_t geos_points = state_->geos ? view().points().size() : 0;
  return sizeof(State) + state_->shape.memory_bytes() +
         geos_points * GeosGeometry::bytes_per_point +
         (state_->mixture ? state_->mixture->memory_bytes() : 0);
}

struct Relater::State {
  explicit State(RelateEngine chosen) : engine(chosen) {}

  PreparedGeometry& prepare_for_one_pair(GeometryView geometry) {
    if (spare) {
      spare->reset(geometry);
    } else {
      spare.emplace(geometry);
    }
    return *spare;
  }

  Matrix relate_in_geos(PreparedGeometry::State& a, PreparedGeometry::State& b) {
    ++counts.geos_pairs;
    const Matrix matrix = a.in_geos().relate(b.in_geos());
    return a.shape.view().bytes() == b.shape.view().bytes() ? symmetric(matrix) : matrix;
  }

  bool is_for_geos(PreparedGeometry::State& a, PreparedGeometry::State& b) const {
    return engine == RelateEngine::geos &&
           (has_relate_ng() || (a.shape.view().type() != GeometryType::collection &&
                                b.shape.view().type() != GeometryType::collection));
  }

  /// The most common pair of all needs nothing of the kernel but one look-up.
  bool is_point_to_area(PreparedGeometry::State& a, GeometryView b) const {
    return b.points().size() == 1 && engine == RelateEngine::kernel && a.shape.dimension() == 2 &&
           a.shape.is_uniform();
  }

  Matrix relate_point(PreparedGeometry::State& area, Point point) {
    ++counts.pairs;
    return matrix_of_area_and_point(area.shape.locate(point));
  }

  Matrix relate(PreparedGeometry::State& a, PreparedGeometry::State& b) {
    ++counts.pairs;
    if (is_for_geos(a, b)) return relate_in_geos(a, b);
    if (const auto matrix = kernel.relate(a.shape, b.shape)) return *matrix;
    return arrangement.relate(a.as_mixture(), b.as_mixture());
  }

  bool holds(Relation relation, PreparedGeometry::State& a, PreparedGeometry::State& b) {
    ++counts.pairs;
    if (is_for_geos(a, b)) return relate_in_geos(a, b).holds(relation);
    if (const auto answer = kernel.holds(relation, a.shape, b.shape)) return *answer;
    return arrangement.relate(a.as_mixture(), b.as_mixture()).holds(relation);
  }

  RelateEngine engine;
  RelateCounts counts;
  Kernel kernel;
  Arrangement arrangement;
  std::optional<PreparedGeometry> spare;
};

Relater::Relater(RelateEngine engine) : state_(std::make_unique<State>(engine)) {}
Relater::Relater(Relater&&) noexcept = default;
Relater& Relater::operator=(Relater&&) noexcept = default;
Relater::~Relater() = default;

Matrix Relater::relate(PreparedGeometry& a, GeometryView b) {
  if (state_->is_point_to_area(*a.state_, b)) return state_->relate_point(*a.state_, b.points()[0]);
  return relate(a, state_->prepare_for_one_pair(b));
}

Matrix Relater::relate(PreparedGeometry& a, PreparedGeometry& b) {
  if (goes_first(a.view(), b.view())) return state_->relate(*a.state_, *b.state_);
  return state_->relate(*b.state_, *a.state_).transposed();
}

bool Relater::holds(Relation relation, PreparedGeometry& a, GeometryView b) {
  if (state_->is_point_to_area(*a.state_, b))
    return state_->relate_point(*a.state_, b.points()[0]).holds(relation);
  return holds(relation, a, state_->prepare_for_one_pair(b));
}

bool Relater::holds(Relation relation, PreparedGeometry& a, PreparedGeometry& b) {
  if (goes_first(a.view(), b.view())) return state_->holds(relation, *a.state_, *b.state_);
  return state_->holds(converse(relation), *b.state_, *a.state_);
}

const RelateCounts& Relater::counts() const { return state_->counts; }

}  // namespace geoshard
