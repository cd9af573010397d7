#include "io/write/ordered_output.hpp"

#include <filesystem>

#include "engine/records.hpp"
#include "geoshard/error.hpp"
#include "io/formats/file_stamp.hpp"
#include "io/write/parts.hpp"
#include "io/write/replacement.hpp"

namespace geoshard {
namespace {

namespace fs = std::filesystem;

/// Rank 0 writes less than this sooner than the ranks could agree on their places.
constexpr std::uint64_t least_joint_bytes = 2 << 20;

}  // namespace

OrderedOutput::OrderedOutput(Job& job, std::string role, std::string path, TextFrame frame)
    : OrderedOutput(job, std::move(role), std::move(path),
                    [frame = std::move(frame)](OutputFile& file, const FilePart& part) {
                      return text_writer(file, frame, part);
                    },
                    {}) {}

OrderedOutput::OrderedOutput(Job& job, std::string role, std::string path,
                             WriterFactory make_writer, Traits traits)
    : job_(job),
      role_(std::move(role)),
      path_(std::move(path)),
      make_writer_(std::move(make_writer)),
      traits_(traits),
      rows_(job.pool()) {
  if (job_.options().parts) {
    if (is_stream(path_)) throw UsageError("--parts cannot write to standard output or a device");
    file_ = std::make_unique<OutputFile>(part_path(path_, job_.comm().rank()));
  } else if (job_.comm().is_root()) {
    file_ = std::make_unique<OutputFile>(path_);
  }
  job_.comm().barrier();
}

void OrderedOutput::require_no_input(const std::string& path) const {
  std::error_code absent;
  if (!job_.comm().is_root() || !fs::is_regular_file(path, absent)) return;
  for (const Summary::File& input : job_.so_far().inputs) {
    if (fs::equivalent(path, input.path, absent)) {
      throw UsageError(path + " is an input, and the " + role_ + " would replace it",
                       "write the output to a place outside the input");
    }
  }
}

void OrderedOutput::expect_in_order() {
  if (job_.options().parts || !traits_.is_made_of_parts) return;
  joint_ = std::make_unique<JointFile>(job_, file_.get(), path_);
  if (joint_->is_open()) stream_ = &joint_->begin(own_part({.shares_file = true}), make_writer_);
}

std::uint64_t OrderedOutput::finish() {
  const Comm& comm = job_.comm();
  FilePart part{.rows = comm.sum(rows_.size() + streamed_rows_)};
  const bool is_further_layer = traits_.takes_layers && join_earlier_layers(part);
  std::unique_ptr<RecordWriter> writer;
  if (job_.options().parts) {
    writer = write_parts(part);
  } else {
    for (const std::string& file : files_of_dataset(path_)) require_no_input(file);
    job_.add_output({role_, path_, part.rows});
    const std::uint64_t all_bytes = comm.sum(rows_.value_bytes());
    if (stream_ != nullptr) joint_->end();
    if (stream_ == nullptr && all_bytes < least_joint_bytes) {
      rows_.gather(comm);
    } else if (stream_ != nullptr || write_together(part, all_bytes)) {
      if (file_) job_.publish_at_end(std::move(file_));
      return part.rows;
    }
    writer = write_whole(part, all_bytes < least_joint_bytes);
  }
  if (!is_further_layer) publish_at_end(writer.get());
  return part.rows;
}

FilePart OrderedOutput::own_part(FilePart part) const {
  const Comm& comm = job_.comm();
  part.is_first = comm.is_root();
  part.is_last = comm.rank() + 1 == comm.size();
  part.follows_rows = comm.sum_before(rows_.size()) > 0;
  part.rows = rows_.size();
  return part;
}

bool OrderedOutput::write_together(const FilePart& whole, std::uint64_t all_bytes) {
  const Comm& comm = job_.comm();
  if (comm.size() == 1 || !traits_.is_made_of_parts) return false;
  JointFile file(job_, file_.get(), path_);
  if (!file.is_open()) return false;
  rows_.put_in_rank_order(comm, all_bytes / comm.size() / 3 * 4);
  FilePart part = own_part(whole);
  part.shares_file = true;
  file.write(rows_, part, make_writer_);
  job_.count_technical("parts_written_together", 1);
  return true;
}

bool OrderedOutput::join_earlier_layers(FilePart& part) {
  const std::string place =
      job_.comm().broadcast(fs::weakly_canonical(fs::absolute(path_)).string());
  const std::string own_draft = file_ ? fs::absolute(file_->draft().path()).string() : "";
  const auto [first, is_first] = job_.layered_drafts().emplace(place, own_draft);
  if (!is_first) part.earlier_draft = first->second;
  return !is_first;
}

std::unique_ptr<RecordWriter> OrderedOutput::write_whole(const FilePart& part, bool is_gathered) {
  std::unique_ptr<RecordWriter> writer;
  if (job_.comm().is_root()) writer = make_writer_(*file_, part);
  std::uint64_t written = 0;
  const auto write = [&](Bytes record) {
    writer->write(record);
    if (++written % 4096 == 0) job_.progress(written, part.rows);
  };
  if (is_gathered) {
    rows_.drain([&](Bytes /*key*/, Bytes record) { write(record); });
  } else {
    gather_sorted(job_, rows_, write);
  }
  if (writer) writer->finish();
  return writer;
}

std::unique_ptr<RecordWriter> OrderedOutput::write_parts(const FilePart& whole) {
  const Comm& comm = job_.comm();
  if (comm.is_root()) {
    for (const std::string& old_part : parts_of(path_)) require_no_input(old_part);
  }
  rows_.put_in_rank_order(comm);
  const std::vector<std::uint64_t> rows_of_part = comm.all_gather(std::vector{rows_.size()});
  std::unique_ptr<RecordWriter> writer = make_writer_(*file_, own_part(whole));
  rows_.drain([&](Bytes /*key*/, Bytes record) { writer->write(record); });
  writer->finish();
  for (int rank = 0; comm.is_root() && rank < comm.size(); ++rank) {
    job_.add_output({role_, part_path(path_, rank), rows_of_part[rank]});
  }
  return writer;
}

void OrderedOutput::publish_at_end(RecordWriter* writer) {
  if (writer == nullptr) return;
  file_->close();
  Drafts files = writer->take_side_files();
  if (files.empty() && !job_.options().parts) {
    return job_.publish_at_end(writer->pending(std::move(file_)));
  }
  if (auto draft = file_->take_draft()) files.insert(files.begin(), std::move(draft));
  if (job_.options().parts) return publish_parts_at_end(job_, path_, std::move(files));
  const std::string target = files[0]->target();
  job_.publish_at_end(std::make_unique<Replacement>(
      target, [target] { return std::vector{target}; }, std::move(files)));
}

void gather_sorted(Job& job, Sorter& records, FunctionRef<void(Bytes)> receive) {
  const Comm& comm = job.comm();
  records.put_in_rank_order(comm);
  // Rank 0 writes the lowest keys while the others sort theirs.
  Buckets sorted(job.pool(), 1);
  records.drain([&](Bytes /*key*/, Bytes value) {
    comm.is_root() ? receive(value) : push_record(sorted, 0, value);
  });
  gather_in_rank_order(comm, sorted, [&](Bytes chunk) { for_each_decoded<Bytes>(chunk, receive); });
}

}  // namespace geoshard
