#include "movement/zones/zone_sample.hpp"

#include "core/sort_key.hpp"
#include "geometry/globe/crs.hpp"
#include "io/write/table_sample.hpp"

namespace geoshard {
namespace {

TableLayout zone_layout(const std::string& crs) {
  return {"zones", {{"zone"}, {"geometry", ValueType::geometry}}, crs};
}

void add(TableSample& sample, const Layer::Row& row, std::string_view name) {
  const Value values[] = {name, row.geometry()};
  sample.add(SortKey().natural(row.number), values);
}

}  // namespace

void sample_zones(Job& job, const Zones& zones) {
  if (!is_sampled(job)) return;
  TableSample sample(job, zone_layout(zones.layer().crs));
  const std::vector<Layer::Row>& rows = zones.layer().rows;
  // Every rank has them all.
  for (std::size_t i = job.comm().rank(); i < rows.size(); i += job.comm().size())
    add(sample, rows[i], zones.name(zones.zone_of_row(i)));
  sample.finish();
}

void sample_zones(Job& job, SpreadLayer& zones) {
  if (!is_sampled(job)) return;
  TableSample sample(job, zone_layout(wgs84));
  zones.for_each([&sample](const Layer::Row& row) { add(sample, row, zone_name(row)); });
  sample.finish();
}

}  // namespace geoshard
