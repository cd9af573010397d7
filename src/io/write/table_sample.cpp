#include "io/write/table_sample.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <tuple>
#include <utility>

#include "core/codec.hpp"
#include "core/numbers/number.hpp"
#include "engine/records.hpp"
#include "io/formats/gis_format.hpp"
#include "mpi/messages.hpp"

namespace geoshard {
namespace {

using Row = ResultSample::Row;

// A million narrow rows of points fit, and fewer wide ones or outlines.
constexpr std::uint64_t least_weight = 100;
constexpr std::uint64_t capacity = 1'000'000 * least_weight;

// Simplifying always reaches these, as it can leave a row with four vertices.
constexpr std::uint64_t vertices_per_row = 8;
constexpr std::uint64_t further_vertices = 1'000'000;

constexpr std::size_t longest_text = 1000;

/// No UTF-8 has this byte. It ends a text that was cut, until the rows are gathered.
constexpr char cut_mark = '\xFF';

std::uint64_t weight_of(const Row& row) {
  const std::uint64_t vertices =
      std::min<std::uint64_t>(count_vertices(row.sketch), vertices_per_row);
  return std::max(least_weight, row.fields.size() + (vertices * sizeof(Point)));
}

std::size_t place_of(std::string_view name, const TableLayout& layout) {
  return std::ranges::find(layout.columns, name, &Column::name) - layout.columns.begin();
}

template <class T>
void append(std::vector<T>& all, std::vector<T> more) {
  std::ranges::move(more, std::back_inserter(all));
}

/// Returns their number.
std::uint64_t end_cut_texts(std::string& fields) {
  constexpr std::string_view ending("\xFF\0", 2);
  std::uint64_t count = 0;
  for (auto at = fields.find(ending); at != std::string::npos; at = fields.find(ending, at + 1)) {
    fields.replace(at, 1, "…");
    ++count;
  }
  return count;
}

}  // namespace

TableSample::TableSample(Job& job, const TableLayout& layout)
    : job_(job),
      layout_(layout),
      preference_(preference_for(layout.columns)),
      lon_(place_of("lon", layout)),
      lat_(place_of("lat", layout)),
      rows_(job.pool(), 2) {}

void TableSample::append_field(const Column& column, const Value& value) {
  std::string& fields = row_.fields;
  const std::size_t start = fields.size();
  if (const auto* const real = std::get_if<double>(&value)) {
    append_number(fields, *real, column.decimals);
  } else if (is_text(column.type) && std::holds_alternative<Bytes>(value)) {
    fields += std::get<Bytes>(value).substr(0, longest_text + 1);
    // A browser shows U+FFFD for this byte too.
    const auto is_taken = [](char byte) { return byte == '\0' || byte == cut_mark; };
    std::replace_if(fields.begin() + static_cast<std::ptrdiff_t>(start), fields.end(), is_taken,
                    '\xFE');
  } else if (value.index() != 0) {
    append_as_text(fields, column, value);
  }
  if (fields.size() > start + longest_text) {
    std::size_t end = start + longest_text;
    while (end > start && (static_cast<unsigned char>(fields[end]) & 0xC0) == 0x80) --end;
    fields.resize(end);
    fields += cut_mark;
  }
  fields += '\0';
}

void TableSample::add(Claim claim, Bytes key, std::span<const Value> row) {
  ++offered_;
  if (!keeps(claim)) return;
  row_.claim = claim;
  row_.key = key;
  row_.fields.clear();
  row_.sketch.clear();
  for (std::size_t i = 0; i < layout_.columns.size(); ++i) {
    if (!is_geometry(layout_.columns[i])) {
      append_field(layout_.columns[i], row[i]);
    } else if (const auto* const shape = std::get_if<GeometryView>(&row[i])) {
      if (!sketcher_) sketcher_.emplace(layout_.crs);
      row_.sketch = sketcher_->of(*shape);
    }
  }
  if (row_.sketch.empty() && lon_ < row.size() && lat_ < row.size()) {
    const auto* const lon = std::get_if<double>(&row[lon_]);
    const auto* const lat = std::get_if<double>(&row[lat_]);
    if (lon != nullptr && lat != nullptr) row_.sketch = {{Part::Kind::point, {{*lon, *lat}}}};
  }
  store(row_);
  weight_ += weighed_.emplace_back(claim, weight_of(row_)).weight;
  if (weight_ <= 2 * capacity) return;
  lower_bar(*cut(weighed_));
  weight_ = capacity + 1;  // At least, with the bar's.
}

void TableSample::store(const Row& row) { push_record(rows_, bucket_, row); }

std::optional<Claim> TableSample::cut(std::vector<Weighed>& rows) {
  std::ranges::sort(rows, {}, &Weighed::claim);
  std::uint64_t weight = 0;
  const auto first_out = std::ranges::find_if(
      rows, [&](const Weighed& row) { return (weight += row.weight) > capacity; });
  if (first_out == rows.end()) return std::nullopt;
  rows.erase(first_out + 1, rows.end());
  return rows.back().claim;
}

void TableSample::lower_bar(Claim bar) {
  bar_ = bar;
  const std::size_t earlier = std::exchange(bucket_, 1 - bucket_);
  drain_records<Row>(rows_, earlier, [this](const Row& row) {
    if (keeps(row.claim)) store(row);
  });
}

void TableSample::for_each_sketch(FunctionRef<void(const Sketch&)> visit) {
  rows_.visit(bucket_, [visit](Bytes chunk) {
    for_each_decoded<Row>(chunk, [visit](const Row& row) { visit(row.sketch); });
  });
}

double TableSample::agree_on_tolerance() {
  const Comm& comm = job_.comm();
  std::uint64_t rows = 0;
  std::uint64_t vertices = 0;
  Box extent;
  for_each_sketch([&](const Sketch& sketch) {
    ++rows;
    vertices += count_vertices(sketch);
    for (const Stroke& stroke : sketch) {
      for (const Point point : stroke.points) extent.expand(point.x, point.y);
    }
  });
  const std::uint64_t most_vertices = further_vertices + (vertices_per_row * comm.sum(rows));
  if (comm.sum(vertices) <= most_vertices) return 0;
  extent = comm.all_reduce(extent, joint_box);

  // A bisection of the doublings, the last of which exceeds the extent.
  const double finest = std::max(std::max(extent.width(), extent.height()) / 1e6, 1e-9);
  int low = 0;
  int high = 20;
  while (low < high) {
    const int middle = (low + high) / 2;
    vertices = 0;
    for_each_sketch([&](const Sketch& sketch) {
      vertices += count_vertices(simplified(sketch, std::ldexp(finest, middle)));
    });
    if (comm.sum(vertices) <= most_vertices) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return std::ldexp(finest, high);
}

ResultSample TableSample::gather() {
  const Comm& comm = job_.comm();
  if (comm.sum(weight_) > capacity) {
    cut(weighed_);
    const auto merge = [](std::vector<Weighed>& all, std::vector<Weighed> more) {
      append(all, std::move(more));
      cut(all);
    };
    const std::vector<Weighed> least = reduce_to_root(comm, weighed_, merge);
    lower_bar(broadcast(comm, comm.is_root() ? least.back().claim : Claim()));
  }
  weighed_ = std::vector<Weighed>();

  ResultSample sample{
      .name = layout_.role,
      .global_rows = comm.sum(offered_),
      .tolerance = agree_on_tolerance(),
      .columns = layout_.columns,
      .preference = preference_.description,
      .states_crs = !layout_.crs.empty() || std::ranges::none_of(layout_.columns, is_geometry)};
  std::erase_if(sample.columns, is_geometry);
  drain_records<Row>(rows_, bucket_, [&sample](Row& row) {
    if (sample.tolerance > 0) row.sketch = simplified(row.sketch, sample.tolerance);
    sample.rows.push_back(row);
  });
  if (comm.size() > 1) sample.rows = reduce_to_root(comm, sample.rows, append<Row>);
  if (!comm.is_root()) sample.rows.clear();
  for (Row& row : sample.rows) sample.cut_texts += end_cut_texts(row.fields);
  const auto order = [](const Row& row) { return std::tie(row.key, row.fields, row.claim); };
  if (!std::ranges::is_sorted(sample.rows, {}, order)) std::ranges::sort(sample.rows, {}, order);
  return sample;
}

void TableSample::finish() {
  ResultSample sample = gather();
  if (job_.comm().is_root()) job_.options().on_sample(std::move(sample));
}

}  // namespace geoshard
