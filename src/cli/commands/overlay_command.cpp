#include "cli/commands/two_sided_command.hpp"
#include "geoshard/overlay.hpp"
#include "jobs/overlay/settings.hpp"

namespace geoshard {
namespace {

class OverlayCommand : public TwoSidedCommand {
 public:
  OverlayCommand()
      : TwoSidedCommand("overlay", "Cut shapes by others, measure the parts and share totals out") {
    const Fields fields(overlay_);
    declare_files(fields, "Another; without it, the source's other rows",
                  "The parts: .csv, .tsv, .geojson, .gpkg, .fgb, .shp, .parquet or .arrow");
    declare_cutting_options();
    declare_row_options(fields);
    declare_inputs_and_run(fields);
    options().usual({"how", "largest", "keep", "sum", "ranks", "map"});
    example("The common parts, with their sizes",
            "districts.shp zones.gpkg -o pieces.gpkg --keep name");
    example("How much of the zones lies in each district",
            "districts.shp zones.gpkg -o totals.csv --sum area_m2");
    example("What lies outside all zones",
            "countries.shp zones.gpkg -o rest.gpkg --how difference --target-where name=west");
  }

 private:
  void declare_cutting_options() {
    OptionList& list = options();
    list.choice("how", overlay_.how, overlay::choices_of("how"),
                "Each pair's common part, or each source's part inside or outside the targets")
        .shows_default("pieces");
    list.number("min-share", overlay_.min_share, "Drop pieces below this share of both shapes");
    list.flag("largest", overlay_.largest, "Only each source's largest piece");
    declare_measure(overlay_.measure);
    list.choice("output-geometry", overlay_.output_geometry, overlay::choices_of("output-geometry"),
                "A row's geometry")
        .shows_default("part, but source in a summary");
  }

  void check() override {
    complete_sides(Fields(overlay_));
    static_cast<void>(overlay::Settings(overlay_));
  }

  Summary run_job(MPI_Comm communicator) override { return run_overlay(communicator, overlay_); }

  OverlayOptions overlay_;
};

}  // namespace

std::unique_ptr<Command> make_overlay_command() { return std::make_unique<OverlayCommand>(); }

}  // namespace geoshard
