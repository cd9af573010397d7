#include "jobs/traffic/row_file.hpp"

#include "core/require.hpp"
#include "io/bytes/byte_stream.hpp"

namespace geoshard::traffic {
namespace {

char separator_of(const std::string& path, const RunOptions& options) {
  std::string format = "." + options.format;
  if (options.format.empty()) format = path == "-" ? ".csv" : extension_of(path);
  require((format == ".csv" || format == ".tsv") && !is_compressed(path) && !options.parts,
          "a stream adds to " + path + " as it runs, so it must be one plain CSV or TSV file",
          "other forms need --until-end, without --checkpoint");
  return format == ".csv" ? ',' : '\t';
}

}  // namespace

RowFile::RowFile(Job& job, std::string path, const TableLayout& layout,
                 std::optional<std::uint64_t> kept_bytes)
    : job_(job), summary_{layout.role, std::move(path)} {
  if (!kept_bytes) {
    whole_.emplace(job, summary_.path, layout, Audience::file);
    return;
  }
  const char separator = separator_of(summary_.path, job.options());
  format_ = make_table_format(job, summary_.path, layout);
  if (!job.comm().is_root()) return;

  growing_.emplace(summary_.path, *kept_bytes);
  if (*kept_bytes > 0 && summary_.path != "-") return;
  for (const Column& column : layout.columns) {
    growing_->write(column.name + (&column == &layout.columns.back() ? '\n' : separator));
  }
}

void RowFile::add(Bytes key, std::initializer_list<Value> row) {
  if (whole_) {
    whole_->add(key, row);
    return;
  }
  record_.clear();
  format_->encode({row.begin(), row.size()}, record_);
  growing_->write(record_);
  ++summary_.rows;
}

std::uint64_t RowFile::sync() { return growing_ ? growing_->sync() : 0; }

void RowFile::finish() {
  if (whole_) {
    whole_->finish();
    return;
  }
  sync();
  report_findings(job_, summary_.role, format_->findings);
  job_.add_output(summary_);
}

}  // namespace geoshard::traffic
