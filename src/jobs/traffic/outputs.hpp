#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/aggregates.hpp"
#include "engine/sorter.hpp"
#include "geoshard/traffic.hpp"
#include "jobs/traffic/ledger.hpp"
#include "jobs/traffic/row_file.hpp"
#include "jobs/traffic/stores.hpp"

namespace geoshard::traffic {

/// The lengths of a stream's growing files.
struct FileLengths {
  std::uint64_t totals = 0;
  std::uint64_t anomalies = 0;
  std::uint64_t set_aside = 0;
};

/// Why an event in this hour is set aside as late, or null if it is not.
const char* lateness(Hour hour, const Frontier& closed);

/// Everything that the job writes. With files as input any rank adds results; with Kafka rank 0.
class Outputs {
 public:
  /// Collective. With `kept`, files grow as a stream runs; otherwise they appear at the end.
  Outputs(Job& job, const TrafficOptions& options, const std::vector<std::string>& group_names,
          const std::optional<FileLengths>& kept);

  /// A stream's database, on rank 0. The totals of files go there by way of FileTotals.
  void send_totals_to(std::unique_ptr<Store> store) { totals_.store = std::move(store); }

  /// Books a cell and counts its events if they are late.
  void book(const Cell& cell, Ledger& ledger);

  /// Writes the ledger's closed days, and those of its closed windows that are anomalies.
  void write_closed(Ledger& ledger);

  void write_total(const Result& day);

  /// A total that will change. Only a database takes it, as a file cannot replace a row.
  void write_running_total(const Result& day);

  void set_aside(std::string_view reason, std::int64_t partition, std::int64_t offset, Bytes text);

  /// Returns once the stores have all that rank 0 has written.
  void flush();

  /// Puts the growing files on disk.
  FileLengths sync();

  /// Collective.
  void finish();

 private:
  /// The totals or the anomalies. It has a file or a store, or neither if it was not asked for.
  struct Target {
    explicit Target(MemoryPool& pool) : for_rank_0(pool) {}

    std::optional<RowFile> file;
    std::optional<TableSample> sample;
    std::optional<Summary::File> store_summary;
    std::unique_ptr<Store> store;  // On rank 0.
    Sorter for_rank_0;
    std::vector<Result> waiting;
  };

  void open_stores();
  static void add_row(Target& target, const Result& result, std::initializer_list<Value> row);
  void add_total_row(const Result& day);
  void judge(const Result& window);
  void send_to_store(Target& target, const Result& result);
  static void add_to_batch(Target& target, const Result& result);
  static void deliver(Target& target);
  void finish(Target& target);
  void warn();

  Job& job_;
  const TrafficOptions& options_;
  const std::vector<std::string>& names_;
  bool is_stream_;
  Target totals_;
  Target anomalies_;
  std::optional<RowFile> set_aside_;
  std::map<std::pair<Hour, std::int64_t>, Result> running_totals_;  // The latest, for the map.
  std::uint64_t events_ = 0;
  std::uint64_t late_events_ = 0;
  std::uint64_t late_for_totals_ = 0;
  bool has_warned_of_lateness_ = false;
  Max<std::int64_t> greatest_flow_;
};

}  // namespace geoshard::traffic
