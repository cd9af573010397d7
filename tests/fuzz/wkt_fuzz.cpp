// Any bytes are either refused with an Error or give a geometry that survives WKT and WKB.

#include <cstdint>
#include <cstdlib>
#include <optional>
#include <string>

#include "geometry/well_known/wkb.hpp"
#include "geometry/well_known/wkt.hpp"
#include "geoshard/error.hpp"

namespace {

using namespace geoshard;

void check_round_trips(GeometryView geometry) {
  GeometryBuilder builder;
  std::string wkt;
  append_wkt(wkt, geometry);
  if (read_wkt(wkt, builder).bytes() != geometry.bytes()) std::abort();
  std::string wkb;
  append_wkb(wkb, geometry);
  if (read_wkb(wkb, builder).bytes() != geometry.bytes()) std::abort();
}

template <class Read>
std::optional<GeometryView> unless_refused(const Read& read, Bytes input,
                                           GeometryBuilder& builder) {
  try {
    return read(input, builder);
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const Bytes input(reinterpret_cast<const char*>(data), size);
  GeometryBuilder builder;
  using Read = GeometryView(Bytes, GeometryBuilder&);
  for (Read* const read : std::initializer_list<Read*>{read_wkt, read_wkb}) {
    if (const auto geometry = unless_refused(read, input, builder)) check_round_trips(*geometry);
  }
  return 0;
}
