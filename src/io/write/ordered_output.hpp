#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "core/bytes.hpp"
#include "engine/job.hpp"
#include "engine/sorter.hpp"
#include "io/bytes/output_file.hpp"
#include "io/formats/record_writer.hpp"
#include "io/write/joint_file.hpp"

namespace geoshard {

/// One output of a job. Any rank adds encoded rows in any order; they are written by rising key.
class OrderedOutput {
 public:
  /// What a format's files allow.
  struct Traits {
    bool takes_layers = false;  ///< The job's outputs of one path go into one file.
    bool is_made_of_parts = true;
  };

  /// Collective. Make it before the work, so that a path that cannot be written fails early.
  OrderedOutput(Job& job, std::string role, std::string path, TextFrame frame);

  /// Collective. The same for a format that has a writer of its own.
  OrderedOutput(Job& job, std::string role, std::string path, WriterFactory make_writer,
                Traits traits);

  /// A text record brings its own line feed. Rows with equal keys are ordered by their bytes.
  void add(Bytes key, Bytes record) {
    if (stream_ == nullptr) return rows_.add(key, record);
    stream_->write(record);
    ++streamed_rows_;
  }

  /// Collective. A promise that the keys will rise on each rank and from rank to rank, and that the
  /// writer needs to know nothing of the rows. They are then written as they come, where that can
  /// be.
  void expect_in_order();

  /// Collective. Sorts and writes the rows, and returns their number. The file appears when the job
  /// ends.
  std::uint64_t finish();

 private:
  void require_no_input(const std::string& path) const;

  // The rest are collective. A rank that writes no file has no writer.

  /// Whether another output has gone to this path, whose draft `part` then names.
  bool join_earlier_layers(FilePart& part);
  FilePart own_part(FilePart part) const;

  /// False, and nothing is done, unless the ranks can write one file.
  bool write_together(const FilePart& whole, std::uint64_t all_bytes);
  std::unique_ptr<RecordWriter> write_whole(const FilePart& part, bool is_gathered);
  std::unique_ptr<RecordWriter> write_parts(const FilePart& whole);
  void publish_at_end(RecordWriter* writer);

  Job& job_;
  std::string role_;
  std::string path_;
  WriterFactory make_writer_;
  Traits traits_;
  std::unique_ptr<OutputFile> file_;
  Sorter rows_;
  std::unique_ptr<JointFile> joint_;
  RecordWriter* stream_ = nullptr;
  std::uint64_t streamed_rows_ = 0;
};

/// Collective. Streams all ranks' records to rank 0 by rising key, for stores that are no file.
void gather_sorted(Job& job, Sorter& records, FunctionRef<void(Bytes value)> receive);

}  // namespace geoshard
