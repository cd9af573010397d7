#include "io/read/input.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "core/system/host.hpp"
#include "core/text.hpp"
#include "geoshard/error.hpp"
#include "io/bytes/pipe.hpp"
#include "io/formats/file_stamp.hpp"
#include "io/formats/input_format.hpp"
#include "io/read/columns/column_types.hpp"
#include "io/read/condition.hpp"
#include "io/read/files/date_order.hpp"
#include "io/read/files/input_paths.hpp"
#include "io/read/files/partitions.hpp"
#include "io/read/files/table_choice.hpp"
#include "mpi/messages.hpp"

namespace geoshard {
namespace {

std::uint64_t size_of(const std::string& path, const std::string& where) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0 || access(path.c_str(), R_OK) != 0) {
    const std::string reason = system_message();
    throw Error(path + ": " + reason + where,
                where.empty() ? "" : "put the input on a file system that all hosts share");
  }
  if (is_dataset_folder(path)) {
    std::uint64_t size = 0;
    for (const std::string& table : files_of_dataset(path)) size += size_of(table, where);
    return size;
  }
  if (!S_ISREG(status.st_mode)) throw Error(path + ": neither a regular file nor a pipe");
  return status.st_size;
}

std::vector<std::string> columns_in_flags(const InputOptions& options) {
  std::vector<std::string> names = {options.lon, options.lat, options.geometry};
  names.insert(names.end(), options.id.begin(), options.id.end());
  names.insert(names.end(), options.time.begin(), options.time.end());
  for (const std::string& text : options.where) names.push_back(Condition(text).column);
  std::erase(names, "");
  return names;
}

Error nested_archive(const std::string& name) {
  return Error(name + ": an archive within an archive is not read",
               "unpack the outer one, or choose other members with --layer");
}

}  // namespace

Input::Input(Job& job, InputOptions options, std::string role, InputNeeds needs)
    : options_(std::move(options)),
      role_(std::move(role)),
      needs_(needs),
      scratch_folder_(job.scratch_folder()) {
  if (options_.paths.empty()) throw UsageError("no input file is given");
  for (const std::string& text : options_.where) static_cast<void>(Condition(text));
  if (job.comm().is_root()) {
    list_files(job);
    check_flags(job);
    open_first();
    leave_out_partitions(job);
  }
  std::tie(files_, schema_, first_, first_layout_, layer_names_files_) =
      broadcast(job.comm(), std::tuple(std::move(files_), std::move(schema_), first_,
                                       std::move(first_layout_), layer_names_files_));
  // Where a job has several inputs, the column may be another's.
  if (role_ == "input") require_typed_columns({&schema_}, options_.types);
  schema_.date_orders = settle_date_orders(job.comm(), *this);
  for (const auto& [file, opened] : open_files_) opened->take_date_orders(schema_);
}

void Input::open_first() {
  schema_ = {};
  first_layout_ = {};
  for (std::size_t file = 0; file < files_.size() && schema_.columns.empty(); ++file) {
    require_unchanged(file);
    first_ = file;
    schema_ = open(file, true)->schema();
  }
  const Sharing sharing = files_[first_].sharing;
  if (sharing == Sharing::by_range || sharing == Sharing::by_runs) {
    first_layout_ = open(first_)->layout();
  }
}

void Input::leave_out_partitions(Job& job) {
  const std::uint64_t excluded = remove_excluded_partitions(files_, schema_, options_);
  if (excluded == 0) return;
  job.count(name_for(role_, "files_excluded_by_where"), excluded);
  open_files_.clear();
  stamps_.clear();
  open_first();
}

void Input::list_files(Job& job) {
  FileList list;
  for (const std::string& path : files_of_input(options_.paths, list.left_out)) {
    InputFile file{.path = path, .is_pipe = is_pipe(path)};
    if (!file.is_pipe) file.size = size_of(path, "");
    const ByteSource source = file.is_pipe ? pipes_.emplace(path, open_pipe(path)).first->second
                                           : ByteSource(path, scratch_folder_);
    file.name = source.name();
    if (is_archive(source)) {
      add_archive(file, Archive(source), list);
    } else {
      file.sharing = sharing_of(source, file.size, options_);
      list.files.push_back(std::move(file));
    }
  }
  layer_names_files_ = choose_table(list, options_.layer);
  files_ = std::move(list.files);
  for (const InputFile& file : files_) {
    if (file.member && is_archive_name(file.name)) throw nested_archive(file.name);
  }
  if (!list.left_out.empty()) {
    job.fact(name_for(role_, "files_left_out"), list_file_names(list.left_out, 8));
  }
}

