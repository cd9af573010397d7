#include "jobs/traffic/made_up_city.hpp"

#include <fmt/format.h>

#include <array>
#include <queue>
#include <tuple>

#include "core/hash.hpp"
#include "core/time/time.hpp"
#include "movement/events/event.hpp"

namespace geoshard::traffic {
namespace {

constexpr std::array boroughs{"Centre", "Airport", "Harbour", "Hills", "Old Town", "Riverside"};
constexpr std::int64_t zones_per_borough = 44;
constexpr std::int64_t zone_count = zones_per_borough * boroughs.size();

class Dice {
 public:
  explicit Dice(std::uint64_t seed) : state_(mix(seed)) {}

  std::int64_t below(std::int64_t limit) {
    return static_cast<std::int64_t>(mix(state_ += 0x9e3779b97f4a7c15) % limit);
  }

  /// A zone that lies in the centre with about that chance.
  std::int64_t zone(std::int64_t percent) {
    return 1 + below(below(100) < percent ? zones_per_borough : zone_count);
  }

 private:
  std::uint64_t state_;
};

struct Pending {
  std::int64_t sent_s;
  std::uint64_t trip;
  bool is_end;
  std::int64_t time_s;
  std::int64_t zone;
  std::int64_t passengers;
  std::int64_t duration_s;

  bool operator>(const Pending& other) const {
    return std::tie(sent_s, trip, is_end) > std::tie(other.sent_s, other.trip, other.is_end);
  }
};

void append_line(std::string& out, const Pending& event) {
  fmt::format_to(std::back_inserter(out), "{},{:d},", event.trip, event.is_end);
  append_time(out, event.time_s * second_us);
  out.insert(out.size() - 1, ".000");
  const std::int64_t ride_s = event.is_end ? event.duration_s : 0;
  fmt::format_to(std::back_inserter(out), ",{},{},{}.{},{:d},{}.{},{}\n", event.zone,
                 event.passengers, ride_s / 300, ride_s / 30 % 10, event.is_end, ride_s / 60,
                 ride_s / 6 % 10, 1 + (event.trip % 2));
}

}  // namespace

std::string made_up_zones() {
  std::string table = "LocationID,Borough,Zone\n";
  for (std::int64_t i = 0; i < zone_count; ++i) {
    table += fmt::format("{0},{1},{1} {2}\n", i + 1, boroughs[i / zones_per_borough],
                         (i % zones_per_borough) + 1);
  }
  return table;
}

void write_made_up_events(std::uint64_t events, std::int64_t days, std::uint64_t seed,
                          FunctionRef<void(Bytes)> write) {
  std::string text = fmt::format("{}\n", event_header);
  std::priority_queue<Pending, std::vector<Pending>, std::greater<>> pending;
  const auto send_until = [&](std::int64_t now_s) {
    for (; !pending.empty() && pending.top().sent_s <= now_s; pending.pop()) {
      append_line(text, pending.top());
      if (text.size() < 1 << 16) continue;
      write(text);
      text.clear();
    }
  };

  Dice dice(seed);
  const auto delay_s = [&] { return dice.below(50) == 0 ? dice.below(23 * 3600) : 0; };
  const std::int64_t first_s = time_of({2018, 11, 1}) / second_us;
  const double spacing_s = 2.0 * 86'400 * static_cast<double>(days) / static_cast<double>(events);
  for (std::uint64_t trip = 0; trip * 2 < events; ++trip) {
    const auto start_s = first_s + static_cast<std::int64_t>(spacing_s * static_cast<double>(trip));
    const std::int64_t hour = start_s / 3600 % 24;
    const std::int64_t inward =
        (hour >= 6 && hour < 10 ? 25 : 0) - (hour >= 17 && hour < 21 ? 25 : 0);
    const std::int64_t passengers = dice.below(4) == 0 ? dice.below(7) : 1;
    const std::int64_t duration_s = 120 + dice.below(1800);
    const std::int64_t end_s = start_s + duration_s;
    send_until(start_s);
    pending.push({start_s + delay_s(), trip, false, start_s, dice.zone(50 - inward), passengers});
    if ((trip * 2) + 1 == events) break;
    pending.push(
        {end_s + delay_s(), trip, true, end_s, dice.zone(50 + inward), passengers, duration_s});
  }
  send_until(INT64_MAX);
  write(text);
}

}  // namespace geoshard::traffic
