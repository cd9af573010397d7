#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "engine/buckets.hpp"
#include "engine/job.hpp"
#include "engine/sorter.hpp"
#include "io/formats/record_writer.hpp"
#include "mpi/shared_file.hpp"

namespace geoshard {

/// Rank 0's draft of an output, which all ranks write together.
class JointFile {
 public:
  /// Collective. `file` is rank 0's, and `path` its final name.
  JointFile(Job& job, OutputFile* file, std::string path);

  /// False for a stream, and where a rank cannot see the draft. The same on all ranks.
  bool is_open() const { return is_open_; }

  /// Collective. Each rank writes its rows after those of the lower ranks.
  void write(Sorter& rows, const FilePart& part, const WriterFactory& make_writer);

  /// The same in two steps, for rows that are written as they are made. Rank 0's go to the file at
  /// once, and the bytes of the others wait until `end`, which is collective.
  RecordWriter& begin(const FilePart& part, const WriterFactory& make_writer);
  void end();

 private:
  void take(Bytes bytes);
  void write_at(std::uint64_t offset, Bytes bytes);
  void find_place(std::uint64_t own_bytes);

  Job& job_;
  std::string path_;
  std::optional<RemovedOnInterrupt> draft_;  // Rank 0 may be killed before it can remove it.
  std::optional<SharedFile> file_;
  bool is_open_ = false;
  Buckets waiting_;  // Until this rank's place is known.
  std::optional<std::uint64_t> start_;
  std::uint64_t written_ = 0;
  std::uint64_t all_bytes_ = 0;
  bool is_placed_ = false;
  std::optional<OutputFile> own_;
  std::unique_ptr<RecordWriter> writer_;
};

}  // namespace geoshard
