#include "core/time/time_parser.hpp"

#include <date/date.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <locale>
#include <sstream>

#include "core/bytes.hpp"
#include "core/numbers/digit_words.hpp"
#include "core/numbers/number.hpp"
#include "core/text.hpp"
#include "core/time/day_number.hpp"
#include "geoshard/error.hpp"

namespace geoshard {
namespace {

constexpr std::int64_t earliest_us = -62'135'596'800 * second_us;  // 0001-01-01
constexpr std::int64_t latest_us = 253'402'300'800 * second_us;    // 10000-01-01

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

class Cursor {
 public:
  explicit Cursor(std::string_view text) : rest_(text) {}

  bool done() const { return rest_.empty(); }
  std::string_view rest() const { return rest_; }
  char peek() const { return done() ? '\0' : rest_[0]; }

  bool skip_one_of(std::string_view characters) {
    const bool found = !done() && characters.find(rest_[0]) != std::string_view::npos;
    if (found) rest_.remove_prefix(1);
    return found;
  }

  bool skip_all_of(std::string_view characters) {
    const bool found = skip_one_of(characters);
    while (skip_one_of(characters)) {
    }
    return found;
  }

  std::size_t digits_ahead() const {
    return std::ranges::find_if_not(rest_, is_digit) - rest_.begin();
  }

  /// -1 unless there are at least `least` digits.
  int number(std::size_t least, std::size_t most) {
    int value = 0;
    std::size_t length = 0;
    for (; length < most && is_digit(peek()); ++length, rest_.remove_prefix(1)) {
      value = (value * 10) + (peek() - '0');
    }
    return length < least ? -1 : value;
  }

  std::string word() {
    const std::size_t length = std::ranges::find_if_not(rest_, is_letter) - rest_.begin();
    const std::string_view letters = rest_.substr(0, length);
    rest_.remove_prefix(length);
    return lower_case(letters);
  }

