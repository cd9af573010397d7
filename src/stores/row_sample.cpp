#include "stores/row_sample.hpp"

#include <algorithm>

#include "stores/fields.hpp"

namespace geoshard::stores {
namespace {

constexpr std::size_t most_entries = 256;

// Fewer different rows than these can be equal by chance: in inputs that have no others, and among
// other rows.
constexpr std::size_t few_rows_in_all = 3;
constexpr std::size_t few_rows = 12;

}  // namespace

void RowSample::insert(Entry entry) {
  const auto place = std::ranges::lower_bound(entries_, entry.hash, {}, &Entry::hash);
  if (place != entries_.end() && place->hash == entry.hash) {
    place->count += entry.count;
    return;
  }
  entries_.insert(place, entry);
  if (entries_.size() > most_entries) entries_.pop_back();
  if (entries_.size() == most_entries) limit_ = entries_.back().hash;
}

void RowSample::merge(const RowSample& other) {
  digest_ += other.digest_;
  for (const Entry& entry : other.entries_) insert(entry);
}

RowSample::Likeness RowSample::likeness_to(const RowSample& other) const {
  if (digest_ == other.digest_ && entries_.size() >= few_rows_in_all) {
    return entries_.size() >= few_rows ? Likeness::same : Likeness::version;
  }
  // Rows must also come equally often, since coarse data has the same few in every file.
  std::size_t shared = 0;
  auto theirs = other.entries_.begin();
  for (const Entry& entry : entries_) {
    while (theirs != other.entries_.end() && theirs->hash < entry.hash) ++theirs;
    if (theirs == other.entries_.end()) break;
    if (theirs->hash == entry.hash && theirs->count == entry.count) ++shared;
  }
  if (shared < few_rows) return shared > 0 ? Likeness::slight : Likeness::none;

  const auto is_mostly_shared = [&](const std::vector<Entry>& entries) {
    const auto end =
        std::ranges::upper_bound(entries, std::min(limit_, other.limit_), {}, &Entry::hash);
    return shared * 4 >= static_cast<std::size_t>(end - entries.begin()) * 3;
  };
  const bool is_within = is_mostly_shared(entries_);
  const bool holds = is_mostly_shared(other.entries_);
  if (is_within && holds) return Likeness::version;
  return is_within || holds ? Likeness::part : Likeness::slight;
}

std::string RowSample::encode() const {
  std::string out;
  put_field(out, digest_);
  for (const Entry& entry : entries_) {
    put_field(out, entry.hash);
    put_field(out, entry.count);
  }
  return out;
}

RowSample RowSample::decode(std::string_view text) {
  Fields in(text);
  RowSample sample;
  sample.digest_ = in.number<std::uint64_t>();
  while (!in.done()) {
    sample.insert({in.number<std::uint64_t>(), in.number<std::uint64_t>()});
  }
  return sample;
}

}  // namespace geoshard::stores
