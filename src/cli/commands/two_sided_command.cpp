#include "cli/commands/two_sided_command.hpp"

#include <algorithm>

#include "pairs/common_options.hpp"

namespace geoshard {
namespace {

/// One side's own flags, with those for both sides where it has none. Filters add up.
InputOptions merged(InputOptions own, InputOptions common) {
  if (!own.lon.empty() || !own.lat.empty()) common.geometry.clear();
  if (!own.geometry.empty()) common.lon = common.lat = "";
  for (const auto field :
       {&InputOptions::lon, &InputOptions::lat, &InputOptions::geometry, &InputOptions::time_format,
        &InputOptions::timezone, &InputOptions::crs, &InputOptions::layer, &InputOptions::encoding,
        &InputOptions::separator, &InputOptions::input_timezone, &InputOptions::quotes,
        &InputOptions::long_edges}) {
    if ((own.*field).empty()) own.*field = common.*field;
  }
  for (const auto flag :
       {&InputOptions::allow_ballpark, &InputOptions::allow_incomplete, &InputOptions::dedupe}) {
    own.*flag = own.*flag || common.*flag;
  }
  if (own.id.empty()) own.id = common.id;
  if (own.time.empty()) own.time = common.time;
  own.where.insert(own.where.end(), common.where.begin(), common.where.end());
  own.types.insert(own.types.begin(), common.types.begin(), common.types.end());
  if (!own.bbox) own.bbox = common.bbox;
  return own;
}

}  // namespace

void TwoSidedCommand::declare_files(const Fields& job, std::string target_help,
                                    std::string output_help) {
  OptionList& list = options();
  list.input("source", source_path_, "A file, folder, glob or pipe of geometries")
      .positional()
      .required();
  list.input("target", target_path_, std::move(target_help)).positional();
  list.output("output", job.output, std::move(output_help)).alias("o").required();
}

void TwoSidedCommand::declare_row_options(const Fields& job) {
  OptionList& list = options();
  list.flag("row-ids", job.row_ids, "Name rows by their 0-based numbers, even if they have ids")
      .excludes({"id", "source-id", "target-id"});
  list.list("keep", job.keep, "COLUMN",
            "Carry these columns over, from each side that has them; all takes every one");
  list.list("source-keep", source_kept_, "COLUMN", "The same, from the source alone");
  list.list("target-keep", target_kept_, "COLUMN", "The same, from the target alone");
  list.flag("keep-unmatched", job.pairing.keep_unmatched,
            "Add a row with no target for each source without a partner");
  list.flag("dissolve", job.pairing.dissolve, "Make one row of the source rows that share an id");
  list.choice("invalid", job.invalid, pairs::common_choices("invalid"),
              "What to do with invalid geometry; keep means repair")
      .shows_default("repair");
  list.output("invalid-rows", job.invalid_rows, "A table of the rows skipped or repaired");
  declare_conditions(job.pairing);
  declare_summaries(job);
}

void TwoSidedCommand::declare_conditions(PairingOptions& pairing) {
  OptionList& list = options();
  list.group("Which rows may pair");
  list.list("same", pairing.same, "COLUMN[=COLUMN]",
            "Only rows that agree in this column; after = comes the target's name for it");
  list.duration("during", pairing.during_s, "Only rows whose times differ by at most this much");
  list.text("source-until", pairing.source_until, "COLUMN",
            "The end of a source, whose time is then its start");
  list.text("target-until", pairing.target_until, "COLUMN", "The same for a target");
  list.flag("whole-days", pairing.whole_days, "Compare times by their calendar days in --timezone");
}

void TwoSidedCommand::declare_summaries(const Fields& job) {
  OptionList& list = options();
  PairingOptions& pairing = job.pairing;
  list.group("Summaries (a row per source in place of pairs)");
  list.flag("count", job.count, "Write each source row's number of matches in place of pairs");
  list.list("sum", pairing.sum, "COLUMN",
            "Write per source the sum of a target's or pair's column");
  list.list("mean", pairing.mean, "COLUMN", "Its mean");
  list.list("min", pairing.min, "COLUMN", "Its least value");
  list.list("max", pairing.max, "COLUMN", "Its greatest value");
  list.list("distinct", pairing.distinct, "COLUMN", "The number of its different values");
  list.list("by", pairing.by, "COLUMN", "Split each source's row by the values of this column");
  list.choice("period", pairing.period, pairs::common_choices("period"),
              "Split it by the target's time, in --timezone");
}

void TwoSidedCommand::declare_measure(std::string& measure) {
  options()
      .choice("measure", measure, pairs::common_choices("measure"),
              "On the WGS84 ellipsoid, or in the coordinates")
      .shows_default("plane in a projection that is true to 1%, else ground");
}

void TwoSidedCommand::declare_inputs_and_run(const Fields& job,
                                             const std::vector<std::string>& own_formats) {
  declare_input_options(options(), common_, InputKind::geometry);
  declare_input_options(options(), job.source, InputKind::geometry, "source-");
  options().inputs("more-source", job.source.paths, "Another file, folder or glob of the source");
  declare_input_options(options(), job.target, InputKind::geometry, "target-");
  options()
      .inputs("more-target", job.target.paths, "Another file, folder or glob of the target")
      .needs({"target"});
  declare_run_options(job.run, own_formats, pairs::common_choices("partitioner"));
}

/// Whether a job without a target has to read its file twice, in two ways.
bool TwoSidedCommand::sides_differ() const {
  return std::ranges::any_of(options().all(), [](const Option& option) {
    const bool is_for_one_side =
        option.name.starts_with("source-") || option.name.starts_with("target-");
    return !option.given.empty() && is_for_one_side && !option.name.ends_with("-keep") &&
           !option.name.ends_with("-until");
  });
}

void TwoSidedCommand::complete_sides(const Fields& job) const {
  job.source = merged(job.source, common_);
  job.target = merged(job.target, common_);
  job.source.paths.insert(job.source.paths.begin(), source_path_);
  if (!target_path_.empty()) {
    job.target.paths.insert(job.target.paths.begin(), target_path_);
  } else if (sides_differ()) {
    job.target.paths = job.source.paths;
    job.pairing.one_table = job.source.layer == job.target.layer;
  }
  for (const std::string& name : source_kept_) job.keep.push_back("source." + name);
  for (const std::string& name : target_kept_) job.keep.push_back("target." + name);
}

}  // namespace geoshard
