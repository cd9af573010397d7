#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "core/system/interrupt.hpp"

namespace geoshard {

/// Whether the path names standard input, a FIFO or the like, whose bytes come only once.
bool is_pipe(const std::string& path);

/// Keeps the bytes that a pipe has given, so that they can be read again: the first few MiB in
/// memory, and the rest in the scratch folder.
class Pipe {
 public:
  /// Waits for a FIFO's writer.
  Pipe(const std::string& path, std::string scratch_folder);
  Pipe(const Pipe&) = delete;
  Pipe& operator=(const Pipe&) = delete;
  ~Pipe();

  /// Fills `into` unless the pipe ends first; returns the number of bytes.
  std::size_t read(std::uint64_t offset, char* into, std::size_t size);

  /// What is read from now on can be read only once.
  void stop_keeping() { is_keeping_ = false; }

  /// Moves all its bytes to a file in the scratch folder, for a library that opens one by name.
  /// Call it before more than the head is read.
  const std::string& as_file(const std::string& ending);

  const std::string& name() const { return name_; }
  const std::string& scratch_folder() const { return scratch_folder_; }
  std::uint64_t spooled_bytes() const { return spooled_bytes_; }

 private:
  std::size_t take(char* into, std::size_t size);
  void keep(std::string_view bytes);
  void open_spool(const std::string& ending);
  [[noreturn]] void fail_to_spool() const;

  std::string name_;
  std::string scratch_folder_;
  int descriptor_ = -1;
  bool is_keeping_ = true;
  bool has_ended_ = false;
  std::uint64_t taken_bytes_ = 0;
  std::string head_;
  int spool_ = -1;  // Holds what follows the head.
  std::uint64_t spooled_bytes_ = 0;
  std::unique_ptr<RemovedOnInterrupt> named_spool_;
};

}  // namespace geoshard
