#include "io/formats/arrow/parquet_ranges.hpp"

#include <parquet/geospatial/statistics.h>
#include <parquet/statistics.h>

#include <cmath>

#include "core/time/time.hpp"

namespace geoshard {
namespace {

using Meaning = ArrowField::Meaning;
using Numbers = std::pair<long double, long double>;

template <class Typed>
auto ends_of(const parquet::Statistics& statistics) {
  const auto& typed = static_cast<const Typed&>(statistics);
  return std::pair(typed.min(), typed.max());
}

std::optional<Numbers> stored_numbers(const parquet::Statistics& statistics) {
  if (statistics.descr()->sort_order() != parquet::SortOrder::SIGNED) return std::nullopt;
  switch (statistics.physical_type()) {
    case parquet::Type::INT32:
      return ends_of<parquet::Int32Statistics>(statistics);
    case parquet::Type::INT64:
      return ends_of<parquet::Int64Statistics>(statistics);
    case parquet::Type::DOUBLE:
      return ends_of<parquet::DoubleStatistics>(statistics);
    case parquet::Type::FLOAT: {
      // As text, a float has its fewest digits.
      const auto [least, greatest] = ends_of<parquet::FloatStatistics>(statistics);
      return Numbers(std::nextafter(least, -INFINITY), std::nextafter(greatest, INFINITY));
    }
    default:
      return std::nullopt;
  }
}

/// Arrow may give a time in another unit than it is stored in.
std::optional<long double> stored_unit_us(const parquet::LogicalType& type) {
  if (type.is_date()) return day_us;
  if (!type.is_timestamp()) return std::nullopt;
  const auto unit = static_cast<const parquet::TimestampLogicalType&>(type).time_unit();
  using Unit = parquet::LogicalType::TimeUnit;
  return unit == Unit::MILLIS ? 1e3L : unit == Unit::MICROS ? 1 : 1e-3L;
}

}  // namespace

std::optional<ValueRange> range_in_group(const parquet::RowGroupMetaData& group,
                                         const ArrowField& field) {
  if (field.leaves != 1 || field.members != 1 || field.shapes) return std::nullopt;
  const std::shared_ptr<parquet::Statistics> statistics =
      group.ColumnChunk(field.leaf)->statistics();
  if (!statistics || !statistics->HasMinMax()) return std::nullopt;
  if (field.meaning == Meaning::text && statistics->physical_type() == parquet::Type::BYTE_ARRAY) {
    return ValueRange{ValueRange::Kind::text, 0, 0, statistics->EncodeMin(),
                      statistics->EncodeMax()};
  }
  const std::optional<Numbers> stored = stored_numbers(*statistics);
  if (!stored || !std::isfinite(stored->first) || !std::isfinite(stored->second))
    return std::nullopt;
  const auto [least, greatest] = *stored;
  if (field.meaning == Meaning::plain) return ValueRange{ValueRange::Kind::number, least, greatest};
  if (field.meaning == Meaning::decimal) {
    const long double unit = std::pow(10.0L, -field.decimals);
    const long double slack = 1 + (std::max(-least, greatest) * 1e-15L);
    return ValueRange{ValueRange::Kind::number, (least - slack) * unit, (greatest + slack) * unit};
  }
  const auto unit_us = stored_unit_us(*statistics->descr()->logical_type());
  if (!unit_us) return std::nullopt;
  const long double slack_us = field.meaning == Meaning::timestamp && field.in_utc ? 1 : day_us;
  return ValueRange{ValueRange::Kind::time, (least * *unit_us) - slack_us,
                    (greatest * *unit_us) + slack_us};
}

std::optional<Box> box_in_group(const parquet::RowGroupMetaData& group, const ArrowField& field) {
  const auto statistics = group.ColumnChunk(field.leaf)->geo_statistics();
  if (!statistics || !statistics->is_valid()) return std::nullopt;
  if (!statistics->dimension_valid()[0] || !statistics->dimension_valid()[1]) return std::nullopt;
  const auto least = statistics->lower_bound();
  const auto greatest = statistics->upper_bound();
  return Box{least[0], least[1], greatest[0], greatest[1]};
}

}  // namespace geoshard
