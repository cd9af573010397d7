#include "jobs/cluster/links/links.hpp"

#include <algorithm>

namespace geoshard::cluster {
namespace {

// The long form has three signed numbers after its word, each in as few 7-bit groups as it needs.
// Steps wrap around, so any two indices differ by a 32-bit number.

char* put_signed(char* out, std::uint32_t value) {
  std::uint32_t rest = (value << 1) ^ (0U - (value >> 31));
  for (; rest >= 128; rest >>= 7) *out++ = static_cast<char>(rest | 128);
  *out++ = static_cast<char>(rest);
  return out;
}

std::uint32_t get_signed(const char*& in) {
  std::uint32_t folded = 0;
  for (int shift = 0;; shift += 7) {
    const auto byte = static_cast<unsigned char>(*in++);
    folded |= (byte & 127U) << shift;
    if (byte < 128) return (folded >> 1) ^ (0U - (folded & 1));
  }
}

template <bool Swapped>
Link* decode(const char* in, const char* end, Link* out) {
  std::uint32_t own = 0;
  std::uint32_t other = 0;
  while (in != end) {
    const auto word = load<std::uint32_t>(in);
    in += sizeof word;
    std::int32_t lag_s = 0;
    if ((word & 1) == 0) [[likely]] {
      own += (word >> 1) & 1;
      other += ((word >> 2) & 3) - 1;
      lag_s = static_cast<std::int32_t>((word >> 4) & 127) - 64;
    } else {
      own += get_signed(in);
      other += get_signed(in);
      lag_s = static_cast<std::int32_t>(get_signed(in));
    }
    *out++ = Swapped ? Link{other, own, word >> 11, -lag_s} : Link{own, other, word >> 11, lag_s};
  }
  return out;
}

}  // namespace

void LinkEncoder::start(const Pair& pair) {
  if (buffer_.empty()) buffer_.resize(64);
  std::memcpy(buffer_.data(), &pair, sizeof pair);
  size_ = sizeof pair;
  own_ = other_ = 0;
}

void LinkEncoder::put_long_form(std::uint32_t own_step, std::uint32_t other_step,
                                std::int32_t lag_s) {
  char* const out = put_signed(put_signed(buffer_.data() + size_, own_step), other_step);
  size_ = put_signed(out, lag_s) - buffer_.data();
}

Identity decode_links(Bytes block, std::uint32_t trajectory, std::vector<Link>& links) {
  const auto pair = load<Pair>(block.data());
  const char* const begin = block.data() + sizeof pair;
  const char* const end = block.data() + block.size();
  const std::size_t before = links.size();
  links.resize(before + (end - begin) / sizeof(std::uint32_t));
  const bool swapped = pair.own.trajectory != trajectory;
  Link* const out = links.data() + before;
  links.resize((swapped ? decode<true>(begin, end, out) : decode<false>(begin, end, out)) -
               links.data());
  return swapped ? pair.own : pair.other;
}

void LinkGrouper::order_by_own(std::span<Link> links) {
  if (std::ranges::is_sorted(links, {}, &Link::own)) return;
  const IndexRange range = range_of<&Link::own>(links);
  if (range.size() > 8 * links.size()) {
    std::ranges::sort(links, {}, &Link::own);
  } else {
    group(links, range.size(), [&](const Link& link) { return link.own - range.first; });
  }
}

}  // namespace geoshard::cluster
