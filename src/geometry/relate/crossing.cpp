#include "geometry/relate/crossing.hpp"

#include <algorithm>
#include <boost/multiprecision/cpp_int.hpp>
#include <cmath>
#include <cstdint>
#include <limits>

#include "geometry/orientation.hpp"

namespace geoshard {
namespace {

using Integer = boost::multiprecision::number<boost::multiprecision::cpp_int_backend<>,
                                              boost::multiprecision::et_off>;

/// mantissa * 2^exponent: sums and products of doubles, without rounding.
struct Exact {
  Integer mantissa;
  int exponent = 0;
};

Exact exact(double value) {
  constexpr int digits = std::numeric_limits<double>::digits;
  int exponent = 0;
  const double fraction = std::frexp(value, &exponent);
  return {static_cast<std::int64_t>(std::ldexp(fraction, digits)), exponent - digits};
}

Exact operator*(const Exact& a, const Exact& b) {
  return {a.mantissa * b.mantissa, a.exponent + b.exponent};
}

Exact operator-(const Exact& a, const Exact& b) {
  const int exponent = std::min(a.exponent, b.exponent);
  return {(a.mantissa << (a.exponent - exponent)) - (b.mantissa << (b.exponent - exponent)),
          exponent};
}

/// Twice the signed area of the triangle.
Exact area(Point a, Point b, Point c) {
  const Exact x = exact(a.x);
  const Exact y = exact(a.y);
  return (exact(b.x) - x) * (exact(c.y) - y) - (exact(b.y) - y) * (exact(c.x) - x);
}

struct Rounded {
  double value;
  bool is_exact;
};

Rounded quotient(const Exact& dividend, const Exact& divisor) {
  if (dividend.mantissa == 0) return {0, true};
  Integer top = abs(dividend.mantissa);
  Integer bottom = abs(divisor.mantissa);
  // Leaves 61 or 62 bits, of which the last tells whether any were lost.
  const int shift = 61 + static_cast<int>(msb(bottom)) - static_cast<int>(msb(top));
  (shift > 0 ? top : bottom) <<= std::abs(shift);
  Integer whole;
  Integer rest;
  divide_qr(top, bottom, whole, rest);
  const std::int64_t bits = whole.convert_to<std::int64_t>() | (rest != 0 ? 1 : 0);
  const auto size = static_cast<double>(bits);
  const double value = std::ldexp(size, dividend.exponent - divisor.exponent - shift);
  return {dividend.mantissa.sign() == divisor.mantissa.sign() ? value : -value,
          static_cast<std::int64_t>(size) == bits && std::isnormal(value)};
}

/// The crossing as a weighted mean of the first segment's ends, so that any linear function of it
/// follows from that function's values at these.
class Weights {
 public:
  explicit Weights(const std::array<Point, 4>& ends)
      : from_(area(ends[2], ends[3], ends[0])),
        to_(area(ends[2], ends[3], ends[1])),
        total_(from_ - to_) {}

  Rounded value_of(double at_from, double at_to) const {
    return quotient(from_ * exact(at_to) - to_ * exact(at_from), total_);
  }

  int sign_of(const Exact& at_from, const Exact& at_to) const {
    return (from_ * at_to - to_ * at_from).mantissa.sign() * total_.mantissa.sign();
  }

 private:
  Exact from_;
  Exact to_;
  Exact total_;
};

}  // namespace

Point nearest_to_crossing(Point a, Point b, Point c, Point d) {
  const Weights weights({a, b, c, d});
  return {weights.value_of(a.x, b.x).value, weights.value_of(a.y, b.y).value};
}

Spot::Spot(const std::array<Point, 4>& ends) : ends_(ends) {
  const Weights weights(ends);
  const Rounded x = weights.value_of(ends[0].x, ends[1].x);
  const Rounded y = weights.value_of(ends[0].y, ends[1].y);
  const auto bound = [](Rounded rounded, double towards) {
    return rounded.is_exact ? rounded.value : std::nextafter(rounded.value, towards);
  };
  constexpr double most = std::numeric_limits<double>::max();
  bounds_ = {bound(x, -most), bound(y, -most), bound(x, most), bound(y, most)};
  is_crossing_ = !x.is_exact || !y.is_exact;
  if (!is_crossing_) ends_[0] = {x.value, y.value};
}

int Spot::side_of(Point from, Point to) const {
  if (!is_crossing_) return orientation(from, to, ends_[0]);
  if ((from == ends_[0] && to == ends_[1]) || (from == ends_[2] && to == ends_[3])) return 0;
  // The corners of the bounds that lie farthest to the left and to the right.
  const bool rises = to.y > from.y;
  const bool advances = to.x > from.x;
  const Point left{rises ? bounds_.min_x : bounds_.max_x, advances ? bounds_.max_y : bounds_.min_y};
  const Point right{rises ? bounds_.max_x : bounds_.min_x,
                    advances ? bounds_.min_y : bounds_.max_y};
  const int side = orientation(from, to, left);
  if (side == orientation(from, to, right)) return side;
  return Weights(ends_).sign_of(area(from, to, ends_[0]), area(from, to, ends_[1]));
}

int Spot::compare(double Point::* axis, Point point) const {
  const double value = point.*axis;
  const Point least{bounds_.min_x, bounds_.min_y};
  const Point greatest{bounds_.max_x, bounds_.max_y};
  if (value < least.*axis) return 1;
  if (value > greatest.*axis) return -1;
  if (least.*axis == greatest.*axis) return 0;
  return Weights(ends_).sign_of(exact(ends_[0].*axis) - exact(value),
                                exact(ends_[1].*axis) - exact(value));
}

}  // namespace geoshard
