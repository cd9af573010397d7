#include "jobs/cluster/results.hpp"

#include "core/text.hpp"
#include "geometry/building.hpp"
#include "geoshard/error.hpp"
#include "io/formats/registry.hpp"
#include "jobs/cluster/table_parts.hpp"

namespace geoshard::cluster {
namespace {

constexpr int decimals = 6;

double as_share(std::int64_t weight) { return static_cast<double>(weight) / unit_weight; }

TableLayout segment_layout(const ClusterOptions& options, ColumnKinds kinds, bool names_clusters) {
  std::vector<Column> columns;
  add_id_columns(columns, kinds.ids, "obj_id", "traj_id");
  add_integer_columns(columns, {"sub_id"});
  add_time_columns(columns, kinds, {"t_first", "t_last"});
  add_integer_columns(columns, {"points"});
  columns.push_back({"vote", Column::Type::real, decimals});
  columns.push_back({"role", Column::Type::label});
  add_id_columns(columns, kinds.ids, "rep_obj", "rep_traj");
  add_integer_columns(columns, {"rep_sub"});
  columns.push_back({"sim", Column::Type::real, decimals});
  // A map is coloured by one column, not by three.
  if (names_clusters) columns.push_back({"cluster", Column::Type::text});
  return layout_of("segments", std::move(columns), options);
}

TableLayout point_layout(const ClusterOptions& options, ColumnKinds kinds) {
  std::vector<Column> columns;
  add_id_columns(columns, kinds.ids, "rep_obj", "rep_traj");
  add_integer_columns(columns, {"rep_sub"});
  add_id_columns(columns, kinds.ids, "obj_id", "traj_id");
  add_integer_columns(columns, {"sub_id"});
  add_time_columns(columns, kinds, {"t"});
  columns.push_back({"lon", Column::Type::real});
  columns.push_back({"lat", Column::Type::real});
  return layout_of("points", std::move(columns), options);
}

}  // namespace

/// A segment and what became of it.
struct Results::Outcome {
  SegmentRecord record;
  Name name;
  std::string_view role = "O";
  std::uint64_t cluster = 0;  // Orders the clusters, after the outliers.
  Name representative{"-1", "-1"};
  std::int64_t representative_sub_id = -1;
  std::uint32_t sim = 0;
  std::span<const Fix> fixes;
  std::span<const Point> coordinates;

  explicit Outcome(Bytes stored)
      : record(load<SegmentRecord>(stored.data())),
        name(Name::unpack(SegmentRecord::name_in(stored))) {}

  void set_verdict(Bytes stored) {
    const auto verdict = load<Verdict>(stored.data());
    role = verdict.representative == verdict.segment ? "R" : "M";
    cluster = verdict.representative + 1;
    representative = Name::unpack(Verdict::name_in(stored));
    representative_sub_id = verdict.representative_sub_id;
    sim = verdict.sim;
  }

  void set_movement(Bytes stored) {
    ByteReader reader(stored);
    fixes = records_in<Fix>(reader.take(record.segment.points * sizeof(Fix)));
    coordinates = records_in<Point>(reader.rest());
  }

