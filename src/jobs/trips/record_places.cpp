#include "jobs/trips/record_places.hpp"

#include <algorithm>
#include <cstdint>
#include <utility>

#include "core/numbers/number.hpp"
#include "mpi/messages.hpp"

namespace geoshard::trips {
namespace {

constexpr std::size_t bytes_per_id = 256;

/// Whole numbers by value, and then other ids by their bytes.
std::pair<std::int64_t, Bytes> order_of(Bytes id) {
  return {parse_integer(id).value_or(INT64_MAX), id};
}

}  // namespace

RecordPlaces::RecordPlaces(const ZoneGroups* zones)
    : shapes_(zones != nullptr ? zones->shapes() : nullptr) {
  if (zones == nullptr) return;
  names_ = zones->names();
  zone_of_group_.resize(names_.size());
  for (std::size_t zone = 0; shapes_ != nullptr && zone < shapes_->size(); ++zone) {
    zone_of_group_[std::ranges::lower_bound(names_, shapes_->name(zone)) - names_.begin()] = zone;
  }
}

void RecordPlaces::note(const std::string& id) { noted_.insert(id); }

void RecordPlaces::agree(const Job& job) {
  const auto merge = [](std::set<std::string>& ids, std::set<std::string> more) {
    ids.merge(more);
  };
  noted_ = broadcast(job.comm(), reduce_to_root(job.comm(), noted_, merge));
  if (noted_.size() * bytes_per_id > job.working_bytes()) {
    throw Error("the table names too many different places for every rank to hold",
                "raise --memory, or group them with --zones");
  }
  names_.assign(noted_.begin(), noted_.end());
  std::ranges::sort(names_, {}, order_of);
}

Place RecordPlaces::place_of(Bytes id) const {
  return {static_cast<std::uint64_t>(std::ranges::lower_bound(names_, order_of(id), {}, order_of) -
                                     names_.begin())};
}

}  // namespace geoshard::trips
