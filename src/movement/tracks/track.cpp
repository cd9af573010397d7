#include "movement/tracks/track.hpp"

#include <algorithm>

#include "geometry/globe/antimeridian.hpp"

namespace geoshard {

void Track::start(Bytes id) {
  id_ = id;
  fixes_.clear();
  breaks_.clear();
  travelled_m_.clear();
  text_ends_.clear();
  text_.clear();
}

Track::Slice Track::slice(FixRange range) const {
  const auto part_of = [range]<class T>(const ScratchArray<T>& array) {
    return array.empty() ? Bytes()
                         : bytes_of_all<T>(array.all().subspan(range.first, range.size()));
  };
  Slice slice{part_of(fixes_), part_of(breaks_), part_of(travelled_m_), part_of(text_ends_)};
  if (text_ends_.empty()) return slice;
  slice.text_start = text_start(range.first);
  slice.text = {text_.begin() + slice.text_start, text_.begin() + text_ends_[range.last]};
  return slice;
}

void Track::append(const Slice& slice) {
  fixes_.append(slice.fixes);
  breaks_.append(slice.breaks);
  travelled_m_.append(slice.travelled_m);
  for (ByteReader ends(slice.text_ends); !ends.done();)
    text_ends_.push_back(ends.get<std::uint64_t>() - slice.text_start + text_.size());
  text_.append(slice.text);
}

void Track::measure() {
  travelled_m_.resize(size());
  double sum_m = 0;
  for (std::size_t fix = 0; fix < size(); ++fix) {
    if (breaks_[fix] == Break::none) sum_m += step_m(fixes_[fix - 1].place, fixes_[fix].place);
    travelled_m_[fix] = sum_m;
  }
}

double Track::travelled_m(Along at) const {
  const double before_m = travelled_m_[at.fix];
  return at.share == 0 ? before_m : before_m + ((travelled_m_[at.fix + 1] - before_m) * at.share);
}

std::int64_t Track::time_at(Along at) const {
  const std::int64_t before_us = fixes_[at.fix].time_us;
  return at.share == 0 ? before_us : time_between(before_us, fixes_[at.fix + 1].time_us, at.share);
}

Point Track::place_at(Along at) const {
  const Point from = fixes_[at.fix].place;
  return at.share == 0 ? from : between(from, fixes_[at.fix + 1].place, at.share);
}

Along Track::at_time(std::int64_t time_us, FixRange range) const {
  const std::span<const Fix> some = fixes(range);
  const std::size_t fix =
      range.first + (std::ranges::upper_bound(some, time_us, {}, &Fix::time_us) - some.begin()) - 1;
  if (fix == range.last || after(fix) != Break::none) return {fix};
  const std::int64_t from_us = fixes_[fix].time_us;
  return {fix, static_cast<double>(time_us - from_us) /
                   static_cast<double>(fixes_[fix + 1].time_us - from_us)};
}

GeometryView Track::path(Along from, Along to, GeometryBuilder& builder) const {
  std::size_t lines = 0;
  const auto end_line = [&] {
    if (builder.open_points().size() == 1) builder.add(builder.open_points()[0]);
    builder.end_part(Part::Kind::line);
    ++lines;
  };
  builder.add(place_at(from));
  for (std::size_t fix = from.fix + 1; fix <= to.fix; ++fix) {
    if (breaks_[fix] != Break::none) end_line();
    builder.add(fixes_[fix].place);
  }
  if (to.share > 0) builder.add(place_at(to));
  end_line();
  const GeometryType type = lines > 1 ? GeometryType::multi_line_string : GeometryType::line_string;
  return cut_at_antimeridian(builder.finish(type), LongEdges::shortest, builder);
}

}  // namespace geoshard
