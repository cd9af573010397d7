#include "jobs/cluster/match_table.hpp"

#include "core/sort_key.hpp"
#include "jobs/cluster/links/mail.hpp"

namespace geoshard::cluster {
namespace {

TableLayout match_layout(const ClusterOptions& options, ColumnKinds kinds) {
  std::vector<Column> columns;
  add_id_columns(columns, kinds.ids, "obj_a", "traj_a");
  add_id_columns(columns, kinds.ids, "obj_b", "traj_b");
  add_time_columns(columns, kinds, {"t_first_a", "t_last_a", "t_first_b", "t_last_b"});
  add_integer_columns(columns, {"duration_s", "points_a", "points_b", "links"});
  return layout_of("matches", std::move(columns), options);
}

}  // namespace

MatchTable::MatchTable(Job& job, const ClusterOptions& options, ColumnKinds kinds)
    : job_(job),
      kinds_(kinds),
      is_planar_(options.planar),
      table_(job, options.matches, match_layout(options, kinds)),
      halves_(job.pool()) {}

void MatchTable::add(const Trajectory& own, std::uint32_t other, std::span<const Match> matches) {
  const std::uint32_t number = own.id.trajectory;
  const std::uint64_t pair = pair_key(std::min(number, other), std::max(number, other));
  if (other < number) return halves_.add(pair, {.name = own.name});
  for (const Match& match : matches) {
    const IndexRange points = match.own.points;
    std::span<const Point> path;
    if (needs_coordinates()) path = own.coordinates.subspan(points.first, points.size());
    halves_.add(pair, {match, own.name, bytes_of_all(path)});
  }
}

void MatchTable::finish() {
  halves_.shuffle(job_.comm());
  std::string name_of_b;
  std::vector<Value> row;
  std::vector<Point> path;
  GeometryBuilder builder;
  SortKey key;
  halves_.drain([&](std::uint64_t pair, const Half& half) {
    if (!half.match) {
      name_of_b = half.name;
      return;
    }
    const Match& match = *half.match;
    const auto& [a, b, links] = match;
    row.clear();
    add_ids(row, kinds_.ids, Name::unpack(half.name));
    add_ids(row, kinds_.ids, Name::unpack(name_of_b));
    add_times(row, kinds_, {a.t_first, a.t_last, b.t_first, b.t_last});
    add_integers(row, {match.duration_s(), a.points.size(), b.points.size(),
                       static_cast<std::int64_t>(links)});
    path.clear();
    append_all(path, half.coordinates);
    row.push_back(path.empty() ? Value() : path_through(path, is_planar_, builder));
    table_.add(key.clear().natural(pair).natural(pair_key(a.points.first, b.points.first)), row);
  });
  table_.finish();
}

}  // namespace geoshard::cluster
