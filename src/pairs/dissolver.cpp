#include "pairs/dissolver.hpp"

#include <fmt/format.h>

#include <string>

#include "core/text.hpp"
#include "engine/group_by_key.hpp"
#include "engine/records.hpp"
#include "geoshard/error.hpp"
#include "pairs/record.hpp"
#include "pairs/shape_union.hpp"

namespace geoshard::pairs {
namespace {

struct Row {
  std::uint64_t number = 0;
  Bytes id;
  Bytes shape;
  Bytes home_shape;
  std::vector<Bytes> cells;
};

/// A row without an id stays by itself.
struct Key {
  Bytes id;
  std::uint64_t lone_row = 0;
};

}  // namespace

void Dissolver::add(const Feature& feature, Bytes home_shape) {
  push_record(held_, 0,
              Row{feature.local_row,
                  feature.id,
                  feature.geometry.bytes(),
                  home_shape,
                  {feature.kept.begin(), feature.kept.end()}});
}

std::uint64_t Dissolver::finish(const RowNumbers& numbers,
                                FunctionRef<void(const Feature&)> consume) {
  GroupByKey<Key, Row, std::uint64_t> by_id(job_.pool());
  drain_records<Row>(held_, 0, [&](Row& row) {
    row.number = numbers.of(row.number);
    by_id.add({row.id, row.id.empty() ? row.number : 0}, row, row.number);
  });
  by_id.shuffle(job_.comm());

  std::uint64_t absorbed = 0;
  std::string first_bytes;
  Row first;
  ShapeUnion shapes;
  ShapeUnion home_shapes;
  const auto add_row = [&](const Key& /*key*/, const Row& row) {
    shapes.add(row.shape);
    home_shapes.add(row.home_shape);
    if (first_bytes.empty()) {
      first_bytes = encoded(row);
      first = decoded<Row>(first_bytes);
      return;
    }
    ++absorbed;
    for (std::size_t i = 0; i < row.cells.size(); ++i) {
      if (!must_agree_[i] || row.cells[i] == first.cells[i]) continue;
      throw Error(fmt::format("--dissolve: the rows {} and {} have the id {}, but differ in a "
                              "column that is compared or summed up",
                              first.number, row.number, excerpt(row.id)),
                  "make that column part of the id, or leave out --dissolve");
    }
  };
  by_id.drain(add_row, [&](const Key& /*key*/) {
    const GeometryView shape = *shapes.take();
    const GeometryView home_shape = home_shapes.take().value_or(shape);
    const auto at_home = [&] { return std::optional(home_shape); };
    consume({first.number, first.id, shape, first.cells, at_home});
    first_bytes.clear();
  });
  return absorbed;
}

}  // namespace geoshard::pairs
