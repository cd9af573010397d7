#include "trips/vehicle_groups.hpp"

#include <algorithm>
#include <utility>

#include "core/sort_key.hpp"
#include "mpi/shuffle.hpp"
#include "mpi/sorter.hpp"

namespace geoshard::trips {
namespace {

/// Sorting a bucket of single fixes, each of another vehicle, takes this many times its size.
constexpr std::uint64_t sorting_growth = 10;

constexpr std::uint64_t most_bucket_bytes = 256 << 20;  // Keeps within the numbers of an IdTable.

std::size_t bucket_count(const MemoryPool& pool) {
  constexpr std::uint64_t least_share_bytes = 128 << 10;
  return std::clamp<std::uint64_t>(pool.limit_bytes() / least_share_bytes, 1, 512);
}

}  // namespace

VehicleGroups::VehicleGroups(Job& job, bool has_text)
    : job_(job),
      codec_(has_text),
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
  std::vector<Buckets::Chunk> chunks;
  for (auto chunk = own_.take(bucket); chunk.size > 0; chunk = own_.take(bucket)) {
    chunks.push_back(std::move(chunk));
  }
  group_by_vehicle(chunks);

  const auto earlier = [this](const Entry& a, const Entry& b) {
    if (a.time_us != b.time_us) return a.time_us < b.time_us;
    const Piece one = codec_.piece_at(a.record);
    const Piece other = codec_.piece_at(b.record);
    return comes_before(one.first, one.first_text, other.first, other.first_text);
  };
  std::size_t begin = 0;
  for (std::uint32_t number = 0; number < group_ends_.size(); ++number) {
    const std::size_t end = group_ends_[number];
    const std::span<Entry> vehicle(grouped_.data() + begin, end - begin);
    if (!std::ranges::is_sorted(vehicle, earlier)) std::ranges::sort(vehicle, earlier);
    begin = end;
  }
  constexpr std::size_t look_ahead = 8;
  for (std::size_t i = 0; i < grouped_.size(); ++i) {
    if (i + look_ahead < grouped_.size()) prefetch_record(grouped_[i + look_ahead].record);
    visit(codec_.piece_at(grouped_[i].record));
  }
}

void VehicleGroups::group_by_vehicle(const std::vector<Buckets::Chunk>& chunks) {
  group_ends_.clear();
  unsorted_.clear();
  vehicles_.clear();
  for (const Buckets::Chunk& chunk : chunks) {
    for (const char* at = chunk.data.get(); at != chunk.data.get() + chunk.size;) {
      const char* const record = at;
      const Piece piece = codec_.read(at);
      unsorted_.push_back({piece.first.time_us, record});
      IdKey key;
      key.assign(piece.id, 0);
      vehicles_.push_back(group_ends_.number_of(piece.id, key));
      ++group_ends_[vehicles_.back()];
    }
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
      const Fix& fix = piece.first;
      key.clear().text(piece.id).integer(fix.time_us).real(fix.place.x).real(fix.place.y);
      sorter.add(key.text(piece.first_text), {record, at});
    }
  });
  sorter.drain([&](Bytes /*key*/, Bytes record) { visit(codec_.piece_at(record.data())); });
}

}  // namespace geoshard::trips
