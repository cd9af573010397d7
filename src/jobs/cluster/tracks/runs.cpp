#include "jobs/cluster/tracks/runs.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/numbers/number.hpp"
#include "core/time/time.hpp"

namespace geoshard::cluster {
namespace {

/// Ranks get like numbers of runs, so short runs also give them like numbers of points.
constexpr std::size_t longest_run = 128;

}  // namespace

void Runs::IdColumn::encode(std::string_view id, SortKey& key) {
  // A number would lose the zeros of 007, or the sign of +7, and with them what tells it from 7.
  const bool is_padded =
      id != "0" && (id.starts_with('0') || id.starts_with("-0") || id.starts_with('+'));
  if (const auto number = is_text || is_padded ? std::nullopt : parse_integer(id)) {
    has_integer_keys = true;
    key.integer(*number);
  } else {
    is_text = true;
    key.text(id);
  }
}

Runs::Runs(Job& job, bool planar, bool keep_coordinates)
    : job_(job),
      planar_(planar),
      keep_coordinates_(keep_coordinates),
      sorted_(std::make_unique<ByObject>(job.pool())) {}

void Runs::add(const PositionBatch& batch) {
  Name previous;
  std::uint32_t track = 0;
  for (std::size_t row = 0; row < batch.size(); ++row) {
    const Name name{batch.ids[row], batch.trajectories[row]};
    if (row == 0 || name != previous) track = track_of(name);
    previous = name;
    tracks_.push_back(track);
    const double x = batch.lon[row];
    const double y = batch.lat[row];
    const std::int64_t t = floor_divide(batch.times_us[row], second_us);
    fixes_.push_back(planar_ ? Fix{t, nearest_metre(x), nearest_metre(y)}
                             : Fix{t, Projection::x_of(x), projection_.y_of(y)});
    if (keep_coordinates_) coordinates_.push_back({x, y});
  }

  // Waiting only pays while it makes the runs longer. Arrays may be twice as large as their use.
  const bool long_runs =
      fixes_.size() >= 16384 && fixes_.size() >= std::size_t{64} * (names_.size() + 1);
  const std::size_t used = fixes_.size() * 40 + names_.peak_bytes(0);
  if (long_runs || used > std::min<std::uint64_t>(job_.working_bytes() / 3, 128 << 20)) flush();
}

std::uint32_t Runs::track_of(const Name& name) {
  packed_name_.clear();
  name.pack_into(packed_name_);
  return names_.number_of(packed_name_);
}

void Runs::flush() {
  std::vector<std::uint32_t> ends(names_.size() + 1);
  for (const std::uint32_t track : tracks_) ++ends[track + 1];
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  std::vector<std::uint32_t> rows(tracks_.size());
  for (std::uint32_t row = 0; row < rows.size(); ++row) rows[ends[tracks_[row]]++] = row;

  std::vector<Fix> fixes;
  std::vector<Point> coordinates;
  for (std::size_t next = 0; next < rows.size();) {
    const std::uint32_t track = tracks_[rows[next]];
    fixes.clear();
    coordinates.clear();
    for (; next < ends[track] && fixes.size() < longest_run; ++next) {
      fixes.push_back(fixes_[rows[next]]);
      if (keep_coordinates_) coordinates.push_back(coordinates_[rows[next]]);
    }
    emit(names_.id_of(track), bytes_of_all<Fix>(fixes), bytes_of_all<Point>(coordinates));
  }

  fixes_.clear();
  coordinates_.clear();
  tracks_.clear();
  names_ = {};
}

void Runs::emit(Bytes name, Bytes fixes, Bytes coordinates) {
  const Name ids = Name::unpack(name);
  trajectories_.encode(ids.trajectory, trajectory_key_.clear());
  objects_.encode(ids.object, object_key_.clear());
  sorted_->add(object_key_, {trajectory_key_, name, fixes, coordinates},
               {trajectory_key_, load<Fix>(fixes.data()).t});
}

IdKinds Runs::distribute() {
  flush();
  fixes_.shrink_to_fit();
  coordinates_.shrink_to_fit();
  tracks_.shrink_to_fit();
  bool wrong_keys = false;
  for (IdColumn* column : {&objects_, &trajectories_}) {
    column->is_text = job_.comm().any(column->is_text);
    wrong_keys = wrong_keys || (column->is_text && column->has_integer_keys);
  }
  if (wrong_keys) {
    std::exchange(sorted_, std::make_unique<ByObject>(job_.pool()))
        ->drain([&](Bytes, const Run& run) { emit(run.name, run.fixes, run.coordinates); });
  }
  sorted_->shuffle(job_.comm());
  return {!objects_.is_text, !trajectories_.is_text};
}

void Runs::drain(FunctionRef<void(Bytes object_key, const Run&)> visitor) {
  sorted_->drain(visitor);
}

}  // namespace geoshard::cluster
