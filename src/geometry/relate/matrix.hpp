#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

namespace geoshard {

/// Where a point lies with respect to a geometry: a row or column of a Matrix.
enum class Location : std::uint8_t { interior, boundary, exterior };

/// In the order of output.
enum class Relation : std::uint8_t {
  contains,
  covered_by,
  covers,
  crosses,
  equals,
  intersects,
  overlaps,
  touches,
  within,
};

inline constexpr std::array<Relation, 9> all_relations = {
    Relation::contains, Relation::covered_by, Relation::covers,
    Relation::crosses,  Relation::equals,     Relation::intersects,
    Relation::overlaps, Relation::touches,    Relation::within};

/// In lower case and one word: "contains", "coveredby", ...
std::string_view name_of(Relation relation);

/// The relation of b to a, given that of a to b.
Relation converse(Relation relation);

/// A DE-9IM matrix: nine bytes of text, which can be copied anywhere.
class Matrix {
 public:
  /// Only the exteriors meet.
  Matrix() = default;

  /// From nine characters out of F, 0, 1 and 2.
  explicit Matrix(std::string_view cells) { cells.copy(cells_.data(), cells_.size()); }

  /// Lasts as long as this object.
  std::string_view text() const { return {cells_.data(), cells_.size()}; }

  /// Of the set in which two locations meet; -1 if it is empty.
  int dimension(Location first, Location second) const {
    const char cell = cells_[index_of(first, second)];
    return cell == 'F' ? -1 : cell - '0';
  }

  /// Notes that two locations meet in at least that dimension.
  void raise(Location first, Location second, int least) {
    if (least > dimension(first, second)) cells_[index_of(first, second)] = '0' + least;
  }

  /// The matrix of the two geometries in the other order.
  Matrix transposed() const {
    Matrix result = *this;
    std::swap(result.cells_[1], result.cells_[3]);
    std::swap(result.cells_[2], result.cells_[6]);
    std::swap(result.cells_[5], result.cells_[7]);
    return result;
  }

  bool intersects() const {
    return cells_[0] != 'F' || cells_[1] != 'F' || cells_[3] != 'F' || cells_[4] != 'F';
  }

  /// Needs no dimensions: a geometry's is the greatest in the row or column of its interior.
  bool holds(Relation relation) const;

  bool operator==(const Matrix&) const = default;

 private:
  static std::size_t index_of(Location first, Location second) {
    return 3 * static_cast<std::size_t>(first) + static_cast<std::size_t>(second);
  }

  std::array<char, 9> cells_ = {'F', 'F', 'F', 'F', 'F', 'F', 'F', 'F', '2'};
};

}  // namespace geoshard
