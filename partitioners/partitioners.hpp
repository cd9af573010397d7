#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "geoshard/partitioner.hpp"

namespace geoshard {

/// The methods that cut the plane: grid, quadtree, kdb, str, bsp, hilbert and z-order.
std::vector<std::string> partitioner_names();

/// Throws a UsageError for any other name.
std::unique_ptr<Partitioner> make_partitioner(std::string_view name);

/// As bsp, but with cells of about the shape of a box of that size.
std::unique_ptr<Partitioner> make_bsp_partitioner(double width, double height);

/// The rank of each cell. The costliest cell goes first, each to the rank with least so far.
std::vector<int> assign_to_ranks(std::span<const double> cell_costs, int ranks);

}  // namespace geoshard
