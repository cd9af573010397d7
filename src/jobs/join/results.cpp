#include "jobs/join/results.hpp"

#include <numeric>

namespace geoshard::join {

Results::Results(Job& job, const Settings& settings, Output& output, SiftedPoints sifted)
    : job_(job),
      settings_(settings),
      output_(output),
      pairs_by_relations_(every_relation + 1),
      reads_pairs_(!settings.listed || settings.request.does_more_than_count()),
      sifted_candidates_(std::reduce(sifted.candidates.begin(), sifted.candidates.end())),
      tally_(job, output.table()) {
  for (const Location location : {Location::interior, Location::boundary}) {
    const RelationSet relations = relations_of(matrix_of_area_and_point(location));
    if ((relations & settings.wanted) == 0) continue;
    pairs_by_relations_[relations] += sifted.candidates[static_cast<std::size_t>(location)];
  }
  tally_.add_unmatched(target, sifted.unmatched);
  tally_.set_earlier_matches(std::move(sifted.global_matches));
}

void Results::add_match(const Batch& batch, Pair pair, const Link& link) {
  ++pairs_by_relations_[link.relations];
  const PerSide<const Record*> records = {&batch.record(source, pair), &batch.record(target, pair)};
  output_.sample_match(records);
  if (reads_pairs_) output_.add_pair(records, link);
}

void Results::end_batch(Batch& batch) {
  for (const Side side : both_sides) tally_.end_rows(batch, side);
}

std::uint64_t Results::finish() {
  job_.count("candidates", sifted_candidates_);
  job_.count("verified_pairs", sifted_candidates_);
  const std::uint64_t pairs = std::reduce(pairs_by_relations_.begin(), pairs_by_relations_.end());
  job_.count("pairs", pairs);
  std::uint64_t links = 0;
  for (const Relation relation : all_relations) {
    if ((settings_.wanted & set_of(relation)) == 0) continue;
    std::uint64_t count = 0;
    for (std::size_t set = 0; set < pairs_by_relations_.size(); ++set) {
      if ((set & set_of(relation)) != 0) count += pairs_by_relations_[set];
    }
    job_.count(name_of(relation), count);
    links += count;
  }
  job_.count("links", links);
  tally_.finish({source, target});
  output_.finish();
  return job_.comm().sum(pairs);
}

}  // namespace geoshard::join
