#include "jobs/visits/zone_totals.hpp"

#include <algorithm>
#include <string>

#include "core/sort_key.hpp"
#include "geometry/globe/crs.hpp"
#include "io/write/period_value.hpp"
#include "movement/zones/zones.hpp"

namespace geoshard::visits {
namespace {

std::optional<Calendar> calendar_of(const VisitsOptions& options) {
  if (options.period.empty()) return std::nullopt;
  return Calendar(options.period, options.movement.positions.timezone);
}

TableLayout layout_of(const std::optional<Calendar>& calendar) {
  using enum ValueType;
  std::vector<Column> columns{{"zone", text},        {"visits", integer},
                              {"objects", integer},  {"duration_s", real},
                              {"length_m", real, 3}, {"mean_speed_km_h", real, 3},
                              {"geometry", geometry}};
  if (calendar) columns.insert(columns.begin() + 1, {"period", calendar->type()});
  return {"totals", columns, wgs84};
}

}  // namespace

void ZoneTotals::Total::merge(const Total& other) {
  visits += other.visits;
  objects += other.objects;
  duration_us.merge(other.duration_us);
  length_m.merge(other.length_m);
  shapes.insert(other.shapes.begin(), other.shapes.end());
}

ZoneTotals::ZoneTotals(Job& job, const VisitsOptions& options, SpreadLayer& zones)
    : job_(job),
      calendar_(calendar_of(options)),
      table_(job, options.totals, layout_of(calendar_)),
      totals_(job.pool(), job.working_bytes() / 8),
      shares_(job) {
  if (!table_.draws()) return;
  zones.for_each([this](const Layer::Row& row) {
    totals_.add_combined({zone_name(row), of_shapes}, {.shapes = {{row.number, row.block}}});
  });
}

void ZoneTotals::add(const Track& track, std::span<const Visit> visits) {
  shares_.clear();
  for (std::size_t i = 0; i < visits.size(); ++i) {
    const std::int64_t leave_us = visits[i].leave_us;
    std::int64_t from_us = visits[i].enter_us;
    double from_m = track.travelled_m(visits[i].enter);
    do {
      const std::int64_t to_us =
          calendar_ ? std::min(calendar_->next_border_us(from_us), leave_us) : leave_us;
      const double to_m = track.travelled_m(
          to_us == leave_us ? visits[i].leave : track.at_time(to_us, {0, track.size() - 1}));
      shares_.push_back({visits[i].zone, calendar_ ? calendar_->period_of(from_us) : 0, i,
                         to_us - from_us, to_m - from_m});
      from_us = to_us;
      from_m = to_m;
    } while (from_us < leave_us);
  }

  std::ranges::sort(shares_.all(), {}, [](const Share& share) {
    return std::tie(share.zone, share.period, share.visit);
  });
  const auto key_of = [this](std::size_t i) { return Key{shares_[i].zone, shares_[i].period}; };
  totals_.update_all(shares_.size(), key_of, [&](Total& total, std::size_t i) {
    const bool is_first = i == 0 || key_of(i) != key_of(i - 1);
    if (is_first) ++total.objects;
    if (is_first || shares_[i].visit != shares_[i - 1].visit) ++total.visits;
    total.duration_us.add_integer(shares_[i].duration_us);
    total.length_m.add(shares_[i].length_m);
  });
}

void ZoneTotals::finish() {
  totals_.shuffle<Bytes>(job_.comm());
  Total of_zone;
  GeometryBuilder union_builder;
  std::optional<GeometryView> shape;
  const auto draw = [&](GeometryBuilder& /*builder*/) {
    if (shape) return *shape;
    std::vector<GeometryView> members;
    members.reserve(of_zone.shapes.size());
    for (const auto& [row, block] : of_zone.shapes)
      members.emplace_back(reinterpret_cast<const char*>(block.data()));
    return *(shape = united(members, union_builder));
  };
  SortKey order;
  std::string period_name;
  totals_.drain([&](const Key& key, Total&& total) {
    const auto& [zone, period] = key;
    if (period == of_shapes) {
      of_zone = std::move(total);
      return shape.reset();
    }
    const double duration_s = total.duration_us.value() / second_us;
    const double length_m = total.length_m.value();
    table_.append({zone});
    if (calendar_)
      table_.append({period_value(*calendar_, static_cast<Calendar::Period>(period), period_name)});
    table_.append({count_value(total.visits), count_value(total.objects), duration_s, length_m,
                   duration_s > 0 ? length_m / duration_s * 3.6 : Value()});
    table_.end_row(order.clear().text(zone).integer(period), draw);
  });
  table_.finish();
}

}  // namespace geoshard::visits
