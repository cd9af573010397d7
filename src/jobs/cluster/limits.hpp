#pragma once

#include <algorithm>
#include <cstdint>
#include <string>

#include "core/numbers/quantity.hpp"
#include "engine/job.hpp"
#include "geoshard/error.hpp"

namespace geoshard::cluster {

/// The most that one thing may take which has to be in memory whole, such as a trajectory. Below
/// 16 MiB it is small beside the program itself; the upper bound keeps its indices within 32 bits.
inline std::uint64_t indivisible_bytes(const Job& job) {
  return std::clamp<std::uint64_t>(job.working_bytes() / 2, 16 << 20, std::uint64_t{4} << 30);
}

[[noreturn]] inline void refuse_size(const Job& job, const std::string& what,
                                     const std::string& remedy) {
  throw Error(what + " would take more than " +
                  format_size(static_cast<double>(indivisible_bytes(job))) + " on one rank",
              remedy + ", or raise --memory");
}

}  // namespace geoshard::cluster
