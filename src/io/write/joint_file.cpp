#include "io/write/joint_file.hpp"

#include <filesystem>
#include <stdexcept>

#include "core/system/io_counts.hpp"
#include "io/bytes/byte_stream.hpp"

namespace geoshard {

JointFile::JointFile(Job& job, OutputFile* file, std::string path)
    : job_(job), path_(std::move(path)), waiting_(job.pool(), 1) {
  const bool has_draft = file != nullptr && file->has_draft();
  const std::string draft = job.comm().broadcast(
      has_draft ? std::filesystem::absolute(file->draft().path()).string() : "");
  if (draft.empty()) return;
  // Its name is random, so whoever finds it shares the folder.
  draft_.emplace(draft);
  is_open_ = !job.comm().any(!file_.emplace(draft).is_open());
  if (is_open_ && file != nullptr) file->leave_as_it_is();
}

void JointFile::write_at(std::uint64_t offset, Bytes bytes) {
  if (!file_->write_at(offset, bytes)) fail_to_write(path_);
  io_counts().written_bytes += bytes.size();
}

void JointFile::take(Bytes bytes) {
  if (!start_) return waiting_.push_bytes(0, bytes);
  write_at(*start_ + written_, bytes);
  written_ += bytes.size();
  if (is_placed_) job_.progress(written_ * job_.comm().size(), all_bytes_);
}

/// Collective.
void JointFile::find_place(std::uint64_t own_bytes) {
  const Comm& comm = job_.comm();
  all_bytes_ = comm.sum(own_bytes);
  if (comm.is_root() && !file_->reserve(all_bytes_)) fail_to_write(path_);
  start_ = comm.sum_before(own_bytes);
  is_placed_ = true;
  waiting_.drain(0, [this](Bytes chunk) { take(chunk); });
}

void JointFile::write(Sorter& rows, const FilePart& part, const WriterFactory& make_writer) {
  RecordWriter& writer = begin(part, make_writer);
  const auto known_bytes =
      is_compressed(path_) ? std::nullopt : writer.bytes_for(rows.size(), rows.value_bytes());
  if (known_bytes) find_place(*known_bytes);
  std::uint64_t done = 0;
  rows.drain([&](Bytes /*key*/, Bytes record) {
    writer.write(record);
    if (!known_bytes && ++done % 4096 == 0) job_.progress(done, part.rows);
  });
  end();
  if (known_bytes && written_ != known_bytes)
    throw std::logic_error("a part has another size than planned");
}

RecordWriter& JointFile::begin(const FilePart& part, const WriterFactory& make_writer) {
  if (job_.comm().is_root()) start_ = 0;
  own_.emplace(path_, [this](Bytes bytes) { take(bytes); });
  writer_ = make_writer(*own_, part);
  return *writer_;
}

void JointFile::end() {
  writer_->finish();
  own_->close();
  if (!is_placed_) find_place(written_ + waiting_.bytes_in(0));

  const std::vector<std::string> entries = job_.comm().gather_bytes(writer_->footer_entry(*start_));
  if (job_.comm().is_root()) write_at(all_bytes_, writer_->footer(entries));
  if (!file_->sync()) fail_to_write(path_);
  job_.comm().barrier();
}

}  // namespace geoshard
