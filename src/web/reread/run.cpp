#include "web/reread/run.hpp"

#include <algorithm>

#include "geoshard/error.hpp"
#include "io/bytes/pipe.hpp"
#include "web/map.hpp"
#include "web/reread/run_inputs.hpp"
#include "web/reread/run_outputs.hpp"

namespace geoshard::web {
namespace {

const std::string hint = "give the job itself --map, which reads nothing again";

void require_no_pipe(const Report& report, const std::string& name) {
  if (report.has(name) && std::ranges::any_of(report.options.at(name), is_pipe))
    throw UsageError("the map reads the " + name + " again, which a pipe does not allow", hint);
}

bool lacks_shapes(const Layer& layer) {
  return !layer.table.rows.empty() &&
         std::ranges::all_of(layer.table.rows, &Sketch::empty, &ResultSample::Row::sketch);
}

void add_inputs(const Run& run, Drawing& drawing) {
  const Report& report = run.report;
  if (has_two_sides(report)) {
    std::vector<Layer> sides;
    for (const char* const role : {"source", "target"}) {
      require_no_pipe(report, role);
      if (report.rows_read(role) > 0) sides.push_back(read_side(run, role));
    }
    std::ranges::move(sides, std::inserter(drawing.layers, drawing.layers.begin()));
  } else if (report.job == "traffic run" || report.job == "visits") {
    require_no_pipe(report, "zones");
    if (std::optional<Layer> zones = read_zones(run)) drawing.layers.push_back(std::move(*zones));
  } else if (report.job == "cluster") {
    for (Layer& layer : drawing.layers) {
      if (layer.table.name != "segments" || !lacks_shapes(layer)) continue;
      require_no_pipe(report, "positions");
      add_segment_lines(run, layer.table, drawing.notes);
    }
  }
}

}  // namespace

InputOptions Run::input(const std::string& role, const std::string& prefix) const {
  InputOptions input = settings(report.options, prefix);
  for (const Summary::File& file : report.inputs) {
    if (file.role == role) input.paths.push_back(report.locate(file.path));
  }
  return input;
}

void Run::require_unchanged(const std::string& role) const {
  std::uint64_t rows = 0;
  for (const Summary::File& file : job.so_far().inputs) rows += file.role == role ? file.rows : 0;
  if (rows != report.rows_read(role))
    throw Error("the " + role + " data has changed since the run", "run the job again");
}

Drawing drawing_of_report(const Report& report, const InputSettings& settings) {
  if (!has_map(report.job)) throw UsageError(report.job + " has no map");
  if (report.has("parts")) throw UsageError("a finished run's --parts cannot be drawn", hint);
  Drawing drawing;
  run_job(MPI_COMM_SELF, {.skip_bad_rows = report.has("skip-bad-rows"), .rejects = "/dev/null"},
          [&](Job& job) {
            const Run run{job, report, settings};
            drawing = {report.json};
            read_outputs(run, drawing);
            if (drawing.layers.empty()) {
              throw UsageError(
                  "a finished run is drawn from its output files, and none can be read back", hint);
            }
            add_inputs(run, drawing);
            job.bad_rows().clear();  // The run itself has saved them.
          });
  return drawing;
}

}  // namespace geoshard::web
