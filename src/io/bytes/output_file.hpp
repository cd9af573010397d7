#pragma once

#include <cstdio>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "core/bytes.hpp"
#include "core/pending_output.hpp"
#include "core/system/interrupt.hpp"

namespace geoshard {

class Compressor;

/// A hidden file that is to become `target`. Until then, an error or an interrupt removes it.
class Draft {
 public:
  /// Picks a name beside the target, with the same extension, but makes no file.
  explicit Draft(const std::string& target);

  /// Takes over the file of another rank's draft.
  Draft(std::string path, std::string target);

  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft();

  const std::string& path() const { return file_.path(); }
  const std::string& target() const { return target_; }

  void rename_to_target();

  /// Leaves the file to the rank that has taken it over.
  void release() { is_owner_ = false; }

 private:
  RemovedOnInterrupt file_;
  std::string target_;
  bool is_owner_ = true;
};

using Drafts = std::vector<std::unique_ptr<Draft>>;

/// A file under a temporary name beside its final one. "-" is standard output; that, a pipe and a
/// device are written directly. A name that ends in .gz or .zst gets its bytes compressed.
class OutputFile : public PendingOutput {
 public:
  /// Throws at once if the place cannot be written.
  explicit OutputFile(std::string path);

  /// One rank's part of a file: its bytes, compressed if the name says so, go to `take`.
  OutputFile(std::string path, std::function<void(Bytes)> take);

  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile() override;

  const std::string& path() const { return path_; }

  /// For a library that writes the file itself. Throws for a stream.
  const Draft& draft() const;

  void write(Bytes bytes);

  bool has_draft() const { return draft_ != nullptr; }

  /// For a draft that has been filled with parts: closing adds nothing to it.
  void leave_as_it_is();

  /// Puts the file on disk, and reports any write that failed late.
  void close();

  /// Closes the file and leaves its publishing to the caller. A stream has no draft.
  std::unique_ptr<Draft> take_draft();

  void prepare() override { close(); }
  void publish() override;

 private:
  void put(Bytes bytes);

  std::string path_;
  std::unique_ptr<Compressor> compressor_;
  std::string packed_;
  std::function<void(Bytes)> take_;
  std::unique_ptr<Draft> draft_;
  std::FILE* stream_ = nullptr;
  bool is_terminal_ = false;
  std::size_t unsynced_bytes_ = 0;
};

/// With the cause in `errno`.
[[noreturn]] void fail_to_write(const std::string& path);

/// Puts a file that a library has written on disk. An error names `shown_path`.
void sync_file(const std::string& path, const std::string& shown_path);

/// Makes the names in the folder of this file outlast a power cut.
void sync_folder_of(const std::string& path);

/// Whether a person sees what is written there, so that it must be made printable.
bool reaches_a_screen(int descriptor);

/// Whether the path names standard output or a device, and so nothing that can be read back.
bool is_stream(const std::string& path);

/// "out" for "out.csv" and for "out.csv.gz".
std::string without_endings(const std::string& path);

/// "out.part-00001.csv.gz" for "out.csv.gz" and "part-00001". A stream keeps its name.
std::string with_infix(const std::string& path, const std::string& infix);

}  // namespace geoshard