 private:
  std::string_view rest_;
};

int read_month(Cursor& text) {
  constexpr std::array<std::string_view, 12> names = {
      "january", "february", "march",     "april",   "may",      "june",
      "july",    "august",   "september", "october", "november", "december"};
  if (!is_letter(text.peek())) return text.number(1, 2);
  const std::string word = text.word();
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (word.size() >= 3 && names[i].starts_with(word)) return static_cast<int>(i) + 1;
  }
  return -1;
}

int read_year(Cursor& text) {
  if (text.digits_ahead() != 2) return text.number(4, 4);
  const int year = text.number(2, 2);
  return year + (year >= 69 ? 1900 : 2000);
}

/// `order` spells the fields, as "dmy".
bool read_date(Cursor& text, std::string_view order, CivilTime& civil) {
  const bool packed = order == "ymd" && text.digits_ahead() >= 8;
  for (const char field : order) {
    if (field != order[0] && !packed && !text.skip_all_of("-/., ")) return false;
    if (field == 'y') civil.year = field == order[0] ? text.number(4, 4) : read_year(text);
    if (field == 'm') civil.month = read_month(text);
    if (field == 'd') civil.day = text.number(1, 2);
  }
  return civil.year >= 1 && civil.month >= 1 && civil.day >= 1 &&
         (std::chrono::year(civil.year) / civil.month / civil.day).ok();
}

/// Digits past the microsecond are dropped.
int read_fraction_us(Cursor& text) {
  int fraction_us = 0;
  for (int unit_us = 100'000; is_digit(text.peek()); unit_us /= 10) {
    fraction_us += unit_us * text.number(1, 1);
  }
  return fraction_us;
}

bool read_clock(Cursor& text, CivilTime& civil) {
  const bool packed = text.digits_ahead() == 4 || text.digits_ahead() == 6;
  civil.hour = text.number(1, 2);
  if (!packed && !text.skip_one_of(":.")) return false;
  civil.minute = text.number(2, 2);
  if (packed ? is_digit(text.peek()) : text.skip_one_of(":.")) {
    civil.second = text.number(2, 2);
    if (text.skip_one_of(".,")) civil.microsecond = read_fraction_us(text);
  }
  const bool ends_the_day =
      civil.hour == 24 && civil.minute == 0 && civil.second == 0 && civil.microsecond == 0;
  return civil.hour >= 0 && (civil.hour < 24 || ends_the_day) && civil.minute >= 0 &&
         civil.minute < 60 && civil.second >= 0 && civil.second <= 60;
}

/// Reads AM or PM where it is present.
bool read_half_of_day(Cursor& text, CivilTime& civil) {
  text.skip_all_of(" ");
  Cursor ahead = text;
  const std::string word = ahead.word();
  if (word != "am" && word != "pm") return true;
  if (civil.hour < 1 || civil.hour > 12) return false;
  civil.hour = (civil.hour % 12) + (word == "pm" ? 12 : 0);
  text = ahead;
  text.skip_all_of(" ");
  return true;
}

/// Of Z, UTC, GMT+2, -03:30 and the like.
std::optional<std::int64_t> offset_of(std::string_view zone) {
  Cursor text(zone);
  const std::string word = text.word();
  if (!word.empty() && word != "z" && word != "utc" && word != "gmt") return std::nullopt;
  if (text.done()) return 0;
  const int sign = text.peek() == '-' ? -1 : 1;
  if (!text.skip_one_of("+-")) return std::nullopt;
  const int hours = text.number(1, 2);
  const int minutes = text.skip_one_of(":") || !text.done() ? text.number(2, 2) : 0;
  if (hours < 0 || hours > 23 || minutes < 0 || minutes > 59 || !text.done()) return std::nullopt;
  return sign * ((hours * hour_us) + (minutes * minute_us));
}

/// The seconds of "hh:mm:ss", or -1; all eight bytes at once.
inline std::int64_t seconds_of_clock(const char* text) {
  const std::uint64_t digits = load<std::uint64_t>(text) ^ load<std::uint64_t>("00:00:00");
  // Each sum reaches its byte's top bit where the byte is greater than in "29:59:59".
  if ((((digits + 0x767a7f767a7f767d) | digits) & 0x8080808080808080) != 0) return -1;
  const std::uint64_t pairs = (digits * 10) + (digits >> 8);
  const std::uint64_t hours = pairs & 0xff;
  if (hours > 23) return -1;
  return static_cast<std::int64_t>((hours * 3600) + (((pairs >> 24) & 0xff) * 60) +
                                   ((pairs >> 48) & 0xff));
}

std::int64_t unit_us_of(int exponent) {
  return exponent == 6 ? second_us : exponent == 3 ? 1000 : 1;
}

/// Negative unless the text is 9 to 16 digits.
std::int64_t long_natural(std::string_view text) {
  if (text.size() < 9 || text.size() > 16) return -1;
  const std::uint64_t high = digits_at(text.data()) << (8 * (16 - text.size()));
  const std::uint64_t low = digits_at(text.data() + text.size() - 8);
  if ((non_digits(high) | non_digits(low)) != 0) return -1;
  return static_cast<std::int64_t>((value_of_digits(high) * 100'000'000) + value_of_digits(low));
}

}  // namespace

TimeParser::TimeParser(std::string format, TimeZone zone)
    : format_(std::move(format)), zone_(zone) {
  constexpr std::array<std::pair<std::string_view, int>, 4> epochs = {
      {{"epoch", 6}, {"epoch-ms", 3}, {"epoch-us", 0}, {"epoch-ns", -3}}};
  if (format_ == "spreadsheet") kind_ = Kind::spreadsheet;
  if (format_ == "iso") kind_ = Kind::iso;
  if (format_ == "day-first") kind_ = Kind::day_first;
  if (format_ == "month-first") kind_ = Kind::month_first;
  for (const auto& [name, exponent] : epochs) {
    if (format_ != name) continue;
    kind_ = Kind::epoch;
    epoch_exponent_ = exponent;
  }
  if (kind_ == Kind::pattern) prepare_pattern();
  if (kind_ == Kind::pattern && format_.find('%') == std::string::npos) {
    throw UsageError("unknown time format " + excerpt(format_),
                     "--time-format takes iso, day-first, month-first, epoch, epoch-ms, epoch-us, "
                     "epoch-ns, spreadsheet or a pattern such as '%d.%m.%Y %H:%M'");
  }
}

