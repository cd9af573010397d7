#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>
#include <string>

#include "core/bytes.hpp"
#include "geometry/globe/spikes.hpp"

namespace geoshard {

using Fix = TimedPlace;

/// A fix that owns its text.
struct HeldFix {
  Fix fix;
  std::string text;
};

/// A fix whose degrees have at most seven decimals, as nearly all have.
struct PackedFix {
  static constexpr double units_per_degree = 1e7;

  /// Exact only if `unpacked` gives the fix back.
  static PackedFix nearest_to(const Fix& fix) {
    const auto units = [](double degrees) {
      return static_cast<std::int32_t>((degrees * units_per_degree) + std::copysign(0.5, degrees));
    };
    return {fix.time_us, units(fix.place.x), units(fix.place.y)};
  }

  Fix unpacked() const { return {time_us, {lon / units_per_degree, lat / units_per_degree}}; }

  std::int64_t time_us = 0;
  std::int32_t lon = 0;
  std::int32_t lat = 0;
};

/// Fixes of one vehicle that follow each other by likely steps (see SpikeRule) within one run,
/// reduced to the first and the last. Several fixes are never mere copies of one.
struct Piece {
  Bytes id;
  std::uint32_t fixes = 1;
  Fix first;
  Fix last;
  Bytes first_text;
  Bytes last_text;
  std::uint32_t source = 0;  ///< See PositionBatch.

  /// If set, it is no piece but a bundle of single fixes on their way: PackedFix after PackedFix,
  /// in the order of the input. `fixes` is then 0.
  Bytes bundle;
};

/// Pieces as unaligned records. That of a single fix has only one end, and unless its id is long,
/// no header but the id's size and the source.
class PieceCodec {
 public:
  PieceCodec(bool has_text, std::uint32_t sources)
      : has_text_(has_text), has_many_sources_(sources > 256) {}

  std::size_t size_of(const Piece& piece) const {
    const std::size_t header_bytes = 1 + (is_brief(piece) ? 0 : 2 * sizeof(std::uint32_t));
    const std::size_t source_bytes = has_many_sources_ ? sizeof piece.source : 1;
    const std::size_t common_bytes = header_bytes + piece.id.size() + source_bytes;
    if (!piece.bundle.empty()) return common_bytes + sizeof(std::uint32_t) + piece.bundle.size();
    return common_bytes + end_size(piece.first_text) +
           (piece.fixes > 1 ? end_size(piece.last_text) : 0);
  }

  void write(const Piece& piece, char* to) const {
    if (is_brief(piece)) {
      to = copy(piece.id, copy(bytes_of(static_cast<std::uint8_t>(piece.id.size())), to));
    } else {
      to = copy_sized(piece.id, copy(bytes_of(piece.fixes), copy(bytes_of(full_header), to)));
    }
    to = has_many_sources_ ? copy(bytes_of(piece.source), to)
                           : copy(bytes_of(static_cast<std::uint8_t>(piece.source)), to);
    if (!piece.bundle.empty()) {
      copy_sized(piece.bundle, to);
      return;
    }
    to = write_end(piece.first, piece.first_text, to);
    if (piece.fixes > 1) write_end(piece.last, piece.last_text, to);
  }

  /// Moves `at` on to the next record.
  Piece read(const char*& at) const {
    Piece piece;
    if (const auto id_size = take<std::uint8_t>(at); id_size != full_header) {
      piece.id = take_bytes(at, id_size);
    } else {
      piece.fixes = take<std::uint32_t>(at);
      piece.id = take_sized(at);
    }
    piece.source = has_many_sources_ ? take<std::uint32_t>(at) : take<std::uint8_t>(at);
    if (piece.fixes == 0) {
      piece.bundle = take_sized(at);
      return piece;
    }
    piece.first = take<Fix>(at);
    if (has_text_) piece.first_text = take_sized(at);
    const bool single = piece.fixes == 1;
    piece.last = single ? piece.first : take<Fix>(at);
    if (has_text_) piece.last_text = single ? piece.first_text : take_sized(at);
    return piece;
  }

  Piece piece_at(const char* record) const { return read(record); }

 private:
  static constexpr std::uint8_t full_header = 255;  // The count of fixes and the id's size follow.

  static bool is_brief(const Piece& piece) {
    return piece.fixes == 1 && piece.id.size() < full_header;
  }

  std::size_t end_size(Bytes text) const {
    return sizeof(Fix) + (has_text_ ? sizeof(std::uint32_t) + text.size() : 0);
  }

  char* write_end(const Fix& fix, Bytes text, char* to) const {
    to = copy(bytes_of(fix), to);
    return has_text_ ? copy_sized(text, to) : to;
  }

  static char* copy(Bytes bytes, char* to) { return to + bytes.copy(to, bytes.size()); }

  static char* copy_sized(Bytes bytes, char* to) {
    return copy(bytes, copy(bytes_of(static_cast<std::uint32_t>(bytes.size())), to));
  }

  template <Flat T>
  static T take(const char*& at) {
    at += sizeof(T);
    return load<T>(at - sizeof(T));
  }

  static Bytes take_bytes(const char*& at, std::size_t size) {
    at += size;
    return {at - size, size};
  }

  static Bytes take_sized(const char*& at) { return take_bytes(at, take<std::uint32_t>(at)); }

  bool has_text_;
  bool has_many_sources_;
};

}  // namespace geoshard
