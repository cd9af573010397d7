#pragma once

#include <atomic>
#include <exception>
#include <optional>
#include <string>
#include <string_view>
#include <thread>

#include "core/system/child_process.hpp"
#include "io/bytes/byte_stream.hpp"

namespace geoshard {

/// Turns RDF into N-Triples through Raptor's program `rapper`. As a program it needs no package of
/// the build's own kind, and conda-forge has no RDF library for C.
class Rapper {
 public:
  /// `syntax` is Raptor's name for it.
  Rapper(const ByteSource& source, const std::string& syntax);
  Rapper(const Rapper&) = delete;
  Rapper& operator=(const Rapper&) = delete;
  ~Rapper();

  /// The next line, which lasts until the next call. Throws in place of an early end.
  std::optional<std::string_view> next();

  /// For a line that is no triple: what rapper found wrong with the file, or else `cause`.
  [[noreturn]] void fail(std::string cause);

  std::uint64_t position_on_disk() const { return position_; }

 private:
  void feed(ByteStream& bytes, int pipe, bool is_held_whole);

  std::string name_;
  std::optional<ChildProcess> process_;
  std::thread feeder_;
  std::exception_ptr feeding_failure_;
  std::atomic<bool> has_feeding_failed_ = false;
  std::atomic<std::uint64_t> position_ = 0;
  std::string output_;
  std::size_t line_start_ = 0;
  std::size_t next_start_ = 0;
};

}  // namespace geoshard