void TimeParser::prepare_pattern() {
  std::vector<std::string> fields;
  for (std::size_t at = 0; at < format_.size(); at += fields.back().size()) {
    fields.push_back(format_.substr(at, format_[at] == '%' ? 2 : 1));
  }
  const bool has_fraction = std::ranges::count(fields, "%f") > 0;
  for (const std::string& field : fields) {
    if (field == "%f") {
      pattern_before_fraction_ = pattern_;
    } else if (has_fraction && (field == "%S" || field == "%T")) {
      // Without a width, the seconds would take their fraction too.
      pattern_ += field == "%S" ? "%2S" : "%H:%M:%2S";
    } else {
      pattern_ += field;
    }
  }
}

bool TimeParser::move_to_date(std::string_view date) const {
  Cursor cursor(date);
  CivilTime civil;
  if (!read_date(cursor, "ymd", civil) || !cursor.done()) return false;
  latest_date_ = date;
  latest_date_us_ = time_of(civil);
  return true;
}

[[gnu::always_inline]] inline std::int64_t TimeParser::parse_usual(std::string_view text) const {
  const bool is_utc = text.size() > 19 && text.back() == 'Z';
  const std::size_t length = text.size() - (is_utc ? 1 : 0);
  const bool has_usual_shape = kind_ == Kind::iso && (text.size() >= 19) &&
                               (length == 19 || (length == 23 && text[19] == '.')) &&
                               (text[10] == 'T' || text[10] == ' ');
  if (!has_usual_shape || (std::memcmp(text.data(), latest_date_.data(), 10) != 0 &&
                           !move_to_date(text.substr(0, 10)))) {
    return unusual;
  }
  const std::int64_t clock_s = seconds_of_clock(text.data() + 11);
  const int milliseconds = length == 19 ? 0 : Cursor(text.substr(20)).number(3, 3);
  if (clock_s < 0 || milliseconds < 0) return unusual;
  const std::int64_t time_us = latest_date_us_ + (clock_s * second_us) + (milliseconds * 1000);
  return is_utc ? time_us : zone_.to_utc(time_us);
}

void TimeParser::parse_usual(std::span<const std::string_view> texts,
                             std::span<std::int64_t> times_us) const {
  if (kind_ == Kind::epoch && epoch_exponent_ >= 0) {
    const std::int64_t unit_us = unit_us_of(epoch_exponent_);
    const std::int64_t limit = latest_us / unit_us;
    for (std::size_t i = 0; i < texts.size(); ++i) {
      const std::int64_t whole = long_natural(texts[i]);
      times_us[i] = whole >= 0 && whole < limit ? whole * unit_us : unusual;
    }
    return;
  }
  for (std::size_t i = 0; i < texts.size(); ++i) times_us[i] = parse_usual(texts[i]);
}

std::optional<std::int64_t> TimeParser::parse(std::string_view text) const {
  if (const std::int64_t time_us = parse_usual(text); time_us != unusual) {
    clock_ = text.back() == 'Z' ? Clock::none : Clock::own;
    return time_us;
  }
  text = trim(text);
  std::string respaced;
  if (has_no_break_space(text) && !has_no_break_space(format_))
    text = respaced = with_plain_spaces(text);
  clock_ = Clock::none;
  if (kind_ == Kind::epoch) return parse_epoch(text);
  if (kind_ == Kind::spreadsheet) {
    const auto local_us = time_of_day_number(text);
    return local_us ? in_stated_zone(*local_us, {}) : std::nullopt;
  }
  return kind_ == Kind::pattern ? parse_pattern(text) : parse_calendar(text);
}

std::optional<std::int64_t> TimeParser::parse_calendar(std::string_view text) const {
  Cursor cursor(text);
  CivilTime civil;
  // A date that starts with its year or with a month's name reads the same in every format.
  const char* order = kind_ == Kind::day_first ? "dmy" : "mdy";
  if (kind_ == Kind::iso || cursor.digits_ahead() >= 4) order = "ymd";
  if (is_letter(cursor.peek())) order = "mdy";
  if (!read_date(cursor, order, civil)) return std::nullopt;

  cursor.skip_all_of("Tt _,");
  if (!cursor.done() && !(read_clock(cursor, civil) && read_half_of_day(cursor, civil))) {
    return std::nullopt;
  }
  return in_stated_zone(time_of(civil), cursor.rest());
}

