#include "jobs/near/results.hpp"

#include <array>

#include "geometry/globe/antimeridian.hpp"

namespace geoshard::near {
namespace {

std::vector<Column> columns_of(const Settings& settings, bool in_metres) {
  const auto length = [&](const std::string& name) {
    return in_metres ? Column{name + "_m", ValueType::real, 3} : Column{name, ValueType::real};
  };
  if (!settings.closest_point) return {length("distance")};
  return {length("distance"),
          {"closest_x", ValueType::real},
          {"closest_y", ValueType::real},
          length("along")};
}

Value if_finite(double number) { return std::isfinite(number) ? number : Value(); }

}  // namespace

Results::Results(Job& job, const Settings& settings, OpenSides& inputs, bool in_metres)
    : job_(job),
      settings_(settings),
      in_metres_(in_metres),
      output_(job, settings.request, inputs, "pairs", columns_of(settings, in_metres)),
      tally_(job, &output_),
      spread_(job) {}

void Results::adapt_to(const Sides& sides) {
  const Request& request = settings_.request;
  in_degrees_ = sides[source].in_degrees;
  Drawing drawing;
  if (settings_.draws_links()) {
    drawing.made_in = links_.emplace(job_, request, sides, joint_extent(sides)).crs();
  } else if (settings_.output_geometry != "none") {
    drawing.side = settings_.output_geometry == "target" ? target : source;
  }
  if (settings_.closest_point) {
    to_home_ = Reprojection::between(common_system(sides), sides[source].home_crs,
                                     request.allows_ballpark());
  }
  std::vector<std::string> unused;
  if (!sides[target].has(GeometryType::line_string) &&
      !sides[target].has(GeometryType::multi_line_string)) {
    unused = {"along", "along_m"};
  }
  output_.adapt_to(sides, drawing, unused);
}

void Results::add(const Share& share, Batch& batch, std::uint32_t own,
                  std::span<const Neighbour> neighbours) {
  Block::Row& row = batch.blocks[source].rows[own];
  const bool is_whole = batch.has_all_partners_of(source, row);
  if (is_whole || settings_.nearest == 0) {
    for (const Neighbour& neighbour : neighbours) {
      const Pair pair = {own, neighbour.position};
      if (!share.owns(batch, pair)) continue;
      ++row.matches;
      write(*row.record, batch.record(target, pair), neighbour, is_whole);
    }
    return tally_.end_row(batch, source, row);
  }
  if (batch.speaks_for(source, row)) {
    note_.clear();
    output_.append_portable(note_, source, *row.record);
    spread_.add_record(source, copy_.of(note_));
  }
  for (const Neighbour& neighbour : neighbours) {
    note_ = Bytes(key_.clear().real(neighbour.order).natural(neighbour.row));
    put(note_, neighbour);
    output_.append_portable(note_, target, batch.record(target, {own, neighbour.position}));
    spread_.add_note(source, row.record->row, note_);
  }
}

/// Collective. A target that several batches hold comes once from each, in a run.
void Results::choose_among_batches() {
  Cutoff cutoff(settings_);
  std::optional<std::uint64_t> latest_target;
  spread_.gather(
      [&](const SpreadRows::Row& row, Bytes note) {
        ByteReader reader(note.substr(sizeof(Neighbour::order) + sizeof(Neighbour::row)));
        const auto neighbour = reader.get<Neighbour>();
        if (std::exchange(latest_target, neighbour.row) == neighbour.row) return;
        if (cutoff.takes(neighbour.order))
          write(*row.record, copy_.of(reader.rest()), neighbour, true);
      },
      [&](const SpreadRows::Row& row) {
        latest_target.reset();
        tally_.settle(source, row.record, cutoff.reset());
      });
}

GeometryView Results::line_of_link(const Link& link) {
  const std::array ends = {link.gap.on_first, link.gap.on_second};
  GeometryView line = line_of(ends, builder_);
  if (in_degrees_ && in_metres_) line = cut_at_antimeridian(line, LongEdges::shortest, builder_);
  return line;
}

void Results::write(const Record& own, const Record& partner, const Neighbour& neighbour,
                    bool has_turn) {
  ++pairs_;
  const Link& link = neighbour.link;
  std::array<Value, 4> values = {link.gap.distance};
  if (settings_.closest_point) {
    Point place = link.gap.on_second;
    if (to_home_) to_home_->apply({&place, 1});
    const double along = in_metres_ ? std::nearbyint(link.along * 1000) / 1000 : link.along;
    values = {link.gap.distance, if_finite(place.x), if_finite(place.y), if_finite(along)};
  }
  PairRow row = {{&own, &partner}, values};
  if (links_ || settings_.maps_links()) row.shape_on_map = line_of_link(link);
  if (links_) row.shape = links_->of(*row.shape_on_map);
  if (PairSample* const sample = output_.sample()) sample->count_match(row.records);
  key_.clear().natural(own.row);
  output_.add_pair(
      has_turn ? key_.natural(pairs_) : key_.real(neighbour.order).natural(partner.row), row);
}

std::uint64_t Results::finish() {
  choose_among_batches();
  job_.count("pairs", pairs_);
  tally_.finish({source});
  output_.finish();
  return job_.comm().sum(pairs_);
}

}  // namespace geoshard::near
