#include <fmt/format.h>

#include <array>
#include <cmath>
#include <iterator>
#include <numbers>

#include "cli/command.hpp"
#include "cli/commands/generated_files.hpp"
#include "core/hash.hpp"
#include "core/time/time.hpp"
#include "io/bytes/output_file.hpp"

namespace geoshard {
namespace {

/// Metres east and north of the junction.
struct Place {
  double east = 0;
  double north = 0;
};

constexpr double junction_lon = 5.5;
constexpr double junction_lat = 52.5;
constexpr double metres_per_degree = 111'320;
constexpr std::int64_t first_time_s = 1'717'221'600;  // 2024-06-01T06:00:00Z

constexpr std::array<Place, 4> roads{{{-1, 0}, {1, 0}, {0, 1}, {0, -1}}};
constexpr int entry_roads = 2;
constexpr int vehicles_per_route = 5;
constexpr int loners = 3;
constexpr int fixes_per_road = 50;
constexpr int interval_s = 10;
constexpr int wave_s = 1200;
constexpr double step_m = 200;

/// In each wave, a convoy comes in on each of two roads and splits three ways at the junction. That
/// makes six clusters. A few more vehicles drive alone, well off the roads.
class Crossroads {
 public:
  explicit Crossroads(std::uint64_t seed) : random_state_(mix(seed)) {}

  std::string next_wave() {
    text_.clear();
    for (int entry = 0; entry < entry_roads; ++entry) {
      for (const Place& exit : roads) {
        if (&exit == &roads[entry]) continue;
        for (int i = 0; i < vehicles_per_route; ++i) drive(roads[entry], exit, {});
      }
    }
    for (int i = 1; i <= loners; ++i) drive(roads[0], roads[1], {12'000, 1500.0 * i});
    start_s_ += wave_s;
    return text_;
  }

 private:
  void drive(Place entry, Place exit, Place via) {
    const double lon_scale = metres_per_degree * std::cos(junction_lat * std::numbers::pi / 180);
    ++vehicle_;
    for (int fix = 0; fix < 2 * fixes_per_road; ++fix) {
      const Place road = fix < fixes_per_road ? entry : exit;
      const double distance_m = std::abs(fix + 0.5 - fixes_per_road) * step_m;
      const double east = via.east + road.east * distance_m + noise_m();
      const double north = via.north + road.north * distance_m + noise_m();
      fmt::format_to(std::back_inserter(text_), "{},{},{:.6f},{:.6f}\n", vehicle_,
                     format_time((start_s_ + fix * interval_s) * second_us),
                     junction_lon + east / lon_scale, junction_lat + north / metres_per_degree);
    }
  }

  /// A bell curve with a standard deviation of 5 m, as the sum of three even draws.
  double noise_m() {
    double sum = 0;
    for (int draw = 0; draw < 3; ++draw) {
      sum += static_cast<double>(mix(++random_state_) >> 11) * 0x1p-53 - 0.5;
    }
    return 10 * sum;
  }

  std::uint64_t random_state_;
  std::uint64_t vehicle_ = 0;
  std::int64_t start_s_ = first_time_s;
  std::string text_;
};

class GenerateCrossroadsCommand : public Command {
 public:
  GenerateCrossroadsCommand()
      : Command("generate crossroads", "Write positions of convoys that split at a junction") {
    options().output("output", output_, "The positions, as CSV").alias("o").required();
    options().integer("waves", waves_, 1, 1'000'000, "Each has 3,300 positions and 6 clusters");
    options().integer("seed", seed_, 0, INT64_MAX, "Chooses the position noise");
    options().usual({"waves", "seed"});
    example("Input for `geoshard cluster`", "-o crossroads.csv");
    example("Ten times as much", "-o crossroads.csv --waves 10");
  }

  bool uses_mpi() const override { return false; }

  void run(MPI_Comm /*communicator*/) override {
    require_distinct_csv_outputs(*this);
    OutputFile file(output_);
    file.write("id,time,lon,lat\n");
    Crossroads crossroads(seed_);
    for (std::int64_t wave = 0; wave < waves_; ++wave) file.write(crossroads.next_wave());
    file.close();
    file.publish();
  }

 private:
  std::string output_;
  std::int64_t waves_ = 1;
  std::int64_t seed_ = 1;
};

}  // namespace

std::unique_ptr<Command> make_generate_crossroads_command() {
  return std::make_unique<GenerateCrossroadsCommand>();
}

}  // namespace geoshard
