#include "jobs/join/verifier.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "geoshard/error.hpp"
#include "pairs/invalid_rows.hpp"

namespace geoshard::join {
namespace {

[[noreturn]] void fail_on(const Record& a, const Record& b, const Error& cause) {
  throw Error(fmt::format("source row {} and target row {} cannot be related: {}",
                          describe_row(a.row, a.id()), describe_row(b.row, b.id()), cause.what()),
              "leave out --verify geos");
}

}  // namespace

RelationSet relations_of(const Matrix& matrix) {
  RelationSet set = 0;
  for (const Relation relation : all_relations) {
    if (matrix.holds(relation)) set |= set_of(relation);
  }
  return set;
}

Verifier::Verifier(Job& job, const Settings& settings, bool in_degrees)
    : job_(job),
      settings_(settings),
      in_degrees_(in_degrees),
      relater_(settings.verify == "geos" ? RelateEngine::geos : RelateEngine::kernel) {
  for (const Relation relation : all_relations) {
    if (settings.wanted == set_of(relation)) only_relation_ = relation;
  }
}

std::size_t Verifier::capacity(const Batch& batch) const {
  const std::size_t rows = batch.blocks[source].rows.size() + batch.blocks[target].rows.size();
  const std::size_t affordable = job_.working_bytes() / 10 / (sizeof(Pair) + sizeof(order_[0]));
  return std::min(affordable, std::max<std::size_t>(rows, 1 << 22));
}

/// A counting sort of the pairs' positions into `order_`.
void Verifier::group_by_larger(const Batch& batch, std::span<const Pair> pairs) {
  const std::size_t sources = batch.blocks[source].rows.size();
  const auto group_of = [&](Pair pair) {
    return batch.larger_side(pair) == source ? pair[source] : sources + pair[target];
  };
  std::vector<std::uint32_t> next(sources + batch.blocks[target].rows.size());
  for (const Pair pair : pairs) ++next[group_of(pair)];
  std::exclusive_scan(next.begin(), next.end(), next.begin(), 0U);
  order_.resize(pairs.size());
  for (std::uint32_t i = 0; i < pairs.size(); ++i) order_[next[group_of(pairs[i])]++] = i;
}

void Verifier::prepare(Side side, const Record& record) {
  const bool is_giant = record.size() >= batch_bytes(job_) / 2;
  std::optional<Prepared>& slot = is_giant ? giant_ : ordinary_;
  if (!slot) slot.emplace(Prepared{PreparedGeometry(record.geometry()), SeamRelater(relater_)});
  prepared_ = &*slot;
  const Identity identity = {&record, record.row, side};
  if (is_giant && std::exchange(giant_identity_, identity) == identity) return;
  slot->on_plane.reset(record.geometry());
  if (in_degrees_) slot->on_globe.prepare(record.geometry());
}

/// A pair leads to its rows and these to their records, so each is fetched a few turns before the
/// next.
inline void Verifier::prefetch(const Batch& batch, std::span<const Pair> pairs,
                               std::size_t turn) const {
  constexpr std::size_t ahead = 8;
  if (turn + (3 * ahead) >= order_.size()) return;
  __builtin_prefetch(&pairs[order_[turn + (3 * ahead)]]);
  for (const Side side : both_sides) {
    __builtin_prefetch(&batch.row(side, pairs[order_[turn + (2 * ahead)]]));
    const Record& record = batch.record(side, pairs[order_[turn + ahead]]);
    prefetch_record(reinterpret_cast<const char*>(&record) + sizeof(Record));
  }
}

void Verifier::verify(Batch& batch, std::span<const Pair> pairs, MatchVisitor on_match) {
  group_by_larger(batch, pairs);
  const Record* prepared_record = nullptr;
  for (std::size_t i = 0; i < order_.size(); ++i) {
    prefetch(batch, pairs, i);
    const Pair pair = pairs[order_[i]];
    const Side larger = batch.larger_side(pair);
    if (&batch.record(larger, pair) != prepared_record) {
      prepared_record = &batch.record(larger, pair);
      prepare(larger, *prepared_record);
    }
    Link link;
    try {
      link = decide(larger, batch.record(other(larger), pair).geometry());
    } catch (const Error& error) {
      fail_on(batch.record(source, pair), batch.record(target, pair), error);
    }
    if (i % 4096 == 0) job_.progress(i, order_.size());
    if ((link.relations & settings_.wanted) == 0) continue;
    for (const Side side : both_sides) ++batch.row(side, pair).matches;
    on_match(order_[i], link);
  }
  prepared_ = nullptr;
  ordinary_.reset();
  verified_ += pairs.size();
}

Link Verifier::decide(Side prepared_side, GeometryView smaller) {
  if (in_degrees_ && prepared_->on_globe.is_needed_for(smaller)) {
    return link_of(prepared_side, prepared_->on_globe.relate(smaller));
  }
  if (only_relation_) {
    const bool needs_matrix = !settings_.listed && settings_.triples == Triples::none;
    // Where the matrix is written anyway, a test beforehand must be able to save something.
    const bool test_pays = only_relation_ != Relation::intersects && smaller.points().size() > 1;
    if (!needs_matrix || test_pays) {
      const Relation asked = prepared_side == source ? *only_relation_ : converse(*only_relation_);
      if (!relater_.holds(asked, prepared_->on_plane, smaller)) return {};
      if (!needs_matrix) return {Matrix(), settings_.wanted};
    }
  }
  return link_of(prepared_side, relater_.relate(prepared_->on_plane, smaller));
}

inline Link Verifier::link_of(Side prepared_side, Matrix matrix) {
  if (!matrix.intersects()) return {};
  if (prepared_side == target) matrix = matrix.transposed();
  if (matrix != latest_.matrix) latest_ = {matrix, relations_of(matrix)};
  return latest_;
}

void Verifier::finish() {
  giant_.reset();
  job_.count("verified_pairs", verified_);
  job_.count_technical("geos_pairs", relater_.counts().geos_pairs);
}

}  // namespace geoshard::join
