#include "pairs/common_options.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/require.hpp"
#include "core/text.hpp"
#include "core/time/calendar.hpp"
#include "io/formats/registry.hpp"
#include "partitioners/partitioners.hpp"

namespace geoshard::pairs {
namespace {

void check_pairing(const Request& request) {
  const PairingOptions& pairing = request.pairing;
  require_choice("period", pairing.period, common_choices("period"));
  require_between("--during", pairing.during_s, 0, 1e12, "s");
  require(!pairing.whole_days || request.compares_times(),
          "--whole-days has no effect without --during, --source-until or --target-until");
  require(!pairing.keep_unmatched || !request.summarises(),
          "--keep-unmatched has no effect, as a summary has a row for every source");
  require(!pairing.dissolve || !request.row_ids, "--dissolve goes by the ids that --row-ids omits");
  require(request.output_geometry != "target" || !request.summarises(),
          "--output-geometry names a side that this output does not show");
}

void check_placing(const RunOptions& run) {
  require_choice("partitioner", run.partitioner, common_choices("partitioner"));
  require_one_partitioner(run);
  require(run.partitioner != "broadcast" || run.partitions == 0,
          "a broadcast has no cells, so --partitions would be ignored");
}

}  // namespace

std::vector<std::string> common_choices(std::string_view flag) {
  if (flag == "invalid") return {"repair", "skip", "fail", "keep"};
  if (flag == "measure") return {"ground", "plane"};
  if (flag == "period") return Calendar::unit_names();
  std::vector<std::string> names = partitioner_names();
  names.insert(names.begin(), "auto");
  names.emplace_back("broadcast");
  return names;
}

void require_choice(std::string_view flag, const std::string& value,
                    const std::vector<std::string>& choices) {
  require(value.empty() || std::ranges::count(choices, value) > 0,
          fmt::format("--{} does not take {}", flag, excerpt(value)),
          fmt::format("take one of {}", fmt::join(choices, ", ")));
}

void complete(Request& request, const RunOptions& run, const std::string& invalid) {
  require(!request.inputs[source].paths.empty(), "the job needs a source");
  require(!request.output.empty(), "the job needs an output", "give -o FILE, or -o - to print it");
  require_choice("invalid", invalid, common_choices("invalid"));
  // An invalid geometry has no relations of its own, so to keep its row is to repair it.
  if (invalid == "skip") request.invalid = Invalid::skip;
  if (invalid == "fail") request.invalid = Invalid::fail;
  require(request.invalid_rows.empty() || invalid != "fail",
          "--invalid-rows needs --invalid skip or --invalid repair");
  require(request.invalid_rows != request.output, "--invalid-rows and --output name one file");
  check_pairing(request);
  check_placing(run);
  request.shown[target] = !request.summarises();
  request.keeps_types = holds_types(request.output, run.format);
}

}  // namespace geoshard::pairs
