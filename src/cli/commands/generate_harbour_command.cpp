#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cli/command.hpp"
#include "cli/commands/generated_files.hpp"
#include "cli/commands/random.hpp"
#include "core/time/time.hpp"
#include "io/bytes/output_file.hpp"

namespace geoshard {
namespace {

// Each lane has a pier at both ends, and two ferries that leave them together and pass 44 m apart.
// Each keeps its own clock for fixes, so they pass between those.
constexpr Point first_pier = {-4.5, 45.5};
constexpr double lane_length = 0.05;  // In degrees, as are the next four.
constexpr double lane_spacing = 0.01;
constexpr double side_offset = 0.0002;
constexpr double pier_reach = 0.003;
constexpr double mooring_drift = 0.0001;
constexpr std::int64_t lanes_per_column = 100;
constexpr std::int64_t interval_s = 30;
constexpr std::int64_t mooring_s = 1500;
constexpr std::int64_t crossing_s = 780;

Point west_pier_of(std::int64_t lane) {
  const std::int64_t column = lane / lanes_per_column;
  return {first_pier.x - (2 * lane_length * static_cast<double>(column)),
          first_pier.y + (lane_spacing * static_cast<double>(lane % lanes_per_column))};
}

class GenerateHarbourCommand : public Command {
 public:
  GenerateHarbourCommand()
      : Command("generate harbour",
                "Write ferries' positions, with known stays, visits and encounters") {
    options().output("output", path_, "The positions, as CSV").alias("o").required();
    options().output("zones", zones_path_, "The piers' polygons, as CSV");
    options().integer("lanes", lanes_, 1, 100'000,
                      "How many lanes there are, each with two ferries");
    options().integer("crossings", crossings_, 1, 100'000, "How often each ferry crosses");
    options().integer("seed", seed_, 0, INT64_MAX, "The same seed gives the same file");
    options().usual({"zones", "lanes", "crossings", "seed"});
    example("Input for `geoshard stays`, `visits` and `encounters`",
            "-o ferries.csv --zones piers.csv");
    example("A larger harbour", "-o ferries.csv --lanes 1000 --seed 2");
  }

  bool uses_mpi() const override { return false; }

  void run(MPI_Comm /*communicator*/) override {
    require_distinct_csv_outputs(*this);
    OutputFile file(path_);
    std::optional<OutputFile> zones;
    if (!zones_path_.empty()) write_piers(zones.emplace(zones_path_));
    const std::uint64_t positions = write_feed(file);
    file.close();
    file.publish();
    if (zones) zones->publish();
    const std::int64_t moorings = 2 * lanes_ * (crossings_ + 1);
    fmt::print(path_ == "-" || zones_path_ == "-" ? stderr : stdout,
               "{} positions, {} stays, {} visits, {} encounters\n", positions, moorings, moorings,
               lanes_ * crossings_);
  }

 private:
  void write_piers(OutputFile& file) const {
    file.write("id,geometry\n");
    for (std::int64_t pier = 0; pier < 2 * lanes_; ++pier) {
      const Point west = west_pier_of(pier / 2);
      const double x = west.x + (pier % 2 == 0 ? 0 : lane_length);
      file.write(
          fmt::format("{0}{1},\"POLYGON (({2:.6f} {3:.6f}, {4:.6f} {3:.6f}, {4:.6f} {5:.6f}, "
                      "{2:.6f} {5:.6f}, {2:.6f} {3:.6f}))\"\n",
                      pier % 2 == 0 ? "west" : "east", pier / 2, x - pier_reach,
                      west.y - pier_reach, x + pier_reach, west.y + pier_reach));
    }
    file.close();
  }

  /// As a feed arrives. Returns the number of positions.
  std::uint64_t write_feed(OutputFile& file) const {
    Random random(seed_);
    std::vector<std::int64_t> delays_s(2 * lanes_);
    for (std::int64_t& delay_s : delays_s) delay_s = random.below(interval_s);
    const std::int64_t start_us = time_of({.year = 2024, .month = 5, .day = 14, .hour = 5});
    const std::int64_t round_s = mooring_s + crossing_s;
    file.write("id,time,lon,lat\n");
    std::uint64_t positions = 0;
    for (std::int64_t tick_s = 0; tick_s < (crossings_ * round_s) + mooring_s;
         tick_s += interval_s) {
      for (std::int64_t ferry = 0; ferry < 2 * lanes_; ++ferry, ++positions) {
        const std::int64_t time_s = tick_s + delays_s[ferry];
        // No fix lies just off a pier, where it would decide by chance whether a stay is split.
        const std::int64_t sailed_s = (time_s % round_s) - mooring_s;
        const double crossed =
            sailed_s < interval_s
                ? 0
                : static_cast<double>(std::min(sailed_s, crossing_s - interval_s)) / crossing_s;
        const bool is_eastbound = ((time_s / round_s) + ferry) % 2 == 0;
        const Point west = west_pier_of(ferry / 2);
        const Point place =
            random.near({west.x + (lane_length * (is_eastbound ? crossed : 1 - crossed)),
                         west.y + (ferry % 2 == 0 ? -side_offset : side_offset)},
                        crossed > 0 ? 0 : mooring_drift);
        file.write(fmt::format("ferry{},{},{:.6f},{:.6f}\n", ferry,
                               format_time(start_us + (time_s * second_us)), place.x, place.y));
      }
    }
    return positions;
  }

  std::string path_;
  std::string zones_path_;
  std::int64_t lanes_ = 20;
  std::int64_t crossings_ = 12;
  std::int64_t seed_ = 1;
};

}  // namespace

std::unique_ptr<Command> make_generate_harbour_command() {
  return std::make_unique<GenerateHarbourCommand>();
}

}  // namespace geoshard
