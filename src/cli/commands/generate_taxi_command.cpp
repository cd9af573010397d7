#include <optional>

#include "cli/command.hpp"
#include "cli/commands/generated_files.hpp"
#include "io/bytes/byte_stream.hpp"
#include "io/bytes/output_file.hpp"
#include "jobs/traffic/made_up_city.hpp"

namespace geoshard {
namespace {

class GenerateTaxiCommand : public Command {
 public:
  GenerateTaxiCommand() : Command("generate taxi", "Make taxi events for `traffic run`") {
    OptionList& list = options();
    list.output("output", path_, "The events, as CSV").alias("o").required();
    list.output("zones", zones_path_, "Also write the lookup table of their zones");
    list.integer("rows", rows_, 1, 1'000'000'000'000, "How many events");
    list.integer("days", days_, 1, 10000, "How many days they span, from 2018-11-01");
    list.integer("seed", seed_, 0, INT64_MAX, "Another seed gives other events");
    options().usual({"zones", "rows", "days", "seed"});
    example("Events and their zones", "-o taxi.csv --zones zones.csv");
    example("A quiet month", "-o taxi.csv --rows 10000 --days 30");
  }

  bool uses_mpi() const override { return false; }

  void run(MPI_Comm /*communicator*/) override {
    require_distinct_csv_outputs(*this);
    OutputFile events(path_);
    std::optional<OutputFile> zones;
    if (!zones_path_.empty()) zones.emplace(zones_path_).write(traffic::made_up_zones());
    traffic::write_made_up_events(rows_, days_, seed_, [&](Bytes text) { events.write(text); });
    events.close();
    if (zones) zones->close();
    events.publish();
    if (zones) zones->publish();
  }

 private:
  std::string path_;
  std::string zones_path_;
  std::int64_t rows_ = 200'000;
  std::int64_t days_ = 14;
  std::int64_t seed_ = 1;
};

}  // namespace

std::unique_ptr<Command> make_generate_taxi_command() {
  return std::make_unique<GenerateTaxiCommand>();
}

}  // namespace geoshard
