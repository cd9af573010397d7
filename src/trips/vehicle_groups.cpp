#include "trips/vehicle_groups.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>

#include "core/sort_key.hpp"
#include "mpi/shuffle.hpp"
#include "mpi/sorter.hpp"

namespace geoshard::trips {
namespace {

/// Sorting a bucket of single fixes, each of another vehicle, takes this many times its size.
constexpr std::uint64_t sorting_growth = 10;

constexpr std::uint64_t most_bucket_bytes = 256 << 20;  // Keeps within the numbers of an IdTable.

constexpr int arrival_bits = 40;

std::size_t bucket_count(const MemoryPool& pool) {
  constexpr std::uint64_t least_share_bytes = 128 << 10;
  return std::clamp<std::uint64_t>(pool.limit_bytes() / least_share_bytes, 1, 512);
}

}  // namespace

VehicleGroups::VehicleGroups(Job& job, bool has_text)
    : job_(job),
      codec_(has_text, 2 * job.comm().size()),
      outgoing_(job.pool(), job.comm().size()),
      own_(job.pool(), bucket_count(job.pool())) {}

void VehicleGroups::add(const Piece& piece) {
  const std::uint64_t hash = hash_bytes(piece.id);
  const std::size_t rank = place_of(hash, outgoing_.count());
  const bool stays = static_cast<int>(rank) == job_.comm().rank();
  Buckets& buckets = stays ? own_ : outgoing_;
  codec_.write(piece, buckets.append(stays ? bucket_of(hash) : rank, codec_.size_of(piece)));
}

void VehicleGroups::shuffle() {
  geoshard::shuffle(job_.comm(), outgoing_, [this](Bytes chunk) {
    for (const char* at = chunk.data(); at != chunk.data() + chunk.size();) {
      const char* const record = at;
      const Bytes id = codec_.read(at).id;
      own_.push_bytes(bucket_of(hash_bytes(id)), {record, at});
    }
  });
}

void VehicleGroups::drain(Visitor visit) {
  const std::uint64_t largest_bytes =
      std::min<std::uint64_t>(job_.working_bytes() / sorting_growth, most_bucket_bytes);
  for (std::size_t bucket = 0; bucket < own_.count(); ++bucket) {
    job_.progress(bucket, own_.count());
    if (own_.bytes_in(bucket) <= largest_bytes) {
      drain_in_memory(bucket, visit);
    } else {
      drain_through_disk(bucket, visit);
    }
  }
}

void VehicleGroups::drain_in_memory(std::size_t bucket, Visitor visit) {
  records_.clear();
  records_.reserve(own_.bytes_in(bucket));
  own_.drain(bucket, [this](Bytes chunk) { records_ += chunk; });
  group_by_vehicle();

  std::size_t begin = 0;
  for (std::uint32_t number = 0; number < group_ends_.size(); ++number) {
    const std::size_t end = group_ends_[number];
    sort_by_time({grouped_.data() + begin, end - begin});
    begin = end;
  }
  const auto record_of = [this](std::size_t i) {
    return records_.data() + static_cast<std::uint32_t>(grouped_[i].order);
  };
  constexpr std::size_t look_ahead = 8;
  for (std::size_t i = 0; i < grouped_.size(); ++i) {
    if (i + look_ahead < grouped_.size()) prefetch_record(record_of(i + look_ahead));
    visit(codec_.piece_at(record_of(i)), grouped_[i].order);
  }
}

/// Deals the entries out into short periods first, which leaves few comparisons to mispredict.
void VehicleGroups::sort_by_time(std::span<Entry> vehicle) {
  if (std::is_sorted(vehicle.begin(), vehicle.end())) return;
  const auto [least, greatest] = std::ranges::minmax(vehicle, {}, &Entry::time_us);
  const std::int64_t first_us = least.time_us;
  const auto span_us = static_cast<std::uint64_t>(greatest.time_us - first_us);
  const int shift = std::bit_width(span_us / (std::min<std::size_t>(vehicle.size() * 8, 1 << 16)));
  const auto period_of = [=](const Entry& entry) { return (entry.time_us - first_us) >> shift; };
  period_ends_.assign((span_us >> shift) + 2, 0);
  for (const Entry& entry : vehicle) ++period_ends_[period_of(entry) + 1];
  const std::uint32_t fullest = std::ranges::max(period_ends_);
  std::partial_sum(period_ends_.begin(), period_ends_.end(), period_ends_.begin());
  for (const Entry& entry : vehicle) unsorted_[period_ends_[period_of(entry)]++] = entry;

  constexpr std::uint32_t most_to_insert = 24;
  if (fullest > most_to_insert) {
    for (std::uint32_t begin = 0; const std::uint32_t end : period_ends_) {
      if (end - begin > most_to_insert)
        std::sort(unsorted_.begin() + begin, unsorted_.begin() + end);
      begin = end;
    }
  }
  for (std::size_t i = 0; i < vehicle.size(); ++i) {
    std::size_t at = i;
    for (; at > 0 && unsorted_[i] < vehicle[at - 1]; --at) vehicle[at] = vehicle[at - 1];
    vehicle[at] = unsorted_[i];
  }
}

void VehicleGroups::group_by_vehicle() {
  group_ends_.clear();
  unsorted_.clear();
  vehicles_.clear();
  for (const char* at = records_.data(); at != records_.data() + records_.size();) {
    const std::uint64_t offset = at - records_.data();
    const Piece piece = codec_.read(at);
    unsorted_.push_back(
        {piece.first.time_us, (std::uint64_t{piece.source} << arrival_bits) | offset});
    IdKey key;
    key.assign(piece.id);
    vehicles_.push_back(group_ends_.number_of(piece.id, key));
    ++group_ends_[vehicles_.back()];
  }

  // A counting sort: each vehicle's count becomes its start, and then its end.
  std::size_t start = 0;
  for (std::uint32_t number = 0; number < group_ends_.size(); ++number) {
    const std::size_t size = std::exchange(group_ends_[number], start);
    start += size;
  }
  grouped_.resize(unsorted_.size());
  for (std::size_t i = 0; i < unsorted_.size(); ++i) {
    grouped_[group_ends_[vehicles_[i]]++] = unsorted_[i];
  }
}

void VehicleGroups::drain_through_disk(std::size_t bucket, Visitor visit) {
  Sorter sorter(job_.pool());
  SortKey key;
  own_.drain(bucket, [&](Bytes chunk) {
    for (const char* at = chunk.data(); at != chunk.data() + chunk.size();) {
      const char* const record = at;
      const Piece piece = codec_.read(at);
      const std::uint64_t order = (std::uint64_t{piece.source} << arrival_bits) | sorter.size();
      sorter.add(key.clear().text(piece.id).integer(piece.first.time_us).natural(order),
                 {record, at});
    }
  });
  sorter.drain([&](Bytes sorted_by, Bytes record) {
    const auto order =
        load<std::uint64_t>(sorted_by.data() + sorted_by.size() - sizeof(std::uint64_t));
    visit(codec_.piece_at(record.data()), __builtin_bswap64(order));
  });
}

}  // namespace geoshard::trips
