#include "jobs/cluster/tracks/trajectories.hpp"

#include <numeric>

#include "geoshard/error.hpp"
#include "mpi/messages.hpp"

namespace geoshard::cluster {
namespace {

/// Fixes, coordinates and the name follow it. It holds no number of its own, so that a cache can
/// hand it to any rank.
struct alignas(8) Header {
  std::uint32_t fixes;
  std::uint32_t coordinates;
  std::uint64_t earlier_of_object;
};

}  // namespace

void Trajectories::add(Bytes name, std::uint32_t earlier_of_object, std::span<const Fix> fixes,
                       std::span<const Point> coordinates) {
  const Header header{static_cast<std::uint32_t>(fixes.size()),
                      static_cast<std::uint32_t>(coordinates.size()), earlier_of_object};
  records_.push({bytes_of(header), bytes_of_all(fixes), bytes_of_all(coordinates), name});
  ++count_;
  points_ += fixes.size();
}

void Trajectories::add_record(Bytes record) {
  const Trajectory trajectory = view(record, 0);
  add(trajectory.name, 0 - trajectory.id.object, trajectory.fixes, trajectory.coordinates);
}

void Trajectories::finish(const Comm& comm, IdKinds kinds) {
  kinds_ = kinds;
  ends_ = all_gather(comm, count_);
  std::partial_sum(ends_.begin(), ends_.end(), ends_.begin());
  if (ends_.back() >= UINT32_MAX) {
    throw Error("there are more than 4,294,967,294 trajectories",
                "check that --id and --trajectory name the right columns");
  }
  next_ = ends_[comm.rank()] - count_;
  global_points_ = comm.sum(points_);
}

void Trajectories::report(Job& job) const {
  job.count("points", points_);
  job.count("trajectories", count_);
}

Trajectory Trajectories::view(Bytes record, std::uint32_t number) {
  ByteReader reader(record);
  const auto header = reader.get<Header>();
  const auto fixes = records_in<Fix>(reader.take(header.fixes * sizeof(Fix)));
  const auto coordinates = records_in<Point>(reader.take(header.coordinates * sizeof(Point)));
  const auto object = static_cast<std::uint32_t>(number - header.earlier_of_object);
  return {{number, object}, reader.rest(), fixes, coordinates};
}

}  // namespace geoshard::cluster
