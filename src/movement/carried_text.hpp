#pragma once

#include <string>
#include <vector>

#include "core/bytes.hpp"
#include "io/read/positions/positions.hpp"

namespace geoshard {

/// The columns that an output copies from a fix. Each is followed by its length, so they are read
/// from the end.
class CarriedText {
 public:
  /// Lasts until the next call; empty if the batch has no kept columns.
  Bytes of(const PositionBatch& batch, std::size_t row) {
    return of(batch.kept.size(), [&](std::size_t column) { return batch.kept[column][row]; });
  }

  template <class CellOf>
  Bytes of(std::size_t columns, const CellOf& cell_of) {
    if (columns == 0) return {};
    std::size_t size = 0;
    for (std::size_t i = 0; i < columns; ++i) size += cell_of(i).size() + sizeof(Length);
    if (buffer_.size() < size) buffer_.resize(size);

    char* to = buffer_.data();
    const auto append = [&to](Bytes bytes) { to += bytes.copy(to, bytes.size()); };
    for (std::size_t i = 0; i < columns; ++i) {
      append(cell_of(i));
      append(bytes_of(static_cast<Length>(cell_of(i).size())));
    }
    return {buffer_.data(), size};
  }

  /// Fills all of `columns`.
  static void unpack(Bytes text, std::span<Bytes> columns) {
    const char* end = text.data() + text.size();
    for (std::size_t i = columns.size(); i-- > 0;) {
      const auto size = load<Length>(end - sizeof(Length));
      end -= sizeof(Length) + size;
      columns[i] = {end, size};
    }
  }

 private:
  using Length = std::uint32_t;

  std::string buffer_;
};

}  // namespace geoshard
