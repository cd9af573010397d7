#include "cli/commands/two_sided_command.hpp"
#include "core/numbers/number.hpp"
#include "core/numbers/quantity.hpp"
#include "geoshard/near.hpp"
#include "jobs/near/settings.hpp"

namespace geoshard {
namespace {

class NearCommand : public TwoSidedCommand {
 public:
  NearCommand()
      : TwoSidedCommand("near", "Find what lies within a distance, or the nearest, in metres") {
    const Fields fields(near_);
    declare_files(fields, "Another; without it, the source's other rows",
                  "The pairs: .csv, .tsv, .geojson, .gpkg, .fgb, .shp, .parquet or .arrow");
    declare_search_options();
    declare_row_options(fields);
    declare_inputs_and_run(fields);
    options().usual({"within", "nearest", "keep", "count", "sum", "ranks", "map"});
    example("Everything within a distance", "pickups.csv zones.gpkg -o pairs.csv --within 400m");
    example("The nearest, however far",
            "pickups.csv rivers.geojson -o nearest.gpkg --nearest 1 --keep name");
    example("How many others are close to each", "pickups.csv -o crowds.csv --within 1km --count");
  }

 private:
  void declare_search_options() {
    OptionList& list = options();
    list.value("within", "LENGTH",
               "All targets up to this far, such as 400m; a bare number if the unit is unknown",
               [this](std::string_view text) {
                 near_.within_units = parse_number(text);
                 if (!near_.within_units) near_.within_m = parse_length_m(text);
               });
    list.text("within-column", near_.within_column, "COLUMN",
              "Each source's own radius, in metres");
    list.integer("nearest", near_.nearest, 1, INT32_MAX, "Only this many targets, the nearest")
        .shows_default("1, but all with a radius");
    list.choice("ties", near_.ties, near::choices_of("ties"),
                "Of targets as near as the last, take the first rows or all")
        .shows_default("first");
    list.flag("closest-point", near_.closest_point,
              "Add the target's nearest point, and how far along a line it is");
    declare_measure(near_.measure);
    list.choice("output-geometry", near_.output_geometry, near::choices_of("output-geometry"),
                "A pair's geometry; a link joins the two nearest points")
        .shows_default("source");
  }

  void check() override {
    complete_sides(Fields(near_));
    static_cast<void>(near::Settings(near_));
  }

  Summary run_job(MPI_Comm communicator) override { return run_near(communicator, near_); }

  NearOptions near_;
};

}  // namespace

std::unique_ptr<Command> make_near_command() { return std::make_unique<NearCommand>(); }

}  // namespace geoshard
