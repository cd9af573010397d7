#pragma once

#include <cstdint>
#include <cstring>
#include <span>
#include <utility>
#include <vector>

#include "core/bytes.hpp"

namespace geoshard::cluster {

/// Two points that are close in space and time, as one of their trajectories sees them.
struct Link {
  std::uint32_t own = 0;  ///< The point's index in its trajectory.
  std::uint32_t other = 0;
  std::uint32_t weight = 0;
  std::int32_t lag_s = 0;  ///< The own point's time less the other's.

  bool operator==(const Link&) const = default;
};

/// A trajectory's place among all in key order, and that of its object's first trajectory.
struct Identity {
  std::uint32_t trajectory = 0;
  std::uint32_t object = 0;
};

/// A link block is this, followed by some links between the two trajectories.
struct Pair {
  Identity own;
  Identity other;
};

/// Writes link blocks. Two objects that travel together take four bytes a link, as each link is
/// stored as a step from the one before it.
class LinkEncoder {
 public:
  void start(const Pair& pair);

  void add(const Link link) {
    if (buffer_.size() - size_ < longest_link_bytes) buffer_.resize(2 * buffer_.size());
    const std::uint32_t own_step = link.own - std::exchange(own_, link.own);
    const std::uint32_t other_step = link.other - std::exchange(other_, link.other);
    const std::uint32_t lag = static_cast<std::uint32_t>(link.lag_s) + 64;
    if (own_step < 2 && other_step + 1 < 4 && lag < 128) [[likely]] {
      put_word(link.weight << 11 | lag << 4 | (other_step + 1) << 2 | own_step << 1);
    } else {
      put_word(link.weight << 11 | 1);
      put_long_form(own_step, other_step, link.lag_s);
    }
  }

  Bytes block() const { return {buffer_.data(), size_}; }

  /// Where many encoders live at once, none may stay as large as it once had to be.
  void release_if_large() {
    if (buffer_.size() > 1024) buffer_ = std::vector<char>();
  }

 private:
  static constexpr std::size_t longest_link_bytes = 19;

  void put_word(std::uint32_t word) {
    char* const out = buffer_.data() + size_;
    size_ += sizeof word;
    std::memcpy(out, &word, sizeof word);
  }

  void put_long_form(std::uint32_t own_step, std::uint32_t other_step, std::int32_t lag_s);

  std::vector<char> buffer_;
  std::size_t size_ = 0;
  std::uint32_t own_ = 0;
  std::uint32_t other_ = 0;
};

/// Appends a block's links as `trajectory`, one of its pair, sees them. Returns the other one.
Identity decode_links(Bytes block, std::uint32_t trajectory, std::vector<Link>& links);

/// Working space for ordering links without comparing them.
class LinkGrouper {
 public:
  /// Brings the links into rising order of `group_of`, which is below `groups`. It is stable.
  template <class GroupOf>
  void group(std::span<Link> links, std::size_t groups, GroupOf group_of) {
    starts_.assign(groups + 1, 0);
    for (const Link& link : links) ++starts_[group_of(link) + 1];
    for (std::size_t i = 1; i < groups; ++i) starts_[i] += starts_[i - 1];
    copy_.assign(links.begin(), links.end());
    for (const Link& link : copy_) links[starts_[group_of(link)]++] = link;
  }

  void order_by_own(std::span<Link> links);

 private:
  std::vector<std::uint32_t> starts_;
  std::vector<Link> copy_;
};

/// The least and greatest index of some points.
struct IndexRange {
  std::uint32_t first = 0;
  std::uint32_t last = 0;

  std::uint32_t size() const { return last - first + 1; }
};

/// The range of one side of at least one link.
template <std::uint32_t Link::* Side>
IndexRange range_of(std::span<const Link> links) {
  IndexRange range{links.front().*Side, links.front().*Side};
  for (const Link& link : links) {
    range.first = link.*Side < range.first ? link.*Side : range.first;
    range.last = link.*Side > range.last ? link.*Side : range.last;
  }
  return range;
}

/// Calls `visit` with each longest stretch in which all neighbours are `together`.
template <class Together, class Visit>
void for_each_stretch(std::span<Link> links, Together together, Visit visit) {
  for (std::size_t begin = 0, end = 0; begin < links.size(); begin = end) {
    for (++end; end < links.size() && together(links[end - 1], links[end]);) ++end;
    visit(links.subspan(begin, end - begin));
  }
}

}  // namespace geoshard::cluster
