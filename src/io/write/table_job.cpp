#include "io/write/table_job.hpp"

#include <algorithm>
#include <filesystem>

#include "core/sort_key.hpp"
#include "engine/records.hpp"
#include "geoshard/error.hpp"
#include "io/bytes/byte_stream.hpp"
#include "io/bytes/output_file.hpp"
#include "io/formats/registry.hpp"
#include "io/write/parts.hpp"
#include "io/write/result_table.hpp"

namespace geoshard {
namespace {

namespace fs = std::filesystem;

bool lists_bad_rows(const std::string& path) {
  constexpr std::string_view header = "file,line,cause,row\n";
  try {
    return head_of(ByteSource(path), header.size()) == header;
  } catch (const Error&) {
    return false;  // What cannot be read or unpacked is left alone.
  }
}

/// An earlier run's list of bad rows would pass for this run's.
class StaleRejects : public PendingOutput {
 public:
  StaleRejects(const Job& job, std::string path) : job_(job), path_(std::move(path)) {}

  void publish() override {
    remove_if_rejects({path_});
    remove_if_rejects(parts_of(path_));
  }

 private:
  void remove_if_rejects(const std::vector<std::string>& parts) const {
    std::error_code absent;
    if (parts.empty() || !fs::is_regular_file(parts[0], absent)) return;
    const auto is_this_file = [&](const Summary::File& file) {
      return fs::equivalent(file.path, parts[0], absent);
    };
    if (!lists_bad_rows(parts[0]) || std::ranges::any_of(job_.so_far().inputs, is_this_file) ||
        std::ranges::any_of(job_.so_far().outputs, is_this_file)) {
      return;
    }
    for (const std::string& part : parts) fs::remove(part, absent);
  }

  const Job& job_;
  std::string path_;
};

/// A file of the default name that a job did not write is the user's own.
void require_no_other_file(const std::string& path) {
  std::error_code absent;
  const bool is_default_name =
      fs::path(path).filename().string().find("rejects.") != std::string::npos &&
      path.ends_with(".csv");
  if (!is_default_name || !fs::is_regular_file(path, absent) || fs::is_empty(path, absent) ||
      lists_bad_rows(path))
    return;
  throw Error("the bad rows would replace " + path + ", which is no list of bad rows",
              "move it away, or give --rejects another name");
}

/// Collective.
void save(Job& job, BadRows& bad) {
  const Comm& comm = job.comm();
  const std::string& path = bad.destination;
  if (bad.global_count == 0 && table_format_name(path, "") == "csv") {
    if (comm.is_root() && !is_stream(path))
      job.publish_at_end(std::make_unique<StaleRejects>(job, path));
    return;
  }
  // Only --rejects names another format, and the file that it names is then emptied.
  if (bad.global_count == 0 &&
      !comm.any(comm.is_root() && (fs::exists(path) || !parts_of(path).empty()))) {
    return;
  }
  if (comm.is_root() && !job.options().parts) require_no_other_file(path);
  using enum Column::Type;
  ResultTable table(job, path,
                    {.role = name_for(bad.role, "rejects"),
                     .columns = {{"file", text}, {"line", integer}, {"cause", text}, {"row", text}},
                     .follows_format_option = false});
  SortKey key;
  drain_records<BadRows::Row>(*bad.rows, 0, [&](const BadRows::Row& row) {
    const auto line = static_cast<std::int64_t>(bad.line_of(row));
    table.add(key.clear().natural(row.file).integer(line),
              {std::string_view(bad.file_names[row.file]), line, row.cause, row.text});
  });
  table.finish();
}

}  // namespace

Summary run_table_job(MPI_Comm communicator, const RunOptions& options,
                      FunctionRef<void(Job&)> body) {
  return run_job(communicator, options, [&](Job& job) {
    body(job);
    for (; !job.bad_rows().empty(); job.bad_rows().pop_front()) save(job, job.bad_rows().front());
  });
}

}  // namespace geoshard
