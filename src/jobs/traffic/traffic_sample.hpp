#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "io/write/result_sampler.hpp"
#include "jobs/traffic/ledger.hpp"
#include "movement/zones/zones.hpp"

namespace geoshard::traffic {

/// Collective.
void sample_zones(Job& job, const Zones& zones);

/// Samples the totals and the anomalies that are written.
class TrafficSample {
 public:
  TrafficSample(Job& job, const std::vector<std::string>& group_names);

  void add_total(const Result& day);

  /// It stands for its day until another comes.
  void add_running_total(const Result& day) { running_[{day.start, day.group}] = day; }

  void add_anomaly(const Result& window, Hour duration_h);

  /// Collective.
  void finish();

 private:
  const std::vector<std::string>& names_;
  ResultSampler totals_;
  ResultSampler anomalies_;
  std::map<std::pair<Hour, std::int64_t>, Result> running_;
};

}  // namespace geoshard::traffic
