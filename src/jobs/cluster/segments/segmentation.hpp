#pragma once

#include <cstdint>

#include "jobs/cluster/links/mail.hpp"
#include "jobs/cluster/segments/company.hpp"
#include "jobs/cluster/segments/moments.hpp"
#include "jobs/cluster/segments/segment.hpp"
#include "jobs/cluster/tracks/radii.hpp"
#include "jobs/cluster/tracks/trajectories.hpp"
#include "partitioners/time.hpp"

namespace geoshard::cluster {

class MatchTable;

/// What the results say of a segment. Its trajectory's packed Name follows it.
struct SegmentRecord {
  Segment segment;
  std::int64_t t_first = 0;
  std::int64_t t_last = 0;
  std::uint32_t sub_id = 0;
  std::uint32_t stationary = 0;  ///< Whether it stays close to its first point.

  static Bytes name_in(Bytes record) { return record.substr(sizeof(SegmentRecord)); }
};

/// The segments of this rank's trajectories, and what it takes to compare them.
struct Segments {
  Segments(Job& job, std::uint32_t slices)
      : records(job.pool()), movement(job.pool()), kept(job.pool()), cuts(job), votes(slices) {}

  RecordQueue records;  ///< In key order.

  /// For each of them its fixes and then its input coordinates, if those were kept.
  RecordQueue movement;

  /// A link block with all kept links for each pair that this rank compares, by `pair_key`. That is
  /// one of the pair's two owners.
  RecordQueue kept;

  /// Arrays of Segment for those pairs. The second half of a key is 0 for the own trajectory, and
  /// otherwise the other one plus 1.
  Mail cuts;

  Moments votes;
  std::uint64_t nodes = 0;
  std::uint64_t kept_links = 0;
};

struct SegmentationPlan {
  std::int64_t delta_t_s;
  CutRule rule;
  const Radii& radii;
  const TimeSlabs& slices;
  bool planar;
  bool keep_movement;
  MatchTable* matches;  ///< May be null.
};

/// Collective. Keeps the links of long matches, counts the votes and cuts the trajectories. It uses
/// up the trajectories and the links.
void cut_trajectories(Job& job, const SegmentationPlan& plan, Trajectories& trajectories,
                      Mail& links, Segments& segments);

}  // namespace geoshard::cluster
