#include "io/formats/delimited/marks.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#ifdef __x86_64__
#include <immintrin.h>
#endif

#include "core/bytes.hpp"

namespace geoshard {
namespace {

using Wanted = std::array<char, 3>;

/// What 64 bytes hold: a bit per wanted byte, and whether any is beyond ASCII.
struct Masks {
  std::uint64_t wanted = 0;
  std::uint64_t high = 0;
  std::uint64_t firsts = 0;
};

template <class Classify>
[[gnu::always_inline]] inline MarkCount collect(std::string_view text, Wanted wanted,
                                                std::uint32_t* positions, Classify classify) {
  std::uint32_t* next = positions;
  std::uint64_t high = 0;
  std::size_t firsts = 0;
  std::uint32_t at = 0;
  for (; at + 64 <= text.size(); at += 64) {
    Masks masks = classify(text.data() + at, wanted);
    high |= masks.high;
    firsts += std::popcount(masks.firsts);
    // Writing a fixed number, needed or not, avoids a branch that cannot be predicted.
    std::uint32_t* const end = next + std::popcount(masks.wanted);
    do {
#pragma GCC unroll 8
      for (std::size_t i = 0; i < 8; ++i) {
        *next++ = at + std::countr_zero(masks.wanted);
        masks.wanted &= masks.wanted - 1;
      }
    } while (next < end);
    next = end;
  }
  for (; at < text.size(); ++at) {
    const char byte = text[at];
    high |= byte & 0x80;
    if (byte == wanted[0]) ++firsts;
    if (byte == wanted[0] || byte == wanted[1] || byte == wanted[2]) *next++ = at;
  }
  return {static_cast<std::size_t>(next - positions), high == 0, firsts};
}

/// The compiler turns these vectors into SSE2 or NEON.
Masks classify_portably(const char* block, Wanted wanted) {
  using Vector = char __attribute__((vector_size(16)));
  using Halves = std::array<std::uint64_t, 2>;
  constexpr std::uint64_t top_bits = 0x8080808080808080;
  Masks masks;
  for (std::size_t at = 0; at < 64; at += 16) {
    const auto bytes = load<Vector>(block + at);
    const auto hits =
        std::bit_cast<Halves>((bytes == wanted[0]) | (bytes == wanted[1]) | (bytes == wanted[2]));
    for (std::size_t half = 0; half < 2; ++half) {
      // The product gathers the eight top bits in the highest byte.
      masks.wanted |= (((hits[half] & top_bits) * 0x0002040810204081) >> 56) << (at + (8 * half));
      masks.high |= std::bit_cast<Halves>(bytes)[half] & top_bits;
      masks.firsts |=
          (std::bit_cast<Halves>(bytes == wanted[0])[half] & top_bits) >> ((at / 8) + half);
    }
  }
  return masks;
}

#ifdef __x86_64__
[[gnu::target("avx2")]] inline Masks classify_with_avx2(const char* block, Wanted wanted) {
  Masks masks;
  for (std::size_t at = 0; at < 64; at += 32) {
    const __m256i bytes = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(block + at));
    const __m256i firsts = _mm256_cmpeq_epi8(bytes, _mm256_set1_epi8(wanted[0]));
    masks.firsts |= std::uint64_t{static_cast<std::uint32_t>(_mm256_movemask_epi8(firsts))} << at;
    const __m256i hits = firsts | _mm256_cmpeq_epi8(bytes, _mm256_set1_epi8(wanted[1])) |
                         _mm256_cmpeq_epi8(bytes, _mm256_set1_epi8(wanted[2]));
    masks.wanted |= std::uint64_t{static_cast<std::uint32_t>(_mm256_movemask_epi8(hits))} << at;
    masks.high |= static_cast<std::uint32_t>(_mm256_movemask_epi8(bytes));
  }
  return masks;
}

[[gnu::target("avx2,bmi,popcnt"), gnu::flatten]] MarkCount find_with_avx2(
    std::string_view text, Wanted wanted, std::uint32_t* positions) {
  return collect(text, wanted, positions, classify_with_avx2);
}

/// One instruction packs the places of a block's marks together.
[[gnu::target("avx512bw,avx512vbmi2,bmi2,popcnt")]] MarkCount find_with_avx512(
    std::string_view text, Wanted wanted, std::uint32_t* positions) {
  static constexpr auto numbers = [] {
    std::array<std::uint8_t, 64> all{};
    std::iota(all.begin(), all.end(), 0);
    return all;
  }();
  MarkCount count;
  std::uint64_t high = 0;
  for (std::size_t at = 0; at < text.size(); at += 64) {
    const __mmask64 present = _bzhi_u64(~0ULL, std::min<std::size_t>(text.size() - at, 64));
    const __m512i bytes = _mm512_maskz_loadu_epi8(present, text.data() + at);
    const __mmask64 firsts =
        _mm512_mask_cmpeq_epi8_mask(present, bytes, _mm512_set1_epi8(wanted[0]));
    const __mmask64 hits =
        firsts | _mm512_mask_cmpeq_epi8_mask(present, bytes, _mm512_set1_epi8(wanted[1])) |
        _mm512_mask_cmpeq_epi8_mask(present, bytes, _mm512_set1_epi8(wanted[2]));
    high |= _mm512_movepi8_mask(bytes);
    count.firsts += std::popcount(firsts);
    __m512i places = _mm512_maskz_compress_epi8(hits, _mm512_loadu_si512(numbers.data()));
    const std::size_t end = count.marks + std::popcount(hits);
    do {
      const __m512i some =
          _mm512_maskz_cvtepu8_epi32(0xffff, _mm512_maskz_extracti32x4_epi32(0xf, places, 0));
      _mm512_storeu_si512(positions + count.marks,
                          _mm512_add_epi32(some, _mm512_set1_epi32(static_cast<int>(at))));
      places = _mm512_maskz_alignr_epi32(0xffff, places, places, 4);
    } while ((count.marks += mark_slack) < end);
    count.marks = end;
  }
  count.is_ascii = high == 0;
  return count;
}
#endif

}  // namespace

MarkCount find_marks_portably(std::string_view text, Wanted wanted, std::uint32_t* positions) {
  return collect(text, wanted, positions, classify_portably);
}

MarkCount find_marks(std::string_view text, Wanted wanted, std::uint32_t* positions) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512vbmi2")) return find_with_avx512(text, wanted, positions);
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi")) {
    return find_with_avx2(text, wanted, positions);
  }
#endif
  return find_marks_portably(text, wanted, positions);
}

}  // namespace geoshard