ByteSource Input::open_pipe(const std::string& path) const {
  if (needs_.sibling != nullptr && needs_.sibling->pipes_.contains(path)) {
    return needs_.sibling->pipes_.at(path);
  }
  ByteSource source(std::make_shared<Pipe>(path, scratch_folder_));
  // A command that fails leaves the pipe empty, which must not pass for an empty table.
  if (head_of(source, 1).empty()) {
    throw Error(source.name() + " is empty", "see whether the command that writes it has failed");
  }
  return source;
}

void Input::check_flags(Job& job) {
  const std::string layer = layer_names_files_ ? "" : options_.layer;
  const std::pair<const std::string&, const char*> flags[] = {{layer, "--layer"},
                                                              {options_.separator, "--separator"},
                                                              {options_.quotes, "--quotes"},
                                                              {options_.layout, "--input-layout"},
                                                              {options_.encoding, "--encoding"}};
  for (const auto& [value, flag] : flags) {
    bool is_idle = !value.empty();
    for (std::size_t file = 0; is_idle && file < files_.size(); ++file) {
      is_idle = format_of(bytes_of_file(file)).flags.find(flag) == std::string_view::npos;
    }
    if (!is_idle) continue;
    const std::string problem =
        fmt::format("{} does not apply to the format of {}", flag, files_[0].name);
    // Where a job has several inputs, the flag may be meant for another.
    if (role_ == "input") throw UsageError(problem);
    return job.warn(problem);
  }
}

bool Input::falls_to(const Comm& comm, std::size_t file) const {
  return std::cmp_equal(files_[file].is_pipe ? 0 : file * comm.size() / files_.size(), comm.rank());
}

ByteSource Input::bytes_of_file(std::size_t file) {
  const InputFile& listed = files_[file];
  const auto whole = [&] {
    return listed.is_pipe ? pipes_.at(listed.path) : ByteSource(listed.path, scratch_folder_);
  };
  if (!listed.member) return whole();
  if (archive_path_ != listed.path) archive_ = std::make_shared<Archive>(whole());
  archive_path_ = listed.path;
  return archive_->bytes_of(*listed.member);
}

std::shared_ptr<OpenFile> Input::open(std::size_t file, bool keep) {
  if (const auto found = open_files_.find(file); found != open_files_.end()) return found->second;
  const InputFile& listed = files_[file];
  const std::uint64_t size = listed.is_pipe ? 0 : size_of(listed.path, " on host " + host_name());
  if (size != listed.size && !listed.member) {
    throw Error(fmt::format("{}: the file changed: it had {} bytes, but host {} sees {}",
                            listed.path, listed.size, host_name(), size));
  }
  const ByteSource source = bytes_of_file(file);
  if (listed.member && is_archive(source)) throw nested_archive(listed.name);
  const bool is_known = file == first_ && !first_layout_.layout.empty();
  auto opened = open_as(source, is_known ? first_layout_ : KnownLayout{ending_of(source)});
  if (keep) open_files_[file] = opened;
  return opened;
}

std::shared_ptr<OpenFile> Input::open_dealt(std::size_t file, const KnownLayout& layout) const {
  return open_as(ByteSource(files_[file].name), layout);
}

std::shared_ptr<OpenFile> Input::open_as(ByteSource source, const KnownLayout& layout) const {
  FileToOpen wanted{std::move(source),   options_,      columns_in_flags(options_),
                    needs_.every_column, layout.ending, layout.layout};
  if (layer_names_files_) wanted.options.layer.clear();
  return std::make_shared<OpenFile>(wanted, schema_.columns.empty() ? nullptr : &schema_);
}

// A job may read a file several times and on many ranks, and must find the same content each time.
void Input::require_unchanged(std::size_t file) {
  if (files_[file].is_pipe) return;
  const std::uint64_t now = stamp_of(files_[file].path);
  if (stamps_.try_emplace(file, now).first->second == now) return;
  throw Error(files_[file].path + ": the file changed while it was being read",
              "run the job when nothing writes to the file, or on a copy");
}

}  // namespace geoshard
