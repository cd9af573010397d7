#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

/// A job that goes on when the server, or its terminal, has gone. Its processes share a lock on
/// their log, which the system lifts when the last has ended, however that came about.
namespace geoshard::web::workbench {

/// Its JSON lines, and whatever else it prints, go to the new file `log`.
pid_t start_detached(const std::vector<std::string>& command, const std::string& log);

bool is_still_writing(const std::string& log);

/// Asks the job to end, unless the number belongs to another process by now, or to another host's.
bool terminate_writer(pid_t process, const std::string& log);

}  // namespace geoshard::web::workbench
