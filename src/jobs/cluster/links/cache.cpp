#include "jobs/cluster/links/cache.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/stat.h>

#include <filesystem>
#include <fstream>
#include <iterator>
#include <random>

#include "core/hash.hpp"
#include "engine/merge_summaries.hpp"
#include "geoshard/error.hpp"
#include "io/bytes/output_file.hpp"
#include "io/formats/file_stamp.hpp"
#include "jobs/cluster/check_options.hpp"
#include "jobs/cluster/links/link_search.hpp"
#include "stores/file_digest.hpp"

namespace geoshard::cluster {
namespace {

namespace fs = std::filesystem;

/// Starts the manifest. Raise it with any change to the files, to the records in them or to
/// how they come about.
constexpr std::string_view format_version = "geoshard cluster cache 2\n";

/// Everything that decides the points and the kept links, except the files' contents.
std::string settings_of(const ClusterOptions& options) {
  const InputOptions& in = options.positions;
  std::vector<std::string> paths;
  paths.reserve(in.paths.size());
  for (const std::string& path : in.paths) paths.push_back(fs::absolute(path).lexically_normal());
  // A cached run writes no rejects, so it can only stand in for a run that wrote the same file.
  const std::string rejects = options.run.skip_bad_rows ? options.run.rejects : "";
  const Box box = in.bbox.value_or(Box());
  // These leave no trace at their defaults, so that a cache of format 1 is found and replaced.
  const auto later =
      std::make_tuple(in.input_timezone, in.keep_doubtful, in.quotes, in.allow_ballpark);
  return (later == decltype(later)() ? "" : fmt::format("{}", later)) +
         fmt::format("{}", fmt::join(in.types, ",")) +
         (in.step_s ? fmt::format("step {}", *in.step_s) : "") +
         (in.allow_incomplete ? "incomplete" : "") +
         fmt::format(
             "{}",
             std::make_tuple(
                 paths, in.id, in.time, in.lon, in.lat, in.geometry, in.time_format, in.timezone,
                 in.crs, in.layer, in.encoding, in.separator, in.layout, in.where, box.min_x,
                 box.min_y, box.max_x, box.max_y, in.dedupe, options.run.skip_bad_rows, rejects,
                 options.trajectory, options.planar, options.eps_sp, options.eps_sp_method,
                 options.projected_radius, max_cell_of(options), options.eps_t_s.value_or(-1),
                 options.delta_t_s.value_or(-1), options.min_move_m, options.min_stay_s));
}

/// The time of the last status change shows an edit even if the modification time was put back.
std::string status_of(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return {};
  return fmt::format("{} {} {}.{} {}.{}\n", fs::absolute(path).lexically_normal().string(),
                     status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec,
                     status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
}

std::string stamps_of(Input& input) {
  std::string stamps;
  for (std::size_t i = 0; i < input.files().size(); ++i) {
    const InputFile& file = input.files()[i];
    if (file.is_pipe) {
      stamps += fmt::format("pipe {:016x}\n", stores::digest_of_pipe(input, i));
      continue;
    }
    // Merely reading a database can leave an empty log.
    std::error_code absent;
    for (const std::string& part : files_of_dataset(file.path)) {
      if (part == file.path || !fs::is_empty(part, absent)) stamps += status_of(part);
    }
  }
  return stamps;
}

/// What the summary says of the input, apart from the counts that a cached run makes itself.
std::string pack_reading(const Summary& summary) {
  std::string out;
  const auto add = [&](char kind, Bytes name, Bytes text, std::uint64_t number) {
    out += kind;
    put_sized(out, name);
    put_sized(out, text);
    put(out, number);
  };
  for (const auto& input : summary.inputs) add('i', input.role, input.path, input.rows);
  for (const auto& count : summary.counts) {
    if (count.technical || count.name == "points" || count.name == "trajectories") continue;
    add('c', count.name, {}, count.total);
  }
  for (const auto& fact : summary.facts) add('f', fact.name, fact.value, 0);
  for (const auto& warning : summary.warnings) add('w', {}, warning, 0);
  return out;
}

void report_reading(Job& job, Bytes packed) {
  for (ByteReader reader(packed); !reader.done();) {
    const char kind = reader.get<char>();
    const std::string name(reader.sized());
    const std::string text(reader.sized());
    const auto number = reader.get<std::uint64_t>();
    if (kind == 'i') job.add_input({name, text, number});
    if (kind == 'c') job.count(name, job.comm().is_root() ? number : 0);
    if (kind == 'f') job.fact(name, text);
    if (kind == 'w') job.warn(text);
  }
}

std::vector<std::uint64_t> read_sizes(ByteReader& reader) {
  std::vector<std::uint64_t> sizes;
  append_all(sizes, reader.sized());
  return sizes;
}

}  // namespace

Cache::Cache(Job& job, const ClusterOptions& options, Input& positions) : job_(job) {
  if (options.cache.empty()) return;
  if (job.comm().is_root()) {
    const std::string settings = settings_of(options);
    folder_ = fs::path(options.cache) / fmt::format("cluster-{:016x}", hash_bytes(settings));
    signature_ = settings + stamps_of(positions);
    std::error_code failure;
    fs::create_directories(folder_, failure);
    if (failure)
      throw Error("cannot use the cache folder " + options.cache + ": " + failure.message());
  }
  folder_ = job.comm().broadcast(folder_);
  signature_ = job.comm().broadcast(signature_);
}

CacheFiles Cache::files(const char* kind) const {
  return {folder_ + "/" + kind + "-", generation_ ^ hash_bytes(kind)};
}

std::unique_ptr<Joined> Cache::miss(const char* state) {
  job_.fact("cache", fmt::format("{}: {}", state, folder_));
  return nullptr;
}

std::unique_ptr<Joined> Cache::load() {
  if (!enabled()) return nullptr;
  job_.phase("cache");
  const Comm& comm = job_.comm();
  std::string manifest;
  if (comm.is_root()) {
    std::ifstream file(folder_ + "/manifest", std::ios::binary);
    manifest.assign(std::istreambuf_iterator<char>(file), {});
  }
  manifest = comm.broadcast(manifest);
  if (manifest.empty()) return miss("built");
  if (!manifest.starts_with(format_version)) return miss("of another format, rebuilt");
  ByteReader reader(Bytes(manifest).substr(format_version.size()));
  if (reader.rest().size() < sizeof(std::uint64_t)) return miss("damaged, rebuilt");
  const auto checksum = reader.get<std::uint64_t>();
  if (checksum != hash_bytes(reader.rest())) return miss("damaged, rebuilt");
  if (reader.sized() != signature_) return miss("stale, rebuilt");

  generation_ = reader.get<std::uint64_t>();
  const auto kinds = reader.get<IdKinds>();
  const Bytes reading = reader.sized();
  auto joined = std::make_unique<Joined>(job_);
  Trajectories& trajectories = joined->trajectories;
  bool whole = files("points").read(comm, read_sizes(reader),
                                    [&](Bytes record) { trajectories.add_record(record); });
  if (comm.any(!whole)) return miss("damaged, rebuilt");
  trajectories.finish(comm, kinds);
  whole = files("links").read(comm, read_sizes(reader), [&](Bytes block) {
    send_to_both_owners(joined->links, trajectories, block);
  });
  if (comm.any(!whole)) return miss("damaged, rebuilt");

  joined->global_links = reader.get<std::uint64_t>();
  report_reading(job_, reading);
  trajectories.report(job_);
  job_.count("links", comm.is_root() ? joined->global_links : 0);
  job_.fact("cache", "used: " + folder_);
  return joined;
}

void Cache::store_trajectories(Trajectories& trajectories) {
  if (!enabled()) return;
  job_.phase("cache");
  const Comm& comm = job_.comm();
  generation_ = comm.max(std::random_device()());
  put_sized(manifest_, signature_);
  put(manifest_, generation_);
  put(manifest_, trajectories.kinds());
  put_sized(manifest_, pack_reading(merge_summaries(comm, job_.so_far())));
  put_sized(manifest_,
            bytes_of_all<std::uint64_t>(files("points").write(comm, trajectories.records())));
}

void Cache::store_links(RecordQueue& kept, std::uint64_t global_links) {
  if (!enabled()) return;
  job_.phase("cache");
  put_sized(manifest_, bytes_of_all<std::uint64_t>(files("links").write(job_.comm(), kept)));
  put(manifest_, global_links);
  if (!job_.comm().is_root()) return;
  OutputFile file(folder_ + "/manifest");
  file.write(format_version);
  file.write(bytes_of(hash_bytes(manifest_)));
  file.write(manifest_);
  file.close();
  file.publish();
}

}  // namespace geoshard::cluster
