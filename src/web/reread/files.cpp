#include "web/reread/files.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "io/bytes/byte_stream.hpp"
#include "io/bytes/output_file.hpp"
#include "io/formats/sqlite/sqlite.hpp"
#include "mpi/messages.hpp"
#include "web/reread/layer_reader.hpp"

namespace geoshard::web {
namespace {

namespace fs = std::filesystem;

/// Collective. One empty name stands for the input's only table.
std::vector<std::string> layers_in(const Job& job, const std::string& path,
                                   const std::string& wanted) {
  std::vector<std::string> names;
  if (job.comm().is_root() && wanted.empty() && fs::path(path).extension() == ".gpkg" &&
      fs::is_regular_file(path)) {
    sqlite::Database file(path, sqlite::Database::Access::read);
    names = sqlite::select(file,
                           "SELECT table_name FROM gpkg_contents WHERE data_type IN ('features', "
                           "'attributes') ORDER BY rowid");
  }
  if (names.size() < 2) names = {wanted};
  return broadcast(job.comm(), names);
}

std::string name_of_table(std::string path) {
  while (path.size() > 1 && path.ends_with('/')) path.pop_back();
  return fs::path(without_endings(path)).filename();
}

}  // namespace

bool is_report(const std::string& path) {
  std::error_code unreachable;
  if (!fs::is_regular_file(path, unreachable)) return false;
  const std::string head = head_of(ByteSource(path), 1 << 16);
  return head.find('{') < head.find(R"("report_format")") &&
         head.find(R"("report_format")") != std::string::npos;
}

Drawing drawing_of_files(MPI_Comm communicator, const RunOptions& run,
                         std::span<const std::string> paths, const InputOptions& options) {
  Drawing drawing;
  const Summary summary = run_job(communicator, run, [&](Job& job) {
    drawing = Drawing();
    for (const std::string& path : paths) {
      for (const std::string& layer : layers_in(job, path, options.layer)) {
        InputOptions one = options;
        one.paths = {path};
        one.layer = layer;
        Input input(job, one, "input", {.every_column = true, .any_ranks = true});
        LayerReader reader(job, input, layer.empty() ? name_of_table(path) : layer,
                           LayerReader::Source::any_table);
        reader.read(input);
        drawing.layers.emplace_back(reader.finish()).path = path;
        for (; !job.bad_rows().empty(); job.bad_rows().pop_front()) {
          if (const std::uint64_t count = job.bad_rows().front().global_count; count > 0)
            drawing.notes.push_back(fmt::format("{}: bad rows are left out: {}.", path, count));
        }
      }
    }
  });
  drawing.notes.insert(drawing.notes.end(), summary.warnings.begin(), summary.warnings.end());
  for (const std::string& condition : options.where)
    drawing.notes.push_back("Only rows with " + condition + " are in this page.");
  if (options.bbox) drawing.notes.emplace_back("Only rows that meet --bbox are in this page.");
  return drawing;
}

}  // namespace geoshard::web
