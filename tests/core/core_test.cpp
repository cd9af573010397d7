#include <gtest/gtest.h>

#include <ctime>
#include <random>

#include "core/numbers/number.hpp"
#include "core/numbers/quantity.hpp"
#include "core/sort_key.hpp"
#include "core/time/time_parser.hpp"
#include "geoshard/error.hpp"

namespace geoshard {
namespace {

std::string read_as(const std::string& format, std::string_view text,
                    const std::string& zone = {}) {
  const auto time_us = TimeParser(format, TimeZone(zone)).parse(text);
  return time_us ? format_time(*time_us) : "refused";
}

TEST(Time, AgreesWithTheCLibraryInEveryFormat) {
  std::mt19937_64 random(1);
  const std::pair<const char*, const char*> spellings[] = {
      {"iso", "%Y-%m-%dT%H:%M:%SZ"},      {"iso", "%Y/%m/%d %H:%M:%S"},
      {"iso", "%Y%m%dT%H%M%S"},           {"day-first", "%d.%m.%Y %H:%M:%S"},
      {"day-first", "%d-%b-%Y %H:%M:%S"}, {"month-first", "%m/%d/%Y %I:%M:%S %p"},
      {"iso", "%B %d, %Y %H:%M:%S UTC"},  {"%H%M%S %d %m %Y", "%H%M%S %d %m %Y"}};
  for (const auto& [format, pattern] : spellings) {
    const TimeParser parser(format);
    for (int i = 0; i < 2000; ++i) {
      const std::time_t seconds =
          static_cast<std::time_t>(random() % 8'000'000'000) - 3'000'000'000;
      std::tm civil{};
      char text[64];
      std::strftime(text, sizeof text, pattern, gmtime_r(&seconds, &civil));
      ASSERT_EQ(parser.parse(text), seconds * second_us) << text;
      std::strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%SZ", &civil);
      ASSERT_EQ(format_time(seconds * second_us), text);
    }
  }
}

TEST(Time, ReadsFractionsOffsetsAndZones) {
  const char* const cases[][4] = {
      {"iso", "2020-06-30T02:00:00.25+02:00", "", "2020-06-30T00:00:00.250Z"},
      {"iso", "2020-06-30 00:00:00.123456789-0530", "", "2020-06-30T05:30:00.123456Z"},
      {"iso", "2020-06-30 24:00:00", "", "2020-07-01T00:00:00Z"},
      {"iso", "2020-06-30 12:00:00", "Europe/Berlin", "2020-06-30T10:00:00Z"},
      {"iso", "2020-06-30T12:00:00Z", "Europe/Berlin", "2020-06-30T12:00:00Z"},
      {"iso", "2021-01-15 12:00:00", "Europe/Berlin", "2021-01-15T11:00:00Z"},
      {"iso", "2050-07-15 12:00:00", "America/New_York", "2050-07-15T16:00:00Z"},
      {"iso", "2020-10-25 02:30:00", "Europe/Berlin", "2020-10-25T00:30:00Z"},
      {"iso", "2020-03-29 02:30:00", "Europe/Berlin", "2020-03-29T01:30:00Z"},
      {"iso", "2020-06-30 12:00", "-04:00", "2020-06-30T16:00:00Z"},
      {"epoch", "1593475200.000001", "Europe/Berlin", "2020-06-30T00:00:00.000001Z"},
      {"epoch", "-0.5", "", "1969-12-31T23:59:59.500Z"},
      {"epoch", "1.5934752E9", "", "2020-06-30T00:00:00Z"},
      {"epoch-ms", "1593475200123", "", "2020-06-30T00:00:00.123Z"},
      {"epoch-ns", "1593475200123456789", "", "2020-06-30T00:00:00.123456Z"},
      {"month-first", "6/30/20 12:05 AM", "", "2020-06-30T00:05:00Z"}};
  for (const auto& [format, text, zone, expected] : cases)
    EXPECT_EQ(read_as(format, text, zone), expected) << text;
}

TEST(Time, ReadsColumnsOfWholeEpochsAndLeavesTheRest) {
  const std::vector<std::string_view> texts = {"999999999",    "1593475200",  "0000001593475200",
                                               "253402300800", "15934752.5",  "-1593475200",
                                               "1593475:00",   " 1593475200", "12345678"};
  std::vector<std::int64_t> expected = {999'999'999'000'000, 1'593'475'200'000'000,
                                        1'593'475'200'000'000};
  expected.resize(texts.size(), TimeParser::unusual);
  std::vector<std::int64_t> times_us(texts.size());
  TimeParser("epoch").parse_usual(texts, times_us);
  EXPECT_EQ(times_us, expected);
  TimeParser("epoch-ms").parse_usual(texts, times_us);
  EXPECT_EQ(times_us[3], 253'402'300'800'000);
}

TEST(Time, ReadsTheWholeOfAPattern) {
  EXPECT_EQ(read_as("%Y-%j %H:%M", "2020-182 08:00"), "2020-06-30T08:00:00Z");
  EXPECT_EQ(read_as("%Y%m%d %T", "20200630 08:00:05.25"), "2020-06-30T08:00:05.250Z");
  EXPECT_EQ(read_as("%d.%m. %H:%M", "30.06. 08:00"), "refused");
}

TEST(Time, RefusesWhatIsNoTime) {
  for (const char* const text :
       {"", "2021-02-29T00:00:00", "2020-06-30T25:00:00", "2020-06-30T00:60:00",
        "2020-06-30T00:00:0x", "2020-06-30T00:00:00 CET", "2020-13-01", "30/06/2020"}) {
    EXPECT_EQ(read_as("iso", text), "refused") << text;
  }
  EXPECT_EQ(read_as("epoch", "1593475200000"), "refused");
  EXPECT_THROW(TimeZone("Mars/Olympus"), UsageError);
}

TEST(Time, DetectsTheFormatOrRefusesToGuess) {
  const auto detect = [](const std::vector<std::string>& values) {
    return detect_time_format(values);
  };
  EXPECT_EQ(detect({"1593475200", "oops", "1593475260"}), "epoch");
  EXPECT_EQ(detect({"0", "10"}), "epoch");
  EXPECT_EQ(detect({"1593475200000"}), "epoch-ms");
  EXPECT_EQ(detect({"20200630080000"}), "iso");
  EXPECT_EQ(detect({"01/06/2018 00:00", "13/06/2018 00:00"}), "day-first");
  EXPECT_EQ(detect({"01/06/2018 00:00", "06/13/2018 00:00"}), "month-first");
  EXPECT_EQ(detect({"01.06.2018 00:00"}), "day-first");
  EXPECT_EQ(detect({"01-Jun-2018 00:00"}), "day-first");
  EXPECT_THROW(detect({"01/06/2018 00:00"}), Error);
}

TEST(Number, ReadsWhatStrtodReads) {
  std::mt19937_64 random(2);
  for (int i = 0; i < 100'000; ++i) {
    const std::string text = (random() % 2 == 0 ? "-" : "") +
                             std::to_string(random() >> (random() % 64)) + "." +
                             std::to_string(random() >> (random() % 64));
    ASSERT_EQ(parse_number(text), std::strtod(text.c_str(), nullptr)) << text;
  }
  EXPECT_EQ(parse_number(" +1,5 ", ','), 1.5);
  for (const char* const text :
       {"", "-", ".", "1.5x", "1,5", "1.2.3", "nan", "inf", "1e999", "+-1"}) {
    EXPECT_FALSE(parse_number(text)) << text;
  }
}

TEST(Quantity, TakesUnits) {
  EXPECT_EQ(parse_duration_s("15min"), 900);
  EXPECT_EQ(parse_duration_s("4", 3600), 14400);
  EXPECT_EQ(parse_length_m("1.5 km"), 1500);
  EXPECT_EQ(parse_size_bytes("2gib"), 2ULL << 30);
  EXPECT_THROW(parse_duration_s("15m"), UsageError);
  EXPECT_THROW(parse_length_m("-1m"), UsageError);
}

TEST(SortKey, ComparesAsItsFields) {
  std::mt19937_64 random(3);
  const auto draw = [&random] {
    std::string text(random() % 3, '\0');
    for (char& c : text) c = "\0\1\2\xff"[random() % 4];
    return std::tuple(text, static_cast<std::int64_t>(random() % 3) - 1,
                      (static_cast<double>(random() % 4) - 1.5));
  };
  const auto key = [](const auto& fields) {
    return std::string(SortKey().text(get<0>(fields)).integer(get<1>(fields)).real(get<2>(fields)));
  };
  for (int i = 0; i < 20'000; ++i) {
    const auto a = draw();
    const auto b = draw();
    ASSERT_EQ(a < b, key(a) < key(b));
  }
}

}  // namespace
}  // namespace geoshard
