#include "io/formats/gdal/geopackage_checks.hpp"

#include <fmt/format.h>
#include <gdal.h>
#include <ogr_api.h>

#include "core/function_ref.hpp"
#include "core/quoting.hpp"
#include "io/formats/gdal/gdal.hpp"

namespace geoshard {
namespace {

void query(void* dataset, const std::string& sql, FunctionRef<void(OGRFeatureH)> take) {
  const auto release = [dataset](void* rows) { GDALDatasetReleaseResultSet(dataset, rows); };
  const std::unique_ptr<void, decltype(release)> result(
      GDALDatasetExecuteSQL(dataset, sql.c_str(), nullptr, nullptr), release);
  while (result) {
    const GdalHandle<OGR_F_Destroy> row(OGR_L_GetNextFeature(result.get()));
    if (!row) break;
    take(row.get());
  }
}

}  // namespace

std::uint64_t count_geopackage_rows(void* dataset, void* layer) {
  std::uint64_t count = 0;
  query(dataset, "SELECT count(*) FROM " + sql_name(OGR_L_GetName(layer)),
        [&count](OGRFeatureH row) { count = OGR_F_GetFieldAsInteger64(row, 0); });
  return count;
}

MistypedValues find_mistyped_numbers(void* dataset, void* layer,
                                     std::span<const ColumnRequest> columns, std::uint64_t first,
                                     std::uint64_t count) {
  MistypedValues found;
  const std::string_view number = OGR_L_GetFIDColumn(layer);
  OGRFeatureDefnH fields = OGR_L_GetLayerDefn(layer);
  for (const ColumnRequest& request : columns) {
    if (number.empty() || std::cmp_greater_equal(request.column, OGR_FD_GetFieldCount(fields)))
      continue;
    OGRFieldDefnH field = OGR_FD_GetFieldDefn(fields, static_cast<int>(request.column));
    const OGRFieldType type = OGR_Fld_GetType(field);
    if (type != OFTInteger && type != OFTInteger64 && type != OFTReal) continue;
    // By an index, the rows would come in another order.
    const std::string sql = fmt::format(
        "SELECT f + 0, CAST(v AS TEXT) FROM (SELECT {} AS f, {} AS v FROM {} NOT INDEXED "
        "LIMIT {} OFFSET {}) WHERE typeof(v) NOT IN ('null', 'integer', '{}')",
        sql_name(number), sql_name(OGR_Fld_GetNameRef(field)), sql_name(OGR_L_GetName(layer)),
        count, first, type == OFTReal ? "real" : "");
    query(dataset, sql, [&](OGRFeatureH row) {
      found[{OGR_F_GetFieldAsInteger64(row, 0), request.column}] = OGR_F_GetFieldAsString(row, 1);
    });
  }
  return found;
}

}  // namespace geoshard
