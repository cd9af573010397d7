#include "io/formats/triples/rapper.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <filesystem>
#include <utility>

#include "core/numbers/number.hpp"
#include "core/text.hpp"
#include "geoshard/error.hpp"
#include "io/bytes/held_whole.hpp"
#include "io/bytes/text_window.hpp"

namespace geoshard {
namespace {

constexpr auto absent = std::string::npos;
constexpr const char* convert_hint =
    "convert it to N-Triples, as with Apache Jena: riot --output=ntriples FILE > FILE.nt";

/// False if the reader has gone.
bool write_all(int pipe, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(pipe, bytes.data(), bytes.size());
    if (written < 0) return false;
    bytes.remove_prefix(written);
  }
  return true;
}

}  // namespace

Rapper::Rapper(const ByteSource& source, const std::string& syntax) : name_(source.name()) {
  std::shared_ptr<ByteStream> bytes = source.open();
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw Error("cannot make a pipe: " + system_message());
  fcntl(ends[0], F_SETFD, 0);
  // Without the folder, relative IRIs do not depend on where the file lies.
  const std::string base = "file:///" + std::filesystem::path(name_).filename().string();
  try {
    process_.emplace(
        std::vector<std::string>{"rapper", "--quiet", "--ignore-warnings", "--input", syntax,
                                 "--output", "ntriples", "-f", "noNet", "-f", "noFile", "-f",
                                 "loadExternalEntities=0", fmt::format("/dev/fd/{}", ends[0]),
                                 base},
        fmt::format("install Raptor (Debian: raptor2-utils) on every host to read {}, or {}", name_,
                    convert_hint));
  } catch (const Error&) {
    for (const int end : ends) close(end);
    throw;
  }
  close(ends[0]);
  const bool is_held_whole = syntax == "turtle" || syntax == "trig";
  feeder_ = std::thread([=, this] { feed(*bytes, ends[1], is_held_whole); });
}

Rapper::~Rapper() {
  process_.reset();
  if (feeder_.joinable()) feeder_.join();
}

void Rapper::feed(ByteStream& bytes, int pipe, bool is_held_whole) {
  // Signals are for the job's own thread, and a closed pipe is no reason to die.
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, nullptr);
  try {
    std::string block(64 << 10, '\0');
    for (std::uint64_t total = 0;
         const std::size_t size = bytes.read(block.data(), block.size());) {
      position_ = bytes.position();
      std::string_view text(block.data(), size);
      if (total == 0 && text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
      total += size;
      if (is_held_whole) require_holdable(name_, total, position_, convert_hint);
      if (!write_all(pipe, text)) break;
    }
  } catch (...) {
    feeding_failure_ = std::current_exception();
    has_feeding_failed_ = true;
  }
  close(pipe);
}

std::optional<std::string_view> Rapper::next() {
  line_start_ = next_start_;
  std::size_t end = output_.find('\n', line_start_);
  if (end == absent) output_.erase(0, std::exchange(line_start_, 0));
  while (end == absent) {
    const std::size_t searched = output_.size();
    if (searched > longest_row_bytes) throw row_too_long(name_, position_);
    if (!process_->read_more(output_)) {
      const int code = process_->wait();
      if (code != 0 || searched > 0) fail(fmt::format("rapper ended with the code {}", code));
      feeder_.join();
      if (feeding_failure_) std::rethrow_exception(feeding_failure_);
      return std::nullopt;
    }
    if (has_feeding_failed_) fail({});
    end = output_.find('\n', searched);
  }
  next_start_ = end + 1;
  return std::string_view(output_).substr(line_start_, end - line_start_);
}

void Rapper::fail(std::string cause) {
  process_.reset();
  feeder_.join();
  if (feeding_failure_) std::rethrow_exception(feeding_failure_);
  // It reports on the same pipe, as "rapper: Error - URI file:///a.ttl:12 - syntax error".
  std::string place = name_;
  std::string_view line = std::string_view(output_).substr(line_start_);
  line = line.substr(0, line.find('\n'));
  if (const std::size_t start = line.rfind("rapper: "); start != absent) {
    line.remove_prefix(start);
    const std::size_t first = line.find(" - ");
    const std::size_t second = first == absent ? absent : line.find(" - ", first + 2);
    if (second != absent) {
      const std::string_view locator = line.substr(first, second - first);
      std::string_view number = locator.substr(locator.rfind(':') + 1);
      number = number.substr(0, number.find(' '));
      if (parse_integer(number)) place += fmt::format(":{}", number);
      line.remove_prefix(second + 3);
    }
    cause = line;
  }
  throw Error(fmt::format("{}: malformed RDF: {}", place, cause),
              "the ending tells the syntax: .ttl, .rdf, .nt, .nq, .trig or .rj");
}

}  // namespace geoshard