  void add_to(Tally& tally) const {
    ++(role == "O" ? tally.outliers : role == "M" ? tally.members : tally.clusters);
    if (record.stationary == 0) return;
    tally.stationary_points += record.segment.points;
    if (role == "R") ++tally.stationary_clusters;
  }
};

Results::Results(Job& job, const ClusterOptions& options, ColumnKinds kinds)
    : job_(job), kinds_(kinds), repr_only_(options.repr_only), is_planar_(options.planar) {
  if (options.run.format == "dsc") {
    dsc_lines_ = std::make_unique<OrderedOutput>(job, "segments", options.output, TextFrame());
  } else if (!options.output.empty()) {
    const bool has_shapes =
        make_table_format(job, options.output, segment_layout(options, kinds, false))
            ->holds_geometry();
    table_ = std::make_unique<ResultTable>(
        job, options.output, segment_layout(options, kinds, has_shapes), Audience::file);
  }
  if (!options.points.empty()) {
    points_ = std::make_unique<ResultTable>(job, options.points, point_layout(options, kinds));
  }
  if (!options.matches.empty()) matches_ = std::make_unique<MatchTable>(job, options, kinds);
  if (is_sampled(job))
    sample_ = std::make_unique<TableSample>(job, segment_layout(options, kinds, true));
}

Tally Results::write(Segments& segments, RecordQueue& verdicts) {
  job_.phase("write");
  Tally tally;
  while (!segments.records.empty()) {
    Outcome outcome(segments.records.take());
    if (!verdicts.empty() && verdicts.peek<Node>() == outcome.record.segment.node) {
      outcome.set_verdict(verdicts.take());
    }
    if (needs_movement()) outcome.set_movement(segments.movement.take());
    outcome.add_to(tally);
    if (table_ || sample_) add_row(outcome);
    if (dsc_lines_) add_dsc_line(outcome);
    if (points_ && (!repr_only_ || outcome.role == "R")) add_points(outcome);
  }
  if (sample_) sample_->finish();
  if (table_) table_->finish();
  if (dsc_lines_) dsc_lines_->finish();
  if (points_) points_->finish();
  if (matches_) matches_->finish();

  job_.count("clusters", tally.clusters);
  job_.count("members", tally.members);
  job_.count("outliers", tally.outliers);
  for (std::uint64_t* count : {&tally.clusters, &tally.members, &tally.outliers,
                               &tally.stationary_clusters, &tally.stationary_points}) {
    *count = job_.comm().sum(*count);
  }
  return tally;
}

void Results::add_row(const Outcome& outcome) {
  const SegmentRecord& record = outcome.record;
  row_.clear();
  add_ids(row_, kinds_.ids, outcome.name);
  add_integers(row_, {record.sub_id});
  add_times(row_, kinds_, {record.t_first, record.t_last});
  add_integers(row_, {record.segment.points});
  row_.insert(row_.end(), {as_share(record.segment.vote), outcome.role});
  add_ids(row_, kinds_.ids, outcome.representative);
  row_.insert(row_.end(), {outcome.representative_sub_id, as_share(outcome.sim)});
  const std::size_t plain_columns = row_.size();
  const bool writes_shapes = table_ && table_->holds_geometry();
  if (writes_shapes || sample_) {
    text_.clear();
    append_key(outcome.representative, outcome.representative_sub_id, '/');
    row_.push_back(outcome.cluster == 0 ? Value() : std::string_view(text_));
    row_.emplace_back(path_through(outcome.coordinates, is_planar_, builder_));
  }
  key_.clear().natural(record.segment.node);
  if (sample_) sample_->add(key_, row_);
  if (!writes_shapes) {
    row_.resize(plain_columns);
    row_.emplace_back();
  }
  if (table_) table_->add(key_, row_);
}

void Results::append_key(const Name& name, std::int64_t sub_id, char separator) {
  const auto append_id = [&](std::string_view id, bool integer) {
    integer ? append_integer(text_, *parse_integer(id)) : void(text_ += id);
    text_ += separator;
  };
  append_id(name.object, kinds_.ids.integer_objects);
  append_id(name.trajectory, kinds_.ids.integer_trajectories);
  append_integer(text_, sub_id);
}

void Results::add_dsc_line(const Outcome& outcome) {
  for (const std::string_view id : {outcome.name.object, outcome.name.trajectory}) {
    if (id.find_first_of(",\t\r\n") == std::string_view::npos) continue;
    throw Error("--format dsc cannot hold the id " + excerpt(id),
                "leave --format out; CSV takes ids with commas, tabs and line breaks");
  }
  text_.clear();
  append_key(outcome.representative, outcome.representative_sub_id, ',');
  text_ += '\t';
  append_key(outcome.name, outcome.record.sub_id, ',');
  text_ += ',';
  append_number(text_, as_share(outcome.sim), decimals);
  text_ += '\n';
  dsc_lines_->add(key_.clear().natural(outcome.record.segment.node), text_);
}

void Results::add_points(const Outcome& outcome) {
  row_.clear();
  add_ids(row_, kinds_.ids, outcome.representative);
  add_integers(row_, {outcome.representative_sub_id});
  add_ids(row_, kinds_.ids, outcome.name);
  add_integers(row_, {outcome.record.sub_id});
  const std::size_t shared_values = row_.size();
  for (std::size_t i = 0; i < outcome.fixes.size(); ++i) {
    const Point place = outcome.coordinates[i];
    row_.resize(shared_values);
    add_times(row_, kinds_, {outcome.fixes[i].t});
    row_.insert(row_.end(),
                {place.x, place.y, points_->holds_geometry() ? builder_.point(place) : Value()});
    key_.clear().natural(outcome.cluster).natural(outcome.record.segment.node).natural(i);
    points_->add(key_, row_);
  }
}

}  // namespace geoshard::cluster
