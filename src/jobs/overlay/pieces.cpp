#include "jobs/overlay/pieces.hpp"
#include "jobs/overlay/sizes.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace geoshard::overlay {
namespace {

/// Measures the pieces of a batch, and each of its whole shapes at most once.
class Sizes {
 public:
  Sizes(const Measure& measure, const Batch& batch) : measure_(measure), batch_(batch) {
    for (const Side side : both_sides) of_rows_[side].resize(batch.blocks[side].rows.size());
  }

  Part of_piece(Pair pair, const Overlap& overlap, std::optional<Side> whole, GeometryView shape) {
    Part part = {overlap.dimension,
                 whole ? of_row(*whole, pair, false) : measure_.size_of(shape),
                 {},
                 whole};
    for (const Side side : both_sides) {
      if (dimension_of(batch_.record(side, pair).geometry()) != part.dimension) continue;
      part.shares[side] =
          overlap.is_whole[side] ? 1 : std::min(part.size / of_row(side, pair, true), 1.0);
    }
    return part;
  }

 private:
  struct OfRow {
    double uncut = NAN;
    double cut = NAN;
  };

  double of_row(Side side, Pair pair, bool is_cut) {
    OfRow& sizes = of_rows_[side][pair[side]];
    double& size = is_cut ? sizes.cut : sizes.uncut;
    const auto measured = is_cut ? size_of_all_pieces : size_as_piece;
    if (std::isnan(size)) size = measured(measure_, batch_.record(side, pair).geometry());
    return size;
  }

  const Measure& measure_;
  const Batch& batch_;
  PerSide<std::vector<OfRow>> of_rows_;
};

/// Brings each source's pieces together, the largest first.
class Largest {
 public:
  Largest(Job& job, Parts& parts) : parts_(parts), spread_(job) {}

  void add(const PerSide<const Record*>& records, const Part& part, GeometryView shape) {
    // Sizes that differ by rounding alone are equal.
    constexpr std::uint64_t noise = 1 << 18;
    const std::uint64_t size = (std::bit_cast<std::uint64_t>(part.size) + (noise / 2)) / noise;
    note_ =
        Bytes(key_.clear().integer(-part.dimension).natural(~size).natural(records[target]->row));
    put(note_, part);
    put_sized(note_, parts_.needs_shapes() && !part.whole ? shape.bytes() : Bytes());
    if (parts_.needs_shapes() && part.whole == target) {
      note_.append(records[target]->bytes());
    } else {
      parts_.output().append_portable(note_, target, *records[target]);
    }
    spread_.add_note(source, records[source]->row, note_);
  }

  void end_batch(const Batch& batch) {
    for (const Block::Row& row : batch.blocks[source].rows) {
      if (batch.speaks_for(source, row)) spread_.add_record(source, *row.record);
    }
  }

  /// Collective.
  void finish() {
    bool has_piece = false;
    RecordCopy partner;
    ShapeCopy cut;
    const auto take_first = [&](const SpreadRows::Row& row, Bytes note) {
      if (std::exchange(has_piece, true)) return;
      ByteReader reader(note.substr(3 * sizeof(std::uint64_t)));
      const auto part = reader.get<Part>();
      const Bytes shape = reader.sized();
      const PerSide<const Record*> records = {row.record, &partner.of(reader.rest())};
      parts_.add(records, part,
                 shape.empty() ? records[part.whole.value_or(source)]->geometry() : cut.of(shape));
    };
    spread_.gather(take_first, [&](const SpreadRows::Row& row) {
      parts_.tally().settle(source, row.record, std::exchange(has_piece, false) ? 1 : 0);
    });
  }

 private:
  Parts& parts_;
  SpreadRows spread_;
  SortKey key_;
  std::string note_;
};

}  // namespace

void add_pieces(Job& job, const Settings& settings, const Measure& measure, Share& share,
                Cutter& cutter, Parts& parts) {
  Largest largest(job, parts);
  std::uint64_t too_small = 0;
  share.for_each_batch(Share::Pass::last, [&](Batch& batch) {
    Sizes sizes(measure, batch);
    cutter.for_each_overlap(job, share, batch, [&](Pair pair, const Overlap& overlap) {
      const PerSide<const Record*> records = {&batch.record(source, pair),
                                              &batch.record(target, pair)};
      std::optional<Side> whole;
      if (overlap.is_whole[target]) whole = target;
      if (overlap.is_whole[source]) whole = source;
      const GeometryView shape = whole ? records[*whole]->geometry() : cutter.cut(overlap);
      if (shape.empty()) return;
      const Part part = sizes.of_piece(pair, overlap, whole, shape);
      if (std::max(part.shares[source], part.shares[target]) < settings.min_share) {
        ++too_small;
      } else if (settings.largest) {
        largest.add(records, part, shape);
      } else {
        ++batch.row(source, pair).matches;
        parts.add(records, part, shape);
      }
    });
    if (settings.largest) return largest.end_batch(batch);
    parts.tally().end_rows(batch, source);
  });
  largest.finish();
  if (settings.min_share > 0) job.count("below_min_share", too_small);
}

}  // namespace geoshard::overlay
