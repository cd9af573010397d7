#pragma once

#include <cstddef>

/// Compiles a function once for each width of vectors, of which the widest that the processor has
/// is called. All give the same bits, as the build contracts no multiply-add.
#if defined(__x86_64__) && !defined(__clang__)
#define GEOSHARD_VECTORISED [[gnu::target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")]]
#else
#define GEOSHARD_VECTORISED
#endif

namespace geoshard {

/// At -O2 a loop becomes vector code only if it has no branch, and its length is a known multiple.
constexpr std::size_t vector_rows = 64;

}  // namespace geoshard
