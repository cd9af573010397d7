#include "jobs/hexbin/cell_sample.hpp"

#include <optional>
#include <utility>

#include "core/sort_key.hpp"

namespace geoshard::hexbin {
namespace {

/// Over all levels and periods; half as many if they have values.
constexpr std::size_t most_rows = 600'000;

class SampledDestination : public Destination {
 public:
  SampledDestination(Job& job, const HexbinOptions& options, const Grid& grid,
                     std::unique_ptr<Destination> destination)
      : destination_(std::move(destination)),
        periods_(options),
        sample_(job, grid, !options.value.empty()) {}

  stores::Load* load() override { return destination_->load(); }

  /// For a store a bin comes in parts, one after the other.
  void add(const BinOfInput& key, const Total& total, const Extras& extras) override {
    destination_->add(key, total, extras);
    if (bin_ != key.bin) end_bin();
    bin_ = key.bin;
    merge_into(total_, total);
  }

  void finish() override {
    end_bin();
    sample_.finish();
    destination_->finish();
  }

 private:
  void end_bin() {
    if (!bin_) return;
    const Total total = std::exchange(total_, {});
    SampledBin row{bin_->cell, periods_.name(bin_->period),
                   static_cast<std::int64_t>(total.positions.value)};
    if (const auto& values = total.values) {
      row.values = static_cast<std::int64_t>(values->count.value);
      row.sum = values->sum.value();
      row.min = values->min.value;
      row.max = values->max.value;
    }
    sample_.add(row);
  }

  std::unique_ptr<Destination> destination_;
  Periods periods_;
  CellSample sample_;
  std::optional<Bin> bin_;
  Total total_;
};

}  // namespace

CellSample::CellSample(Job& job, const Grid& grid, bool has_values)
    : job_(job), grid_(grid), sampler_(job, "hexagons", has_values ? most_rows / 2 : most_rows) {}

void CellSample::add(const SampledBin& bin) {
  constexpr int count_bits = 56;
  const auto level = static_cast<std::uint64_t>(grid_.level_of(bin.cell));
  ++rows_per_level_[level];
  const Claim claim{((level + 1) << count_bits) - static_cast<std::uint64_t>(bin.count),
                    mix(bin.cell + hash_bytes(bin.period))};
  sampler_.offer(claim,
                 [&] { return sample_row(SortKey().natural(bin.cell).text(bin.period), bin); });
}

void CellSample::finish() {
  sampler_.finish();
  job_.comm().sum_each(rows_per_level_);
  hand_over_figures(job_, "levels", rows_per_level_);
}

std::unique_ptr<Destination> with_sample(Job& job, const HexbinOptions& options, const Grid& grid,
                                         std::unique_ptr<Destination> destination) {
  if (!is_sampled(job)) return destination;
  return std::make_unique<SampledDestination>(job, options, grid, std::move(destination));
}

}  // namespace geoshard::hexbin
