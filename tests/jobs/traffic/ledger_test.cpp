#include "jobs/traffic/ledger.hpp"

#include <gtest/gtest.h>

#include <map>
#include <random>
#include <tuple>
#include <vector>

#include "movement/events/event.hpp"

namespace geoshard::traffic {
namespace {

using Sums = std::map<std::pair<Hour, std::int64_t>, Counts>;

/// Keeps results, and checks that they come once each and in order.
auto keep_in(Sums& sums) {
  return [&sums](const Result& result) {
    const std::pair key(result.start, result.group);
    EXPECT_TRUE(sums.empty() || sums.rbegin()->first < key);
    sums[key] = result.counts;
  };
}

Ledger through_a_checkpoint(const Ledger& ledger, Hour window_hours) {
  std::string saved;
  ledger.save(saved);
  Ledger restored(window_hours);
  ByteReader reader(saved);
  restored.restore(reader);
  EXPECT_TRUE(reader.done());
  return restored;
}

TEST(Ledger, EqualsBookingEachWindowApart) {
  std::mt19937 random(1);
  const auto below = [&](int limit) { return static_cast<std::int64_t>(random() % limit); };
  for (const Hour window_hours : {1, 2, 7, 50}) {
    Ledger ledger(window_hours);
    Sums days, windows, expected_days, expected_windows;
    Hour now = -500;
    for (int i = 0; i < 2000; ++i) {
      now += below(100) == 0 ? 200 : below(2);
      const Cell cell{now + below(60) - 30, now - below(30), below(3), 0, {1, 0, below(5), 0}};
      const Hour closed = std::max(cell.closed, ledger.frontier().days);
      for (Hour start = cell.hour; start > cell.hour - window_hours; --start) {
        if (start + window_hours > closed) expected_windows[{start, cell.group}].add(cell.counts);
      }
      const Hour day = day_start(cell.hour);
      if (day + 24 > closed) expected_days[{day, cell.group}].add(cell.counts);

      ledger.add(cell);
      if (below(5) == 0) ledger.close({now - 20, now - 20});
      if (below(20) == 0) ledger = through_a_checkpoint(ledger, window_hours);
      if (below(5) == 0) ledger.take_closed_days(keep_in(days));
      if (below(5) == 0) ledger.take_closed_windows(keep_in(windows));
    }
    ledger.close({INT64_MAX, INT64_MAX});
    ledger.take_closed_days(keep_in(days));
    ledger.take_closed_windows(keep_in(windows));
    EXPECT_TRUE(days == expected_days);
    EXPECT_TRUE(windows == expected_windows);
    EXPECT_EQ(ledger.bytes(), 0U);
  }
}

TEST(Ledger, FiresADayAtTheNextFullIntervalAndOnlyIfItChanged) {
  Ledger ledger(1);
  const auto fired_at = [&](std::int64_t clock_us) {
    std::int64_t arrivals = 0;
    ledger.fire_days(clock_us, hour_us, [&](const Result& day) { arrivals = day.counts.arrivals; });
    return arrivals;
  };
  ledger.add({8, 8, 0, 8 * hour_us, {1, 0, 1, 0}});
  ledger.add({2, 2, 0, 2 * hour_us, {1, 0, 1, 0}});
  EXPECT_EQ(fired_at((9 * hour_us) - 1), 0);
  EXPECT_EQ(fired_at(9 * hour_us), 2);
  EXPECT_EQ(fired_at(10 * hour_us), 0);
  ledger.add({20, 20, 0, 20 * hour_us, {1, 0, 1, 0}});
  EXPECT_EQ(fired_at((11 * hour_us) - 1), 0);
  EXPECT_EQ(fired_at(11 * hour_us), 3);
}

TEST(EventLine, ReadsBackAndSurvivesDamage) {
  std::mt19937_64 random(2);
  const FieldReader reader{TimeParser(), TimeZone()};
  const auto parts = [](const Event& event) {
    return std::tie(event.time_us, event.is_arrival, event.place, event.passengers, event.zone_id,
                    event.text_id, event.point);
  };
  for (int i = 0; i < 20'000; ++i) {
    Event event{.is_arrival = random() % 2 == 0, .place = static_cast<Event::Place>(random() % 4)};
    if (event.place == Event::Place::text_id) event.text_id = "Elm St & 4th";
    if (random() % 9 != 0) event.time_us = static_cast<std::int64_t>(random()) / 4096;
    if (random() % 9 != 0) event.passengers = static_cast<std::int32_t>(random() % 200);
    if (event.place == Event::Place::zone_id) event.zone_id = static_cast<std::int32_t>(random());
    if (event.place == Event::Place::point) event.point = {i / -7.0, 1.0 / (i + 1)};
    std::string line = event_line(random() >> (i % 64), event);
    ASSERT_TRUE(parts(reader.read_line(line)) == parts(event)) << line;

    line.insert(random() % line.size(), 1, ',');
    EXPECT_THROW(reader.read_line(line), BadEvent) << line;
  }
}

}  // namespace
}  // namespace geoshard::traffic
