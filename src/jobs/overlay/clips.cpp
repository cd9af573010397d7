#include "jobs/overlay/clips.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "geometry/members.hpp"
#include "geoshard/error.hpp"
#include "jobs/overlay/sizes.hpp"
#include "pairs/invalid_rows.hpp"
#include "pairs/shape_union.hpp"

namespace geoshard::overlay {
namespace {

/// What a source learns of a target that overlaps it. The target's shape follows, unless it covers
/// the source.
struct Note {
  /// The highest dimension comes first, and the rest by target row.
  static Bytes key(SortKey& key, const Overlap& overlap, std::uint64_t row) {
    return key.clear().integer(-overlap.dimension).natural(overlap.is_whole[source] ? 0 : row + 1);
  }

  static constexpr std::size_t key_bytes = 16;

  std::uint64_t row = 0;
  std::int64_t dimension = 0;
};

/// Cuts one source after another by the union of its targets.
class Clipper {
 public:
  Clipper(const Measure& measure, bool keeps_inside, Parts& parts)
      : measure_(measure), keeps_inside_(keeps_inside), parts_(parts) {}

  void add_target(Bytes bytes) {
    ByteReader reader(bytes.substr(Note::key_bytes));
    const auto note = reader.get<Note>();
    if (!first_) first_ = note;
    if (is_covered_) return;
    has_sliver_ = has_sliver_ || note.dimension < first_->dimension;
    if (note.dimension < first_->dimension) return;
    is_covered_ = reader.done();
    if (is_covered_) return;
    targets_.add(reader.rest());
    ++count_;
  }

  void end_source(const Record& own) {
    try {
      add_part(own);
    } catch (const GeosError& error) {
      throw Error(
          fmt::format("source row {} cannot be cut by target row {}{}: {}",
                      describe_row(own.row, own.id()), first_->row,
                      count_ > 1 ? fmt::format(" and {} more", count_ - 1) : "", error.what()),
          "leave it out with --source-where");
    }
    if (std::exchange(has_sliver_, false) && !is_covered_) ++slivers_;
    first_.reset();
    is_covered_ = false;
    count_ = 0;
  }

  std::uint64_t slivers() const { return slivers_; }

 private:
  /// `whole` is the source's shape.
  GeometryView part_of(GeometryView whole, GeometryView targets, int dimension) {
    const GeometryView all =
        keeps_inside_ ? common_part(GeosGeometry(whole), GeosGeometry(targets), builder_)
                      : remainder_of(GeosGeometry(whole), GeosGeometry(targets), builder_);
    const std::size_t members = all.parts().size();
    const GeometryView part = members_of_dimension(all, dimension, builder_);
    has_sliver_ = has_sliver_ || part.parts().size() < members;
    return part;
  }

  void add_part(const Record& own) {
    const GeometryView whole = own.geometry();
    const GeometryView targets = targets_.take().value_or(whole);  // Unused if there are none.
    if (count_ > 1) {
      PreparedGeometry prepared(targets);
      is_covered_ =
          relater_.holds(Relation::covers, prepared, PreparedShape::with_true_box(whole, builder_));
    }
    const int dimension = dimension_of(whole);
    bool has_part = keeps_inside_ == is_covered_;
    if (first_ && !is_covered_) {
      Part part = {static_cast<int>(first_->dimension)};
      const GeometryView shape = part_of(whole, targets, part.dimension);
      part.size = measure_.size_of(shape);
      if (part.dimension == dimension)
        part.shares[source] = std::min(part.size / size_of_all_pieces(measure_, whole), 1.0);
      has_part = !shape.empty();
      if (has_part) parts_.add({&own, nullptr}, part, shape);
    } else if (has_part) {
      parts_.add({&own, nullptr}, {dimension, size_as_piece(measure_, whole), {1}, source}, whole);
    }
    parts_.tally().settle(source, &own, (keeps_inside_ ? has_part : first_.has_value()) ? 1 : 0);
  }

  const Measure& measure_;
  bool keeps_inside_;
  Parts& parts_;
  std::optional<Note> first_;
  bool is_covered_ = false;
  bool has_sliver_ = false;
  std::size_t count_ = 0;
  ShapeUnion targets_;
  GeometryBuilder builder_;
  Relater relater_;
  std::uint64_t slivers_ = 0;
};

}  // namespace

void add_clips(Job& job, const Settings& settings, const Measure& measure, Share& share,
               Cutter& cutter, Parts& parts) {
  const bool keeps_inside = settings.how == "clip";
  SpreadRows sources(job);
  SortKey key;
  std::string note;
  share.for_each_batch(Share::Pass::last, [&](Batch& batch) {
    cutter.for_each_overlap(job, share, batch, [&](Pair pair, const Overlap& overlap) {
      const Record& own = batch.record(source, pair);
      const std::uint64_t partner = batch.record(target, pair).row;
      // What has a lower dimension takes nothing away.
      if (!keeps_inside && overlap.dimension < dimension_of(own.geometry())) return;
      note = Note::key(key, overlap, partner);
      put(note, Note{partner, overlap.dimension});
      if (!overlap.is_whole[source]) note.append(cutter.target_near_source().bytes());
      sources.add_note(source, own.row, note);
    });
    for (const Block::Row& row : batch.blocks[source].rows) {
      if (batch.speaks_for(source, row)) sources.add_record(source, *row.record);
    }
  });
  Clipper clipper(measure, keeps_inside, parts);
  sources.gather([&](const SpreadRows::Row& /*row*/, Bytes bytes) { clipper.add_target(bytes); },
                 [&](const SpreadRows::Row& row) { clipper.end_source(*row.record); });
  job.count("slivers_dropped", clipper.slivers());
}

}  // namespace geoshard::overlay
