#include "web/map.hpp"

#include <algorithm>

#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/format_modules.hpp"
#include "cli/map_options.hpp"
#include "core/require.hpp"
#include "io/bytes/byte_stream.hpp"
#include "io/bytes/output_file.hpp"
#include "mpi/messages.hpp"
#include "mpi/world.hpp"
#include "web/reread/files.hpp"
#include "web/reread/run.hpp"

namespace geoshard {
namespace {

class MapCommand : public Command {
 public:
  MapCommand() : Command("map", "Draw tables or finished runs as one page that opens from disk") {
    OptionList& list = options();
    list.inputs("files", paths_, "Tables, each a layer; or what --report wrote, each a tab")
        .alias("reports")
        .positional()
        .required();
    list.value("output", "FILE", "The page, as FILE.html",
               [this](std::string_view path) { check_page_name(output_ = path); })
        .alias("o")
        .required()
        .kind = Option::Kind::output_path;
    declare_tiles_option(list);
    declare_ranks_option(list);
    declare_options_of_tables();
    list.usual({"tiles", "where", "lon", "lat", "geometry"});
    example("Any tables, one over the other", "zones.gpkg ships.csv -o ships.html");
    example("Two runs that were given --report, to compare", "trips.json other.json -o runs.html");
  }

  void run(MPI_Comm communicator) override {
    std::optional<OutputFile> page;
    std::vector<std::string> tables;
    std::vector<web::Drawing> drawings;
    together(communicator, [&](const Comm& comm) {
      if (comm.is_root()) {
        web::require_map_assets();
        require_distinct_outputs(options());
        page.emplace(output_);
        tables = draw_reports(drawings);
      }
      tables = broadcast(comm, tables);
    });
    if (!tables.empty()) {
      load_module_early(tables.front());
      ProgressDisplay display(true);
      run_.on_progress = [&display](const Progress& progress) { display.show(progress); };
      drawings.push_back(web::drawing_of_files(communicator, run_, tables, input_));
    }
    together(communicator, [&](const Comm& comm) {
      if (!comm.is_root()) return;
      const Option& tiles = *std::ranges::find(options().all(), "tiles", &Option::name);
      page->write(web::make_map(std::move(drawings), tiles.given.empty() ? "" : tiles.given[0]));
      page->publish();
    });
  }

 private:
  void declare_options_of_tables() {
    OptionList& list = options();
    first_of_tables_ = list.all().size();
    declare_input_options(list, input_, InputKind::any);
    // A map shows rows as they are.
    std::erase_if(list.all(), [](const Option& option) {
      return option.name == "dedupe" || option.name == "keep-doubtful" || option.name == "step" ||
             option.name == "input-layout" || option.name == "allow-ballpark";
    });
    list.flag("skip-bad-rows", run_.skip_bad_rows,
              "Count bad rows on the page, instead of stopping");
  }

  /// Returns the paths that are no reports.
  std::vector<std::string> draw_reports(std::vector<web::Drawing>& drawings) {
    std::vector<std::string> tables;
    std::vector<web::Report> reports;
    for (const std::string& path : paths_) {
      if (web::is_report(path)) {
        reports.push_back(web::Report::parse(path, read_whole_file(path)));
      } else {
        tables.push_back(path);
      }
    }
    for (std::size_t i = first_of_tables_; tables.empty() && i < options().all().size(); ++i) {
      const Option& option = options().all()[i];
      require(option.given.empty(), "--" + option.name + " has no effect on a report",
              "name the run's output in place of its report");
    }
    for (const web::Report& report : reports)
      drawings.push_back(web::drawing_of_report(report, input_settings));
    return tables;
  }

  std::vector<std::string> paths_;
  std::string output_;
  InputOptions input_;
  RunOptions run_{.rejects = "/dev/null"};
  std::size_t first_of_tables_ = 0;  // Among the options.
};

}  // namespace

std::unique_ptr<Command> make_map_command() { return std::make_unique<MapCommand>(); }

}  // namespace geoshard
