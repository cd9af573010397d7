#include "jobs/cluster/segments/segmentation.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "jobs/cluster/limits.hpp"
#include "jobs/cluster/match_table.hpp"
#include "jobs/cluster/tracks/stays.hpp"

namespace geoshard::cluster {
namespace {

/// Wide enough for a ship that swings at its mooring.
constexpr double stationary_radius_m = 100;

/// Which owner of a pair compares its segments. Either gets about half of its pairs.
bool compares(std::uint32_t own, std::uint32_t other) {
  return (own < other) == ((own ^ other) % 2 == 0);
}

/// Works through a rank's link blocks in key order, holding the links of one pair at a time.
class Cutter {
 public:
  Cutter(Job& job, const SegmentationPlan& plan, Trajectories& trajectories, Segments& segments)
      : job_(job),
        plan_(plan),
        trajectories_(trajectories),
        out_(segments),
        most_links_(indivisible_bytes(job) / (3 * sizeof(Link))),
        matcher_(plan.delta_t_s),
        company_(plan.rule) {}

  void add_block(std::uint64_t key, Bytes block) {
    if (key != pair_key(own_.id.trajectory, other_.trajectory) || links_.empty()) {
      end_pair();
      while (own_.fixes.empty() || own_.id.trajectory != key >> 32) next_trajectory();
    }
    other_ = decode_links(block, own_.id.trajectory, links_);
    if (links_.size() > most_links_) {
      refuse_size(
          job_, "the links of object " + excerpt(Name::unpack(own_.name).object) + " to one other",
          "lower --eps-t or --eps-sp, leave stays out with --min-move");
    }
  }

  void finish() {
    end_pair();
    while (!own_.fixes.empty() || !trajectories_.empty()) next_trajectory();
    job_.count("kept_links", out_.kept_links);
    job_.count("segments", segment_count_);
    job_.count_technical("link_ends_received", link_ends_);
  }

 private:
  /// A trajectory whose owner needs the segments that hold these points.
  struct Comparer {
    std::uint32_t trajectory;
    IndexRange points;
  };

  void end_pair() {
    if (links_.empty()) return;
    link_ends_ += links_.size();
    const auto matches = matcher_.keep_long_matches(own_.fixes, links_);
    if (matches.empty()) return;
    company_.add_partner(other_.object, links_, matches);
    if (plan_.matches != nullptr) plan_.matches->add(own_, other_.trajectory, matches);
    if (compares(own_.id.trajectory, other_.trajectory)) {
      keep_links();
    } else {
      comparers_.push_back({other_.trajectory, {links_.front().own, links_.back().own}});
    }
    links_.clear();
  }

  void keep_links() {
    encoder_.start({own_.id, other_});
    for (const Link& link : links_) encoder_.add(link);
    out_.kept.push({encoder_.block()});
    out_.kept_links += links_.size();
    compares_any_ = true;
  }

  void next_trajectory() {
    if (!own_.fixes.empty()) {
      make_segments();
      send_cuts();
      job_.progress(points_done_ += own_.fixes.size(), trajectories_.points());
    }
    own_ = trajectories_.empty() ? Trajectory() : trajectories_.take();
    company_.start(own_.fixes.size());
  }

  void make_segments() {
    const auto cuts = company_.cut();
    segments_.clear();
    for (std::uint32_t sub_id = 1; sub_id < cuts.size(); ++sub_id) {
      const std::uint32_t first = cuts[sub_id - 1];
      const std::uint32_t points = cuts[sub_id] - first;
      const auto fixes = own_.fixes.subspan(first, points);
      const Segment segment{make_node(job_.comm().rank(), out_.nodes),
                            company_.votes_in(first, first + points) / points,
                            first,
                            points,
                            plan_.slices.slab_of(fixes.front().t),
                            plan_.slices.slab_of(fixes.back().t)};
      const SegmentRecord record{segment, fixes.front().t, fixes.back().t, sub_id,
                                 is_stationary(fixes)};
      segments_.push_back(segment);
      out_.nodes = index_of(segment.last_node()) + 1;
      out_.votes.add(segment.vote, segment.first_slice, segment.last_slice);
      out_.records.push({bytes_of(record), own_.name});
      if (plan_.keep_movement) {
        out_.movement.push(
            {bytes_of_all(fixes), bytes_of_all(own_.coordinates.subspan(first, points))});
      }
    }
    segment_count_ += segments_.size();
  }

  bool is_stationary(std::span<const Fix> fixes) const {
    const double stretch = plan_.planar ? 1 : mercator_stretch(fixes.front().y);
    const auto radius = static_cast<double>(plan_.radii.of(fixes.front()));
    return count_staying(fixes, std::min(radius, stationary_radius_m * stretch), plan_.planar) ==
           fixes.size();
  }

  void send_cuts() {
    const std::uint32_t own = own_.id.trajectory;
    if (compares_any_) {
      out_.cuts.send(job_.comm().rank(), pair_key(own, 0), bytes_of_all<Segment>(segments_));
    }
    for (const auto& [other, points] : comparers_) {
      out_.cuts.send(trajectories_.owner_of(other), pair_key(other, own + 1),
                     bytes_of_all(segments_holding(segments_, points)));
    }
    compares_any_ = false;
    comparers_.clear();
  }

  Job& job_;
  const SegmentationPlan& plan_;
  Trajectories& trajectories_;
  Segments& out_;
  std::size_t most_links_;
  Matcher matcher_;
  Company company_;
  LinkEncoder encoder_;

  Trajectory own_;  // Has no fixes before the first and after the last.
  Identity other_;
  std::vector<Link> links_;
  std::vector<Comparer> comparers_;
  bool compares_any_ = false;
  std::vector<Segment> segments_;
  std::uint64_t points_done_ = 0;
  std::uint64_t segment_count_ = 0;
  std::uint64_t link_ends_ = 0;
};

}  // namespace

void cut_trajectories(Job& job, const SegmentationPlan& plan, Trajectories& trajectories,
                      Mail& links, Segments& segments) {
  job.phase("segment");
  links.deliver();
  Cutter cutter(job, plan, trajectories, segments);
  links.read([&](std::uint64_t key, Bytes block) { cutter.add_block(key, block); });
  cutter.finish();
  if (segments.nodes > indivisible_bytes(job)) {
    refuse_size(job, "the states of the segments", "use more ranks or fewer --slices");
  }
  segments.cuts.deliver();
}

}  // namespace geoshard::cluster
