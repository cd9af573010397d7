#pragma once

#include <cmath>
#include <cstdint>
#include <span>
#include <string>

#include "engine/scratch_array.hpp"
#include "movement/piece.hpp"
#include "movement/run_rule.hpp"

namespace geoshard {

/// A moment of a track: at a fix, or that share of the way to the next.
struct Along {
  std::uint64_t fix = 0;
  double share = 0;  ///< Below 1.

  auto operator<=>(const Along&) const = default;
};

/// Fixes that follow each other, from `first` up to and with `last`.
struct FixRange {
  std::size_t first = 0;
  std::size_t last = 0;

  std::size_t size() const { return last + 1 - first; }
};

inline std::int64_t time_between(std::int64_t from_us, std::int64_t to_us, double share) {
  return from_us + std::llround(static_cast<double>(to_us - from_us) * share);
}

/// Where an object is at a time of its step.
inline Point place_between(const Fix& from, const Fix& to, std::int64_t time_us) {
  if (time_us == from.time_us) return from.place;
  return between(
      from.place, to.place,
      static_cast<double>(time_us - from.time_us) / static_cast<double>(to.time_us - from.time_us));
}

/// One object's clean fixes in time order, of any number.
class Track {
 public:
  /// Some of them, on their way to another track.
  struct Slice {
    Bytes fixes;
    Bytes breaks;
    Bytes travelled_m;
    Bytes text_ends;
    std::uint64_t text_start = 0;
    Bytes text;
  };

  /// See ScratchArray for the shares.
  explicit Track(Job& job, std::uint64_t shares = 16)
      : fixes_(job, shares),
        breaks_(job, 8 * shares),
        travelled_m_(job, 2 * shares),
        text_ends_(job, 2 * shares),
        text_(job, shares) {}

  void start(Bytes id);

  /// All fixes have a text, or none has.
  void add(const Fix& fix, Break before, Bytes text) {
    fixes_.push_back(fix);
    breaks_.push_back(before);
    if (text.empty()) return;
    text_.append(text);
    text_ends_.push_back(text_.size());
  }

  Slice slice(FixRange range) const;
  void append(const Slice& slice);

  Bytes id() const { return id_; }
  std::size_t size() const { return fixes_.size(); }
  const Fix& operator[](std::size_t fix) const { return fixes_[fix]; }
  std::span<const Fix> fixes() const { return fixes_.all(); }
  std::span<const Fix> fixes(FixRange range) const {
    return fixes().subspan(range.first, range.size());
  }
  Break before(std::size_t fix) const { return breaks_[fix]; }
  Break after(std::size_t fix) const { return fix + 1 < size() ? breaks_[fix + 1] : Break::end; }

  Bytes text(std::size_t fix) const {
    return text_ends_.empty()
               ? Bytes()
               : Bytes(text_.begin() + text_start(fix), text_.begin() + text_ends_[fix]);
  }

  template <class Visit>
  void for_each_run(const Visit& visit) const {
    for (FixRange run; run.first < size(); run.first = ++run.last) {
      while (after(run.last) == Break::none) ++run.last;
      visit(run);
    }
  }

  /// Makes `travelled_m` known.
  void measure();

  /// Within runs, since the first fix.
  double travelled_m(Along at) const;

  std::int64_t time_at(Along at) const;
  Point place_at(Along at) const;

  /// The time lies within the range's. In a silence it gives the fix before.
  Along at_time(std::int64_t time_us, FixRange range) const;

  /// A line for each run, cut at the antimeridian.
  GeometryView path(Along from, Along to, GeometryBuilder& builder) const;

 private:
  std::uint64_t text_start(std::size_t fix) const { return fix == 0 ? 0 : text_ends_[fix - 1]; }

  std::string id_;
  ScratchArray<Fix> fixes_;
  ScratchArray<Break> breaks_;
  ScratchArray<double> travelled_m_;
  ScratchArray<std::uint64_t> text_ends_;
  ScratchArray<char> text_;
};

}  // namespace geoshard
