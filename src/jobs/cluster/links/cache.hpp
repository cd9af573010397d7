#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "geoshard/cluster.hpp"
#include "io/read/input.hpp"
#include "jobs/cluster/links/cache_files.hpp"
#include "jobs/cluster/links/mail.hpp"
#include "jobs/cluster/tracks/trajectories.hpp"

namespace geoshard::cluster {

/// What the steps up to the link search leave.
struct Joined {
  explicit Joined(Job& job) : trajectories(job.pool()), links(job) {}

  Trajectories trajectories;
  Mail links;
  std::uint64_t global_links = 0;
};

/// The prepared points and kept links of `--cache`, in a folder for each set of inputs and options
/// that decides them. Without that option it holds nothing and stores nothing.
class Cache {
 public:
  /// Collective.
  Cache(Job& job, const ClusterOptions& options, Input& positions);

  bool enabled() const { return !folder_.empty(); }

  /// Collective. Null if the cache is empty, stale or damaged; the summary says which.
  std::unique_ptr<Joined> load();

  /// Collective. Call it straight after reading, as it also keeps what the summary says of that.
  void store_trajectories(Trajectories& trajectories);

  /// Collective. Completes the cache.
  void store_links(RecordQueue& kept, std::uint64_t global_links);

 private:
  std::unique_ptr<Joined> miss(const char* state);
  CacheFiles files(const char* kind) const;

  Job& job_;
  std::string folder_;
  std::string signature_;  // The options, and the size and times of each input file.
  std::uint64_t generation_ = 0;
  std::string manifest_;
};

}  // namespace geoshard::cluster
