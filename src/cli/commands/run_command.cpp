#include <filesystem>

#include "cli/command.hpp"
#include "cli/job_files/jedai_run.hpp"
#include "cli/job_files/job_file.hpp"
#include "cli/job_files/job_list.hpp"
#include "geoshard/error.hpp"
#include "io/bytes/byte_stream.hpp"
#include "mpi/world.hpp"

namespace geoshard {
namespace {

class RunCommand : public Command {
 public:
  RunCommand() : Command("run", "Run one job, or a list of them, from a file") {
    options()
        .input("file", path_, "A JSON file whose keys are the flags, or JedAI-spatial's YAML")
        .positional()
        .required();
    options().flag("restart", restart_,
                   "Run every job of a list, even those that an interrupted run finished");
    declare_ranks_option(options());
    declare_jedai_overrides(options());
    options().usual({"restart", "ranks"});
    example("Run a list of jobs, or resume it", "jobs.json --ranks auto");
    example("Run all of it again", "jobs.json --restart");
  }

  void run(MPI_Comm communicator) override {
    std::string text;
    together(communicator, [&](const Comm& comm) {
      text = comm.broadcast(comm.is_root() ? read_whole_file(path_) : "");
    });
    if (is_jedai_config(path_)) return run_jedai_config(communicator, path_, text, options());
    refuse_jedai_overrides(options());
    std::vector<std::unique_ptr<Command>> jobs;
    together(communicator, [&](const Comm& comm) {
      jobs = parse_job_file(path_, text);
      if (!comm.is_root()) return;
      for (const auto& job : jobs) require_no_output(job->options());
    });
    // In the working folder, since the job file's own may be read-only.
    const std::string progress_path = path_.substr(path_.rfind('/') + 1) + ".progress";
    run_job_list(communicator, jobs, progress_path, !restart_);
  }

 private:
  void require_no_output(const OptionList& of_job) const {
    std::error_code absent;
    for (const Option& option : of_job.all()) {
      if (option.kind != Option::Kind::output_path) continue;
      for (const std::string& file : files_of(option)) {
        if (!std::filesystem::equivalent(file, path_, absent)) continue;
        throw UsageError(path_ + " is the job file, and its " + option.name + " would replace it");
      }
    }
  }

  std::string path_;
  bool restart_ = false;
};

}  // namespace

std::unique_ptr<Command> make_run_command() { return std::make_unique<RunCommand>(); }

}  // namespace geoshard
