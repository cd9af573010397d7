#include "jobs/cluster/tracks/prepare.hpp"

#include <algorithm>
#include <tuple>

#include "core/text.hpp"
#include "geometry/globe/spikes.hpp"
#include "io/read/positions/positions.hpp"
#include "jobs/cluster/limits.hpp"
#include "jobs/cluster/tracks/runs.hpp"
#include "jobs/cluster/tracks/stays.hpp"

namespace geoshard::cluster {
namespace {

/// What a trajectory's point takes at most in the arrays of any one step.
constexpr std::size_t working_bytes_per_point = 96;

template <class T>
void erase_ranges(std::vector<T>& values, std::span<const IndexRange> ranges) {
  if (values.empty()) return;
  std::size_t kept = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (!ranges.empty() && i == ranges.front().first) {
      i = ranges.front().last;
      ranges = ranges.subspan(1);
    } else {
      values[kept++] = values[i];
    }
  }
  values.resize(kept);
}

/// Joins runs, which come in key order, into trajectories.
class Assembler {
 public:
  Assembler(Job& job, const ClusterOptions& options, Trajectories& trajectories)
      : job_(job), options_(options), trajectories_(trajectories) {}

  void add(Bytes object_key, const Run& run) {
    const bool same_object = object_key == object_key_;
    if (!same_object || run.trajectory_key != trajectory_key_) {
      end_trajectory();
      if (!same_object) earlier_of_object_ = 0;
      object_key_ = object_key;
      trajectory_key_ = run.trajectory_key;
      name_ = run.name;
    }
    append_all(fixes_, run.fixes);
    append_all(coordinates_, run.coordinates);
    if (fixes_.size() * working_bytes_per_point > indivisible_bytes(job_)) {
      refuse_size(job_, "a trajectory of object " + excerpt(Name::unpack(name_).object),
                  "check --id, divide the object's points with --trajectory");
    }
  }

  void finish() {
    end_trajectory();
    job_.count("repeated_times", repeated_times_);
    if (drops_spikes()) job_.count("spikes", spikes_);
    if (options_.min_move_m > 0) job_.count("points_in_stays", points_in_stays_);
  }

 private:
  void end_trajectory() {
    const auto out_of_order = [](const Fix& a, const Fix& b) { return a.t >= b.t; };
    if (std::ranges::adjacent_find(fixes_, out_of_order) != fixes_.end()) order_by_time();
    if (drops_spikes()) drop_spikes();
    if (options_.min_move_m > 0) drop_stays();
    if (!fixes_.empty()) trajectories_.add(name_, earlier_of_object_++, fixes_, coordinates_);
    fixes_.clear();
    coordinates_.clear();
  }

  /// Of the points of one second the westernmost stays, so that the order of the rows does not
  /// matter.
  void order_by_time() {
    const bool has_coordinates = !coordinates_.empty();
    rows_.clear();
    for (std::size_t i = 0; i < fixes_.size(); ++i) {
      rows_.push_back({fixes_[i], has_coordinates ? coordinates_[i] : Point{}});
    }
    std::ranges::sort(rows_, {}, [](const Row& row) {
      return std::tie(row.fix.t, row.fix.x, row.fix.y, row.coordinates.x, row.coordinates.y);
    });
    fixes_.clear();
    coordinates_.clear();
    for (const Row& row : rows_) {
      if (!fixes_.empty() && fixes_.back().t == row.fix.t) {
        if (options_.planar || turns_towards(row.fix, fixes_.back()) == 0) continue;
        fixes_.pop_back();
        if (has_coordinates) coordinates_.pop_back();
      }
      fixes_.push_back(row.fix);
      if (has_coordinates) coordinates_.push_back(row.coordinates);
    }
    repeated_times_ += rows_.size() - fixes_.size();
  }

  bool drops_spikes() const { return !options_.planar && !options_.positions.keep_doubtful; }

  void drop_spikes() {
    // No way is longer on the ground than in the projection.
    const auto may_be_impossible = [](const Fix& a, const Fix& b) {
      const double reach_m = fastest_flight_m_per_s * static_cast<double>(b.t - a.t);
      return static_cast<double>(squared_distance(a, b)) > reach_m * reach_m;
    };
    if (std::ranges::adjacent_find(fixes_, may_be_impossible) == fixes_.end()) return;
    std::vector<TimedPlace> track;
    track.reserve(fixes_.size());
    for (const Fix& fix : fixes_) track.push_back({fix.t * second_us, degrees_of(fix)});
    std::vector<IndexRange> spikes;
    for (const std::uint32_t index : find_spikes(track)) spikes.push_back({index, index});
    spikes_ += spikes.size();
    erase_ranges(fixes_, spikes);
    erase_ranges(coordinates_, spikes);
  }

  void drop_stays() {
    const auto stays =
        find_stays(fixes_, options_.min_move_m, options_.min_stay_s, options_.planar);
    for (const IndexRange& stay : stays) points_in_stays_ += stay.size();
    erase_ranges(fixes_, stays);
    erase_ranges(coordinates_, stays);
  }

  struct Row {
    Fix fix;
    Point coordinates;
  };

  Job& job_;
  const ClusterOptions& options_;
  Trajectories& trajectories_;
  std::string object_key_;
  std::string trajectory_key_;
  std::string name_;
  std::uint32_t earlier_of_object_ = 0;
  std::vector<Fix> fixes_;
  std::vector<Point> coordinates_;
  std::vector<Row> rows_;
  std::uint64_t repeated_times_ = 0;
  std::uint64_t spikes_ = 0;
  std::uint64_t points_in_stays_ = 0;
};

}  // namespace

void prepare_trajectories(Job& job, const ClusterOptions& options, Input& positions,
                          bool keep_coordinates, Trajectories& trajectories) {
  job.phase("read");
  PositionRequest request;
  request.planar = options.planar;
  request.latitude_limit = mercator_latitude_limit;
  request.trajectory = true;
  request.trajectory_column = options.trajectory;
  Runs runs(job, options.planar, keep_coordinates);
  read_positions(job, positions, request, [&](const PositionBatch& batch) { runs.add(batch); });

  job.phase("prepare");
  const IdKinds kinds = runs.distribute();
  Assembler assembler(job, options, trajectories);
  runs.drain([&](Bytes object_key, const Run& run) { assembler.add(object_key, run); });
  assembler.finish();
  trajectories.finish(job.comm(), kinds);
  trajectories.report(job);
}

}  // namespace geoshard::cluster
