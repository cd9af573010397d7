#include "cli/stream_handover.hpp"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <fstream>

#include "core/numbers/number.hpp"
#include "core/system/host.hpp"
#include "core/text.hpp"
#include "geoshard/error.hpp"

namespace geoshard {
namespace {

constexpr const char* socket_variable = "GEOSHARD_STREAM_SOCKET";

constexpr std::array streams = {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO};

int line_to_starter = -1;

/// A message of one byte, with room for their descriptors.
struct Parcel {
  Parcel() = default;
  Parcel(const Parcel&) = delete;
  Parcel& operator=(const Parcel&) = delete;

  char byte = 0;
  iovec data{&byte, 1};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof streams)> control{};
  msghdr message{.msg_iov = &data,
                 .msg_iovlen = 1,
                 .msg_control = control.data(),
                 .msg_controllen = control.size()};
};

[[noreturn]] void fail() {
  const std::string reason = system_message();
  throw Error("cannot pass the standard streams to rank 0: " + reason);
}

}  // namespace

int open_stream_handover() {
  const int listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  sockaddr_un address{.sun_family = AF_UNIX};
  auto* const generic = reinterpret_cast<sockaddr*>(&address);
  socklen_t size = sizeof address;
  // Given no name, Linux picks a free one, which starts with a zero byte and is no file.
  if (listener < 0 || bind(listener, generic, sizeof address.sun_family) != 0 ||
      listen(listener, 1) != 0 || getsockname(listener, generic, &size) != 0) {
    fail();
  }
  setenv(socket_variable, &address.sun_path[1], 1);
  return listener;
}

int hand_over_standard_streams(int socket) {
  const int caller = accept4(socket, nullptr, nullptr, SOCK_CLOEXEC);
  ucred who{};
  socklen_t size = sizeof who;
  if (getsockopt(caller, SOL_SOCKET, SO_PEERCRED, &who, &size) != 0 || who.uid != geteuid()) {
    if (caller >= 0) close(caller);
    return -1;
  }
  Parcel parcel;
  cmsghdr* const header = CMSG_FIRSTHDR(&parcel.message);
  header->cmsg_len = CMSG_LEN(sizeof streams);
  header->cmsg_level = SOL_SOCKET;
  header->cmsg_type = SCM_RIGHTS;
  std::memcpy(CMSG_DATA(header), streams.data(), sizeof streams);
  sendmsg(caller, &parcel.message, MSG_NOSIGNAL);
  return caller;
}

bool rank_0_gave_its_error(int line) {
  char byte = 0;
  const bool has_spoken = read(line, &byte, 1) == 1;
  close(line);
  return has_spoken;
}

void take_over_standard_streams() {
  const std::string name = environment(socket_variable);
  if (name.empty()) return;
  unsetenv(socket_variable);
  sockaddr_un address{.sun_family = AF_UNIX};
  const std::size_t length = name.copy(&address.sun_path[1], sizeof address.sun_path - 1);
  const int starter = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  Parcel parcel;
  if (starter < 0 ||
      connect(starter, reinterpret_cast<sockaddr*>(&address),
              offsetof(sockaddr_un, sun_path) + 1 + length) != 0 ||
      recvmsg(starter, &parcel.message, 0) != 1 || CMSG_FIRSTHDR(&parcel.message) == nullptr) {
    fail();
  }
  auto received = streams;
  std::memcpy(received.data(), CMSG_DATA(CMSG_FIRSTHDR(&parcel.message)), sizeof received);
  for (const int stream : streams) {
    dup2(received[stream], stream);
    close(received[stream]);
  }
  line_to_starter = starter;
  // A rank is in no foreground process group, which `stty tostop` would hold against it.
  std::signal(SIGTTOU, SIG_IGN);
}

void tell_starter_of_error() {
  if (line_to_starter >= 0) send(line_to_starter, "!", 1, MSG_NOSIGNAL);
}

void reopen_shell_pipes(std::span<const std::string> arguments) {
  const std::string parent = "/proc/" + std::to_string(getppid());
  std::string its_arguments;
  std::getline(std::ifstream(parent + "/cmdline"), its_arguments, '\xff');
  for (const std::string& argument : arguments) {
    // The one is bash's name for such a pipe, and the other zsh's.
    const std::size_t start = std::min(argument.find("/dev/fd/"), argument.find("/proc/self/fd/"));
    if (start == std::string::npos || its_arguments.find(argument) == std::string::npos) continue;
    const std::string number = argument.substr(argument.rfind('/') + 1);
    const auto wanted = static_cast<int>(parse_integer(number).value_or(STDIN_FILENO));
    const std::string theirs = parent + "/fd/" + number;
    struct stat link{};
    if (fcntl(wanted, F_GETFD) >= 0 || lstat(theirs.c_str(), &link) != 0) continue;
    const int own = open(theirs.c_str(), (link.st_mode & S_IRUSR) != 0 ? O_RDONLY : O_WRONLY);
    if (own < 0 || own == wanted) continue;
    dup2(own, wanted);
    close(own);
  }
}

}  // namespace geoshard
