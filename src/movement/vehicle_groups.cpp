#include "movement/vehicle_groups.hpp"

#include <algorithm>
#include <utility>

#include "engine/group_by_key.hpp"
#include "engine/shuffle.hpp"

namespace geoshard {
namespace {

/// Sorting a bucket of single fixes, each of another vehicle, takes this many times its size.
constexpr std::uint64_t sorting_growth = 10;

constexpr std::uint64_t most_bucket_bytes = 256 << 20;  // Keeps within the numbers of an IdTable.

/// The order of a Moment has the source above the record's place among those that have arrived.
constexpr int arrival_bits = 40;

/// In memory that place is an offset, above a bit that tells a PackedFix from a whole record.
std::uint64_t order_of(std::uint32_t source, std::size_t offset, bool is_packed) {
  return (std::uint64_t{source} << arrival_bits) | (offset << 1) | (is_packed ? 1 : 0);
}

std::size_t bucket_count(const MemoryPool& pool) {
  constexpr std::uint64_t least_share_bytes = 128 << 10;
  return std::clamp<std::uint64_t>(pool.limit_bytes() / least_share_bytes, 1, 512);
}

}  // namespace

VehicleGroups::VehicleGroups(Job& job, bool has_text, std::uint32_t sources)
    : job_(job),
      codec_(has_text, sources),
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

bool VehicleGroups::drain(const std::optional<MergeRule>& merging, Visitor visit) {
  const std::uint64_t largest_bytes =
      std::min<std::uint64_t>(job_.working_bytes() / sorting_growth, most_bucket_bytes);
  for (std::size_t bucket = 0; bucket < own_.count(); ++bucket) {
    job_.progress(bucket, own_.count());
    const bool fits = own_.bytes_in(bucket) <= largest_bytes;
    if (!(fits ? drain_in_memory(bucket, merging, visit) : drain_through_disk(bucket, visit))) {
      return false;
    }
  }
  return true;
}

bool VehicleGroups::drain_in_memory(std::size_t bucket, const std::optional<MergeRule>& merging,
                                    Visitor visit) {
  records_.clear();
  records_.reserve(own_.bytes_in(bucket));
  own_.drain(bucket, [this](Bytes chunk) { records_ += chunk; });
  group_by_vehicle();

  std::size_t begin = 0;
  for (std::uint32_t number = 0; number < group_ends_.size(); ++number) {
    const std::size_t end = group_ends_[number];
    list_moments({grouped_offsets_.data() + begin, end - begin});
    sorter_.sort(moments_);
    if (!visit_moments(group_ends_.id_of(number), merging, visit)) return false;
    begin = end;
  }
  return true;
}

void VehicleGroups::group_by_vehicle() {
  group_ends_.clear();
  offsets_.clear();
  vehicles_.clear();
  for (const char* at = records_.data(); at != records_.data() + records_.size();) {
    offsets_.push_back(at - records_.data());
    const Bytes id = codec_.read(at).id;
    vehicles_.push_back(group_ends_.number_of(id));
    ++group_ends_[vehicles_.back()];
  }

  // A counting sort: each vehicle's count becomes its start, and then its end.
  std::size_t start = 0;
  for (std::uint32_t number = 0; number < group_ends_.size(); ++number) {
    const std::size_t size = std::exchange(group_ends_[number], start);
    start += size;
  }
  grouped_offsets_.resize(offsets_.size());
  for (std::size_t i = 0; i < offsets_.size(); ++i) {
    grouped_offsets_[group_ends_[vehicles_[i]]++] = offsets_[i];
  }
}

void VehicleGroups::list_moments(std::span<const std::uint32_t> offsets) {
  moments_.clear();
  for (const std::uint32_t offset : offsets) {
    const Piece piece = codec_.piece_at(records_.data() + offset);
    if (piece.bundle.empty()) {
      moments_.push_back({piece.first.time_us, order_of(piece.source, offset, false)});
      continue;
    }
    const std::size_t count = piece.bundle.size() / sizeof(PackedFix);
    moments_.resize(moments_.size() + count);
    const char* fix = piece.bundle.data();
    for (Moment& moment : std::span(moments_).last(count)) {
      moment = {load<PackedFix>(fix).time_us, order_of(piece.source, fix - records_.data(), true)};
      fix += sizeof(PackedFix);
    }
  }
}

bool VehicleGroups::visit_moments(Bytes id, const std::optional<MergeRule>& merging,
                                  Visitor visit) const {
  const auto is_packed = [this](std::size_t i) { return (moments_[i].order & 1) != 0; };
  const auto bytes_at = [this](std::size_t i) {
    return records_.data() + (static_cast<std::uint32_t>(moments_[i].order) >> 1);
  };
  Piece of_bundles{.id = id};
  for (std::size_t i = 0; i < moments_.size();) {
    if (!is_packed(i)) {
      const Piece piece = codec_.piece_at(bytes_at(i));
      const Moment end{piece.last.time_us, moments_[i].order};
      ++i;
      if (i < moments_.size() && moments_[i] < end) return false;
      visit(piece);
      continue;
    }
    Fix last = of_bundles.first = load<PackedFix>(bytes_at(i)).unpacked();
    std::uint32_t fixes = 1;
    for (++i; merging && i < moments_.size() && is_packed(i); ++i, ++fixes) {
      const Fix next = load<PackedFix>(bytes_at(i)).unpacked();
      if (!merging->appends(last, fixes, next)) break;
      last = next;
    }
    of_bundles.last = last;
    of_bundles.fixes = fixes;
    visit(of_bundles);
  }
  return true;
}

bool VehicleGroups::drain_through_disk(std::size_t bucket, Visitor visit) {
  using Row = std::pair<std::uint64_t, Bytes>;  // A piece's order and record.
  GroupByKey<Bytes, Row, Moment> vehicles(job_.pool());
  std::string record;
  const auto sort_in = [&](const Piece& piece) {
    const std::uint64_t order = (std::uint64_t{piece.source} << arrival_bits) | vehicles.size();
    record.resize(codec_.size_of(piece));
    codec_.write(piece, record.data());
    vehicles.add(piece.id, {order, record}, {piece.first.time_us, order});
  };
  own_.drain(bucket, [&](Bytes chunk) {
    for (const char* at = chunk.data(); at != chunk.data() + chunk.size();) {
      const Piece piece = codec_.read(at);
      if (piece.bundle.empty()) sort_in(piece);
      for (ByteReader bundle(piece.bundle); !bundle.done();) {
        sort_in(
            {.id = piece.id, .first = bundle.get<PackedFix>().unpacked(), .source = piece.source});
      }
    }
  });

  bool is_ordered = true;
  Moment end{INT64_MIN};
  vehicles.drain(
      [&](Bytes /*id*/, const Row& row) {
        const Piece piece = codec_.piece_at(row.second.data());
        if (Moment{piece.first.time_us, row.first} < end) is_ordered = false;
        end = {piece.last.time_us, row.first};
        if (is_ordered) visit(piece);
      },
      [&end](Bytes /*id*/) { end = {INT64_MIN}; });
  return is_ordered;
}

}  // namespace geoshard
