#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "core/time/time.hpp"

namespace geoshard {

/// Reads times of one format. Text that states no offset is clock time in `zone`.
class TimeParser {
 public:
  /// `format` is iso, day-first, month-first, epoch, epoch-ms, epoch-us, epoch-ns, spreadsheet or
  /// a strptime pattern.
  explicit TimeParser(std::string format = "iso", TimeZone zone = TimeZone());

  std::optional<std::int64_t> parse(std::string_view text) const;

  /// The quick way through a column. Gives `unusual` for all but whole epoch times and ISO times
  /// of the usual shapes.
  void parse_usual(std::span<const std::string_view> texts, std::span<std::int64_t> times_us) const;
  static constexpr std::int64_t unusual = INT64_MIN;

  const std::string& format() const { return format_; }
  const TimeZone& zone() const { return zone_; }

  /// The zone in which the latest `parse` took its text as clock time; null if that was an instant.
  const TimeZone* latest_clock() const {
    return clock_ == Clock::own ? &zone_ : clock_ == Clock::named ? &named_zone_ : nullptr;
  }

 private:
  enum class Kind : std::uint8_t { iso, day_first, month_first, epoch, spreadsheet, pattern };
  enum class Clock : std::uint8_t { none, own, named };

  void prepare_pattern();
  std::int64_t parse_usual(std::string_view text) const;
  bool move_to_date(std::string_view date) const;
  std::optional<std::int64_t> parse_calendar(std::string_view text) const;
  std::optional<std::int64_t> parse_epoch(std::string_view text) const;
  std::optional<std::int64_t> parse_pattern(std::string_view text) const;
  std::optional<int> take_fraction_us(std::string& text) const;
  std::optional<std::int64_t> in_stated_zone(std::int64_t local_us, std::string_view zone) const;

  std::string format_;
  std::string pattern_;  // Without %f, which the library lacks.
  std::optional<std::string> pattern_before_fraction_;
  TimeZone zone_;
  Kind kind_ = Kind::pattern;
  int epoch_exponent_ = 0;  // The power of ten that makes microseconds of the unit.

  // Neighbouring rows mostly share their date.
  mutable std::string latest_date_ = "1970-01-01";
  mutable std::int64_t latest_date_us_ = 0;

  mutable Clock clock_ = Clock::none;
  mutable std::string zone_name_;  // The latest that a text has stated.
  mutable TimeZone named_zone_;
};

/// The format of these values of one column. Where day and month cannot be told apart it is
/// `known_order`, without which this throws.
std::string detect_time_format(std::span<const std::string> values,
                               const TimeZone& zone = TimeZone(),
                               std::string_view known_order = {});

}  // namespace geoshard
