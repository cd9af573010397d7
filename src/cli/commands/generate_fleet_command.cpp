#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <memory>
#include <queue>
#include <tuple>
#include <vector>

#include "cli/command.hpp"
#include "cli/commands/generated_files.hpp"
#include "cli/commands/random.hpp"
#include "core/time/time.hpp"
#include "geometry/geometry.hpp"
#include "io/bytes/output_file.hpp"

namespace geoshard {
namespace {

constexpr std::int64_t interval_s = 30;
constexpr double degrees_per_interval = 0.003;  // About 35 km/h.

// Commuters between the suburbs of Madrid and its business districts.
constexpr std::array<Point, 8> suburbs = {{{-3.865, 40.323},
                                           {-3.732, 40.305},
                                           {-3.794, 40.284},
                                           {-3.478, 40.457},
                                           {-3.641, 40.547},
                                           {-3.874, 40.493},
                                           {-3.561, 40.424},
                                           {-3.814, 40.436}}};
constexpr std::array<Point, 4> workplaces = {
    {{-3.693, 40.450}, {-3.688, 40.477}, {-3.616, 40.463}, {-3.703, 40.417}}};

/// A trip under way, which drives along a parallel and then along a meridian.
struct Drive {
  std::int64_t time_s;
  std::int64_t vehicle;
  Point from;
  Point to;
  std::int64_t step = 0;

  double length() const { return std::abs(to.x - from.x) + std::abs(to.y - from.y); }
  bool has_arrived() const { return step > 0 && step * degrees_per_interval >= length(); }

  Point place() const {
    const double driven = std::min(step * degrees_per_interval, length());
    const double across = std::min(driven, std::abs(to.x - from.x));
    return {from.x + std::copysign(across, to.x - from.x),
            from.y + std::copysign(driven - across, to.y - from.y)};
  }

  bool operator>(const Drive& other) const {
    return std::tie(time_s, vehicle) > std::tie(other.time_s, other.vehicle);
  }
};

using Drives = std::priority_queue<Drive, std::vector<Drive>, std::greater<>>;

/// No drive takes 75 minutes, so every stop is longer than an hour.
Drives plan_day(std::int64_t vehicles, Random& random) {
  Drives drives;
  for (std::int64_t vehicle = 0; vehicle < vehicles; ++vehicle) {
    const auto leave = [&](std::int64_t hour, Point from, Point to) {
      drives.push({(hour * 3600) + random.below(5400), vehicle, from, to});
    };
    const Point home = random.near(suburbs[random.below(suburbs.size())], 0.015);
    const Point work = random.near(workplaces[random.below(workplaces.size())], 0.004);
    leave(6, home, work);
    leave(15, work, home);
    if (random.below(3) == 0) {
      const Point shop = random.near(home, 0.03);
      leave(19, home, shop);
      leave(22, shop, home);
    }
  }
  return drives;
}

/// In order of time, as a feed arrives. Returns the number of positions.
std::uint64_t write_feed(Drives& drives, Random& random, OutputFile& file) {
  const std::int64_t midnight_us = time_of({.year = 2024, .month = 5, .day = 14});
  file.write("id,time,lon,lat,speed\n");
  std::uint64_t positions = 0;
  for (std::string row; !drives.empty(); ++positions) {
    Drive drive = drives.top();
    drives.pop();
    const Point place = random.near(drive.place(), 0.0001);
    const bool stands = drive.step == 0 || drive.has_arrived();
    row = fmt::format("car{},{},{:.6f},{:.6f},{}\n", drive.vehicle,
                      format_time(midnight_us + (drive.time_s * second_us)), place.x, place.y,
                      stands ? 0 : 25 + random.below(20));
    file.write(row);
    if (drive.has_arrived()) continue;
    ++drive.step;
    drive.time_s += interval_s;
    drives.push(drive);
  }
  return positions;
}

class GenerateFleetCommand : public Command {
 public:
  GenerateFleetCommand() : Command("generate fleet", "Write a day of commuters' GPS positions") {
    options().output("output", path_, "The positions, as CSV").alias("o").required();
    options().integer("vehicles", vehicles_, 1, 10'000'000, "How many cars commute");
    options().integer("seed", seed_, 0, INT64_MAX, "The same seed gives the same file");
    options().usual({"vehicles", "seed"});
    example("Input for `geoshard trips`", "-o fleet.csv");
    example("A smaller fleet on other routes", "-o fleet.csv --vehicles 100 --seed 2");
  }

  bool uses_mpi() const override { return false; }

  void run(MPI_Comm /*communicator*/) override {
    require_distinct_csv_outputs(*this);
    OutputFile file(path_);
    Random random(seed_);
    Drives drives = plan_day(vehicles_, random);
    const std::size_t trips = drives.size();
    const std::uint64_t positions = write_feed(drives, random, file);
    file.close();
    file.publish();
    fmt::print(path_ == "-" ? stderr : stdout, "{} positions, {} trips\n", positions, trips);
  }

 private:
  std::string path_;
  std::int64_t vehicles_ = 2000;
  std::int64_t seed_ = 1;
};

}  // namespace

std::unique_ptr<Command> make_generate_fleet_command() {
  return std::make_unique<GenerateFleetCommand>();
}

}  // namespace geoshard
