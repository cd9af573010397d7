#include <optional>

#include "cli/command.hpp"
#include "cli/description.hpp"
#include "web/workbench/workbench.hpp"

namespace geoshard {
namespace {

class ServeCommand : public Command {
 public:
  ServeCommand() : Command("serve", "Set up, run and compare jobs in a browser") {
    options().text("root", root_, "FOLDER", "The one folder that it reads and writes").positional();
    options()
        .integer("port", port_, 0, 65535, "The port on 127.0.0.1")
        .shows_default("the same for a folder each time, if it is free");
    options().usual({"port"});
    example("Work on the files of this folder", ".");
    example("On a fixed port, for an SSH tunnel", "~/data --port 8642");
  }

  bool uses_mpi() const override { return false; }

  void run(MPI_Comm /*communicator*/) override {
    web::run_workbench(root_, port_, describe_commands());
  }

 private:
  std::string root_ = ".";
  std::optional<int> port_;
};

}  // namespace

std::unique_ptr<Command> make_serve_command() { return std::make_unique<ServeCommand>(); }

}  // namespace geoshard
