#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "io/formats/delimited/marks.hpp"
#include "io/formats/delimited/row_scanner.hpp"

namespace geoshard {
namespace {

using Table = std::vector<std::vector<std::string>>;

std::string random_text(std::mt19937& random, std::string_view alphabet, std::size_t longest) {
  std::string text(random() % (longest + 1), ' ');
  for (char& c : text) c = alphabet[random() % alphabet.size()];
  return text;
}

TEST(Marks, AreWhereAPlainLoopFindsThem) {
  std::mt19937 random(1);
  for (int round = 0; round < 500; ++round) {
    const std::string text =
        random_text(random, round % 2 == 0 ? ",\n\"" : "abcdefghijklmnop,\n\"\xac", 300);
    std::vector<std::uint32_t> expected;
    for (std::size_t i = 0; (i = text.find_first_of(",\n\"", i)) != std::string::npos; ++i)
      expected.push_back(i);
    for (const auto find : {find_marks, find_marks_portably}) {
      std::vector<std::uint32_t> found(text.size() + mark_slack);
      const MarkCount count = find(text, {',', '\n', '"'}, found.data());
      found.resize(count.marks);
      ASSERT_EQ(found, expected);
      ASSERT_EQ(count.firsts, std::ranges::count(text, ','));
      ASSERT_EQ(count.is_ascii, text.find('\xac') == std::string::npos);
    }
  }
}

Table scan(std::string_view text) {
  RowScanner scanner({});
  scanner.start(text, true);
  Table rows;
  while (scanner.next()) {
    rows.emplace_back(scanner.fields().begin(), scanner.fields().end());
    if (scanner.problem() != nullptr) rows.back() = {scanner.problem()};
  }
  return rows;
}

TEST(RowScanner, ReadsBackAnyTable) {
  std::mt19937 random(2);
  for (int round = 0; round < 2000; ++round) {
    Table rows(random() % 6);
    std::string text;
    for (auto& row : rows) {
      row.resize(1 + (random() % 5));
      for (std::string& field : row) {
        field = random_text(random, "ab ,\"\r\n", random() % 2 == 0 ? 1 : 8);
        const bool is_quoted =
            field.find_first_of(",\"\r\n") != std::string::npos || random() % 4 == 0;
        if (&field != row.data()) text += ',';
        if (is_quoted) text += '"';
        for (const char c : field) text.append(c == '"' ? 2 : 1, c);
        if (is_quoted) text += '"';
      }
      text += random() % 2 == 0 ? "\n" : "\r\n";
    }
    ASSERT_EQ(scan(text), rows) << text;
  }
}

TEST(RowScanner, LosesOnlyTheLineWithBrokenQuotes) {
  EXPECT_EQ(scan("5\" pipe, \"a,b\" \n"), (Table{{"5\" pipe", "a,b"}}));
  EXPECT_EQ(scan("\"open,1\nb,2\n"), (Table{{"a quote is not closed on its line"}, {"b", "2"}}));
  EXPECT_EQ(scan("\"open,1\n\"b\",2\n"),
            (Table{{"a quote is not closed on its line"}, {"b", "2"}}));
  EXPECT_EQ(scan("\"a\" b,1\nb,2\n"),
            (Table{{"a quoted field goes on after its closing quote"}, {"b", "2"}}));
}

}  // namespace
}  // namespace geoshard
