#include "core/system/io_counts.hpp"

namespace geoshard {

IoCounts& io_counts() {
  static IoCounts counts;
  return counts;
}

}  // namespace geoshard