/// An abbreviation counts only where it is the parser's own zone's, since CST or IST may be any of
/// several.
std::optional<std::int64_t> TimeParser::in_stated_zone(std::int64_t local_us,
                                                       std::string_view zone) const {
  if (zone.empty()) {
    clock_ = Clock::own;
    return zone_.to_utc(local_us);
  }
  if (const auto offset_us = offset_of(zone)) return local_us - *offset_us;
  if (zone.find('/') == std::string_view::npos) return zone_.to_utc(local_us, zone);
  if (zone != zone_name_) {
    const std::optional<TimeZone> named = TimeZone::named(std::string(zone));
    if (!named) return std::nullopt;
    named_zone_ = *named;
    zone_name_ = zone;
  }
  clock_ = Clock::named;
  return named_zone_.to_utc(local_us);
}

std::optional<std::int64_t> TimeParser::parse_epoch(std::string_view text) const {
  std::string plain;
  if (text.find_first_of("eE") != std::string_view::npos) {
    const auto number = parse_number(text);
    if (!number) return std::nullopt;
    append_number(plain, *number, 6);
    text = plain;
  }
  // Whole and fraction are read apart, since a double cannot hold every microsecond.
  const std::size_t mark = std::min(text.size(), text.find_first_of(".,"));
  const auto whole = parse_integer(text.substr(0, mark));
  Cursor fraction(text.substr(mark));
  const int millionths = fraction.skip_one_of(".,") ? read_fraction_us(fraction) : 0;
  if (!whole || !fraction.done()) return std::nullopt;
  if (epoch_exponent_ < 0) return floor_divide(*whole, 1000);

  const std::int64_t unit_us = unit_us_of(epoch_exponent_);
  if (*whole <= earliest_us / unit_us || *whole >= latest_us / unit_us) return std::nullopt;
  return (*whole * unit_us) + ((text[0] == '-' ? -1 : 1) * millionths * unit_us / second_us);
}

/// Cuts out the digits that %f stands for.
std::optional<int> TimeParser::take_fraction_us(std::string& text) const {
  if (!pattern_before_fraction_) return 0;
  std::istringstream stream(text);
  stream.imbue(std::locale::classic());
  date::fields<std::chrono::microseconds> ignored;
  date::from_stream(stream, pattern_before_fraction_->c_str(), ignored);
  if (!stream.good()) return std::nullopt;
  const auto start = static_cast<std::size_t>(stream.tellg());
  Cursor fraction(std::string_view(text).substr(start));
  const std::size_t digits = fraction.digits_ahead();
  const int fraction_us = read_fraction_us(fraction);
  text.erase(start, digits);
  return digits > 0 ? std::optional(fraction_us) : std::nullopt;
}

/// This is std::chrono::from_stream, which GCC has only from 14. Abseil's ParseTime drops %Z, and
/// takes %j or a date without a year for another day.
std::optional<std::int64_t> TimeParser::parse_pattern(std::string_view text) const {
  std::string whole_seconds(text);
  const std::optional<int> fraction_us = take_fraction_us(whole_seconds);
  if (!fraction_us) return std::nullopt;
  std::istringstream stream(whole_seconds);
  stream.imbue(std::locale::classic());
  date::local_time<std::chrono::microseconds> local;
  std::string abbreviation;
  auto offset = std::chrono::minutes::min();
  date::from_stream(stream, pattern_.c_str(), local, &abbreviation, &offset);
  if (stream.fail() || stream.peek() != std::istringstream::traits_type::eof()) return std::nullopt;
  const std::int64_t local_us = local.time_since_epoch().count() + *fraction_us;
  if (local_us < earliest_us || local_us >= latest_us) return std::nullopt;
  if (offset == std::chrono::minutes::min()) return in_stated_zone(local_us, abbreviation);
  return local_us - (offset.count() * minute_us);
}

}  // namespace geoshard
