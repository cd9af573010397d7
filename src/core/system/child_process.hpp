#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

namespace geoshard {

/// Another program, started without a shell and with nothing on its standard input.
class ChildProcess {
 public:
  /// The first word is looked up on the PATH. `hint` goes with the error if it cannot be started.
  explicit ChildProcess(const std::vector<std::string>& command, const std::string& hint = {});
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;

  /// Ends the program if it still runs.
  ~ChildProcess();

  /// Waits for more of its standard output and error, and appends that. False at their end.
  bool read_more(std::string& text) const;

  /// Asks it to end. Not after `wait`, when the process number may be another's.
  void terminate() const;

  /// The exit code, or 128 plus the signal that ended it.
  int wait();

 private:
  pid_t process_ = 0;
  int output_ = -1;
};

}  // namespace geoshard
