#include "geometry/well_known/wkt.hpp"

#include <fast_float/fast_float.h>

#include <array>
#include <bit>
#include <cmath>
#include <utility>

#include "core/numbers/digit_words.hpp"
#include "core/numbers/number.hpp"
#include "core/text.hpp"
#include "geometry/members.hpp"
#include "geometry/well_known/well_known.hpp"
#include "geoshard/error.hpp"

namespace geoshard {
namespace {

struct Tag {
  std::string_view name;
  GeometryType type;    ///< As which it is stored.
  GeometryType syntax;  ///< As which it is written.
};

/// The first seven are in the order of GeometryType. The faces of a surface share edges, which
/// those of a multi-polygon may not.
constexpr std::array<Tag, 16> tags = {{
    {"POINT", GeometryType::point, GeometryType::point},
    {"LINESTRING", GeometryType::line_string, GeometryType::line_string},
    {"POLYGON", GeometryType::polygon, GeometryType::polygon},
    {"MULTIPOINT", GeometryType::multi_point, GeometryType::multi_point},
    {"MULTILINESTRING", GeometryType::multi_line_string, GeometryType::multi_line_string},
    {"MULTIPOLYGON", GeometryType::multi_polygon, GeometryType::multi_polygon},
    {"GEOMETRYCOLLECTION", GeometryType::collection, GeometryType::collection},
    {"LINEARRING", GeometryType::line_string, GeometryType::line_string},
    {"TRIANGLE", GeometryType::polygon, GeometryType::polygon},
    {"TIN", GeometryType::collection, GeometryType::multi_polygon},
    {"POLYHEDRALSURFACE", GeometryType::collection, GeometryType::multi_polygon},
    {"CIRCULARSTRING", GeometryType::line_string, GeometryType::line_string},
    {"COMPOUNDCURVE", GeometryType::line_string, GeometryType::line_string},
    {"CURVEPOLYGON", GeometryType::polygon, GeometryType::polygon},
    {"MULTICURVE", GeometryType::multi_line_string, GeometryType::multi_line_string},
    {"MULTISURFACE", GeometryType::multi_polygon, GeometryType::multi_polygon},
}};

const Tag& plain_tag(GeometryType type) { return tags[static_cast<std::size_t>(type) - 1]; }

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_blank(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
char upper_case(char letter) { return static_cast<char>(letter & ~0x20); }
bool is_letter(char c) { return upper_case(c) >= 'A' && upper_case(c) <= 'Z'; }

/// Reads up to 7 digits and up to 8 decimals, and returns their end; null if there are no digits or
/// too many before the point. Counted in units of 1e-8 the number is an exact double, so one
/// division rounds it right. The text must end in a bracket; `last_word` is its last 8 bytes.
[[gnu::always_inline]] inline const char* read_short_decimal(const char* next,
                                                             const char* last_word, double& value) {
  static_assert(std::endian::native == std::endian::little);
  double unit = 1e8;
  if (*next == '-') {
    unit = -1e8;
    ++next;
  }
  const char* const first = next;
  std::uint64_t units = 0;
  while (is_digit(*next)) units = units * 10 + (*next++ - '0');
  if (next == first || next - first > 7) return nullptr;
  units *= 100'000'000;

  if (*next == '.') {
    ++next;
    std::uint64_t word = next <= last_word
                             ? load<std::uint64_t>(next)
                             : load<std::uint64_t>(last_word) >> (8 * (next - last_word));
    word ^= 0x3030303030303030;
    const std::uint64_t others = non_digits(word);
    next += static_cast<unsigned>(std::countr_zero(others)) / 8;
    // What follows the decimals becomes zeros.
    units += value_of_digits(word & (((others & (0 - others)) >> 7) - 1));
  }
  value = static_cast<double>(static_cast<std::int64_t>(units)) / unit;
  return next;
}

class WktReader {
 public:
  WktReader(std::string_view text, GeometryBuilder& builder)
      : begin_(text.data()),
        next_(begin_),
        end_(begin_ + text.size()),
        builder_(builder),
        paths_(builder) {
    const std::string_view trimmed = trim(text);
    if (trimmed.size() >= 8 && trimmed.back() == ')') last_word_ = &trimmed.back() - 7;
  }

  GeometryView read() {
    builder_.clear();
    if (take_word("SRID")) {
      expect('=', "'='");
      while (is_digit(peek()) || peek() == '-') ++next_;
      expect(';', "';'");
    }
    const GeometryType type = read_geometry(0);
    skip_blanks();
    if (next_ != end_) fail_expecting("the end of the geometry");
    return builder_.finish(type);
  }

  const Mendings& mendings() const { return paths_.mendings(); }

 private:
  [[noreturn]] void fail(const std::string& cause) const {
    throw Error("bad WKT at character " + std::to_string(next_ - begin_ + 1) + ": " + cause);
  }

  [[noreturn]] void fail_expecting(const std::string& wanted) const {
    if (next_ == end_) fail("expected " + wanted + ", but the text ends");
    fail("expected " + wanted + ", found " + excerpt({next_, end_}));
  }

  void skip_blanks() {
    while (next_ != end_ && is_blank(*next_)) ++next_;
  }

  /// The next character that is not blank; 0 at the end.
  char peek() {
    skip_blanks();
    return next_ == end_ ? '\0' : *next_;
  }

  bool take(char wanted) {
    if (peek() != wanted) return false;
    ++next_;
    return true;
  }

  void expect(char wanted, const char* description) {
    if (!take(wanted)) fail_expecting(description);
  }

  /// Other letters may follow, as in POINTM.
  bool take_word(std::string_view word) {
    if (upper_case(peek()) != word.front() || end_ - next_ < std::ssize(word)) return false;
    for (std::size_t i = 1; i < word.size(); ++i) {
      if (upper_case(next_[i]) != word[i]) return false;
    }
    next_ += word.size();
    return true;
  }

  /// Any number, finite or not.
  double read_number() {
    const bool plus = peek() == '+' && end_ - next_ > 1 && next_[1] != '-';
    double value = 0;
    const auto parsed = fast_float::from_chars(next_ + (plus ? 1 : 0), end_, value);
    const bool ends =
        parsed.ptr == end_ || is_blank(*parsed.ptr) || *parsed.ptr == ',' || *parsed.ptr == ')';
    if (parsed.ec == std::errc::invalid_argument || !ends) fail_expecting("a number");
    next_ = parsed.ptr;
    return value;
  }

  double read_coordinate() {
    const char* const start = next_;
    const double value = read_number();
    if (std::isfinite(value)) return value;
    next_ = start;
    skip_blanks();
    fail_expecting("a finite number");
  }

  void read_point() {
    const double x = read_coordinate();
    builder_.add({x, read_coordinate()});
    // A steady count tells a missing comma from a height.
    int count = 2;
    for (; count < (ordinates_ == 0 ? 4 : ordinates_); ++count) {
      if (ordinates_ == 0 && (peek() == ',' || peek() == ')' || next_ == end_)) break;
      read_number();
    }
    ordinates_ = count;
  }

  /// Reads on while the points look like "1.5 2.5", as nearly all do. Returns true if that took it
  /// to a closing bracket, and false if it stands before a point.
  bool read_plain_points(bool just_one) {
    if (ordinates_ > 2 || last_word_ == nullptr) return false;
    const char* const last_word = last_word_;
    while (true) {
      Point point;
      const char* at = read_short_decimal(*next_ == ' ' ? next_ + 1 : next_, last_word, point.x);
      if (at == nullptr || *at != ' ') return false;
      at = read_short_decimal(at + 1, last_word, point.y);
      if (at == nullptr || (*at != ')' && (*at != ',' || just_one))) return false;
      builder_.add(point);
      ordinates_ = 2;
      next_ = at;
      if (*at == ')') return true;
      ++next_;
    }
  }

  /// Takes the opening bracket, or else EMPTY.
  bool opens() {
    if (take('(')) return true;
    if (!take_word("EMPTY")) fail_expecting("'(' or EMPTY");
    return false;
  }

  template <class ReadItem>
  void read_list(const ReadItem& read_item) {
    if (!opens()) return;
    do {
      read_item();
    } while (take(','));
    expect(')', "',' or ')'");
  }

  /// Blames the bracket just read for what `action` throws.
  template <class Action>
  auto at_bracket(const Action& action) {
    try {
      return action();
    } catch (const Error& error) {
      --next_;
      fail(error.what());
    }
  }

  /// Adds to the open path.
  void read_curve(const Tag& tag) {
    if (tag.name == "COMPOUNDCURVE") return read_list([&] { read_piece(); });
    const bool has_arcs = tag.name == "CIRCULARSTRING";
    const std::size_t first = has_arcs ? paths_.position() : 0;
    read_list([&] {
      if (!read_plain_points(false)) read_point();
    });
    if (has_arcs) at_bracket([&] { paths_.divide_arcs(first); });
    if (tag.name == "LINEARRING") paths_.close_ring();
  }

  void read_piece() {
    const Tag& tag = read_member_tag(GeometryType::line_string);
    if (tag.name == "COMPOUNDCURVE") fail("a compound curve holds another");
    const std::size_t first = paths_.position();
    read_curve(tag);
    paths_.join_piece(first);
  }

  /// Returns whether it had any points.
  bool read_path(const Tag& tag, Part::Kind kind) {
    read_curve(tag);
    return at_bracket([&] { return paths_.end_path(kind); });
  }

  void read_polygon() {
    bool first = true;
    bool has_shell = false;
    read_list([&] {
      const bool has_points = read_path(read_member_tag(GeometryType::line_string),
                                        first ? Part::Kind::shell : Part::Kind::hole);
      if (std::exchange(first, false)) has_shell = has_points;
      if (has_points && !has_shell) fail("a polygon has a hole but no outer ring");
    });
  }

  void read_point_in_brackets() {
    if (!opens()) return;
    if (!read_plain_points(true)) read_point();
    expect(')', "')'");
  }

  const Tag& read_tag() {
    for (const Tag& tag : tags) {
      if (!take_word(tag.name)) continue;
      const int stated = (take_word("Z") ? 1 : 0) + (take_word("M") ? 1 : 0);
      ordinates_ = stated == 0 ? 0 : 2 + stated;
      return tag;
    }
    fail_expecting("a type such as POINT, LINESTRING or POLYGON");
  }

  /// A member of a curved type may have a tag of its own, which must be of that type.
  const Tag& read_member_tag(GeometryType type) {
    const char next = peek();
    if (!is_letter(next) || upper_case(next) == 'E') return plain_tag(type);
    const int outer_ordinates = ordinates_;
    const char* const start = next_;
    const Tag& tag = read_tag();
    if (ordinates_ == 0) ordinates_ = outer_ordinates;
    if (tag.type == type) return tag;
    next_ = start;
    fail_expecting(type == GeometryType::polygon ? "a polygon" : "a curve");
  }

  GeometryType read_geometry(int depth) {
    if (depth > most_nested_collections) fail(nested_too_deep());
    const Tag& tag = read_tag();
    switch (tag.syntax) {
      case GeometryType::point:
        read_point_in_brackets();
        break;
      case GeometryType::line_string:
        read_path(tag, Part::Kind::line);
        break;
      case GeometryType::polygon:
        read_polygon();
        break;
      case GeometryType::multi_point:
        read_list([&] {
          peek() == '(' || upper_case(peek()) == 'E' ? read_point_in_brackets() : read_point();
        });
        break;
      case GeometryType::multi_line_string:
        read_list([&] { read_path(read_member_tag(GeometryType::line_string), Part::Kind::line); });
        break;
      case GeometryType::multi_polygon:
        read_list([&] {
          read_member_tag(GeometryType::polygon);
          read_polygon();
        });
        break;
      case GeometryType::collection:
        read_list([&] { read_geometry(depth + 1); });
        break;
    }
    at_bracket([&] { builder_.end_part(Part::Kind::point); });
    return tag.type;
  }

  const char* begin_;
  const char* next_;
  const char* end_;
  const char* last_word_ = nullptr;  ///< Null unless the text ends in a bracket.
  GeometryBuilder& builder_;
  StatedPaths paths_;
  int ordinates_ = 0;  ///< Of each point since the latest tag; 0 while unknown.
};

void append_points(std::string& out, std::span<const Point> points) {
  char separator = '(';
  for (const Point& point : points) {
    out += std::exchange(separator, ',');
    append_number(out, point.x);
    out += ' ';
    append_number(out, point.y);
  }
  out += ')';
}

void append_member(std::string& out, GeometryView geometry, const Member& member) {
  if (member.type == GeometryType::polygon) out += '(';
  for (std::size_t part = member.begin; part < member.end; ++part) {
    if (part > member.begin) out += ',';
    append_points(out, geometry.points_of(part));
  }
  if (member.type == GeometryType::polygon) out += ')';
}

void append_tag(std::string& out, GeometryType type) {
  out += plain_tag(type).name;
  out += ' ';
}

}  // namespace

GeometryView read_wkt(std::string_view text, GeometryBuilder& builder) {
  return WktReader(text, builder).read();
}

GeometryView read_wkt(std::string_view text, GeometryBuilder& builder, Mendings& mendings) {
  WktReader reader(text, builder);
  const GeometryView geometry = reader.read();
  mendings = reader.mendings();
  return geometry;
}

void append_wkt(std::string& out, GeometryView geometry) {
  append_tag(out, geometry.type());
  if (geometry.empty()) {
    out += "EMPTY";
    return;
  }
  if (has_members(geometry.type())) out += '(';
  for_each_member(geometry, [&](const Member& member) {
    if (member.begin > 0) out += ',';
    if (geometry.type() == GeometryType::collection) append_tag(out, member.type);
    append_member(out, geometry, member);
  });
  if (has_members(geometry.type())) out += ')';
}

}  // namespace geoshard
