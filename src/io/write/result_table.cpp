#include "io/write/result_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "io/bytes/pipe.hpp"
#include "io/formats/registry.hpp"
#include "mpi/messages.hpp"

namespace geoshard {
namespace {

std::string format_option(const Job& job, const TableLayout& layout) {
  return layout.follows_format_option ? job.options().format : "";
}

/// Collective. Gives every rank what a writer must know of all rows.
void share_findings(const Comm& comm, RowFindings& findings) {
  findings.geometry_types = comm.all_reduce(findings.geometry_types, std::bit_or());
  if (findings.rooms.empty()) return;
  findings.points = comm.sum(findings.points);
  using Rooms = std::vector<ColumnRoom>;
  const auto widen = [](Rooms& rooms, const Rooms& more) {
    for (std::size_t i = 0; i < rooms.size(); ++i) {
      rooms[i].text_bytes = std::max(rooms[i].text_bytes, more[i].text_bytes);
      rooms[i].whole_digits = std::max(rooms[i].whole_digits, more[i].whole_digits);
      rooms[i].decimals = std::max(rooms[i].decimals, more[i].decimals);
    }
  };
  findings.rooms = broadcast(comm, reduce_to_root(comm, findings.rooms, widen));
}

}  // namespace

std::unique_ptr<TableFormat> make_table_format(const Job& job, const std::string& path,
                                               const TableLayout& layout) {
  return make_table_format(
      path, format_option(job, layout), layout,
      {job.options().verbatim, is_stream(path) || is_pipe(path) || extension_of(path) == ".arrows",
       job.working_bytes()});
}

void report_findings(Job& job, const std::string& role, const RowFindings& own) {
  const Comm& comm = job.comm();
  if (own.escaped_formulas > 0) job.count("formulas_escaped", own.escaped_formulas);
  if (const std::uint64_t count = comm.sum(own.repaired_texts); count > 0) {
    job.warn(fmt::format(
        "{} texts in the {} output were not UTF-8 and now hold U+FFFD; name the input's --encoding",
        count, role));
  }
  if (const std::uint64_t count = comm.sum(own.coarsened_times); count > 0) {
    job.warn(fmt::format(
        "{} times in the {} output were cut to its format's milliseconds; Parquet keeps them",
        count, role));
  }
  if (const std::uint64_t count = comm.sum(own.trimmed_texts); count > 0) {
    job.warn(
        fmt::format("{} texts in the {} output are empty or have outer spaces, and a Shapefile "
                    "gives them back as null or without those; other formats keep them",
                    count, role));
  }
  if (comm.any(own.has_coordinates_beyond_degrees)) {
    job.warn("GeoJSON is in WGS84, but the " + role +
             " output's coordinates are not degrees; name the input's system with --crs");
  }
}

ResultTable::ResultTable(Job& job, const std::string& path, const TableLayout& layout,
                         Audience audience)
    : job_(job), role_(layout.role) {
  if (audience != Audience::file && is_sampled(job))
    sample_ = std::make_unique<TableSample>(job, layout);
  if (audience == Audience::map) return;
  format_ = make_table_format(job, path, layout);
  if (job.comm().is_root() && !job.options().parts) format_->require_room(path);
  output_ = std::make_unique<OrderedOutput>(
      job, role_, path,
      [format = format_.get()](OutputFile& file, const FilePart& part) {
        return format->writer(file, part);
      },
      OrderedOutput::Traits{holds_layers(path, format_option(job, layout)),
                            is_made_of_parts(path, format_option(job, layout))});
  // A writer of shapes must know their types first.
  const bool has_shapes =
      format_->holds_geometry() && layout.columns.back().type >= ValueType::geometry;
  if (layout.is_in_order && !has_shapes) output_->expect_in_order();
}

void ResultTable::add(Bytes key, std::span<const Value> row) {
  if (sample_) sample_->add(key, row);
  if (!output_) return;
  record_.clear();
  format_->encode(row, record_);
  output_->add(key, record_);
}

std::uint64_t ResultTable::finish() {
  if (sample_) sample_->finish();
  if (!output_) return 0;
  share_findings(job_.comm(), format_->findings);
  const std::uint64_t rows = output_->finish();
  for (std::string& warning : format_->warnings()) job_.warn(std::move(warning));
  report_findings(job_, role_, format_->findings);
  return rows;
}

}  // namespace geoshard
