#include "jobs/traffic/stream/stream_totals.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <map>
#include <utility>
#include <vector>

#include "core/text.hpp"
#include "jobs/traffic/result_rows.hpp"
#include "jobs/traffic/settings.hpp"
#include "jobs/traffic/totals_table.hpp"
#include "stores/settlement.hpp"

namespace geoshard::traffic {

StreamTotals::StreamTotals(Job& job, const TrafficOptions& options,
                           std::span<const std::string> group_names, const Reading& reading,
                           const stores::RowSample& events)
    : job_(job),
      options_(options),
      names_(group_names),
      events_(events),
      table_(open_totals_table(options, retry_policy(job, options.servers, is_endless(options)),
                               group_names)) {
  table_->update([&] { enrol(reading); });
}

void StreamTotals::enrol(const Reading& reading) {
  rivals_ = {stores::unknown_input};
  was_known_ = false;
  record_ = {.sources = {reading}, .settings = settings_of(options_)};
  id_ = table_->least_new_id();
  for (const auto& [id, text] : table_->read_inputs()) {
    stores::Input input = stores::Input::decode(text);
    if (!was_known_) id_ = std::max(id_, id + 1);
    if (input.sources.front() == reading) {
      was_known_ = true;
      id_ = id;
      record_.periods = input.periods;
    } else if (input.sources.front().name == reading.name) {
      rivals_.insert(id);
    } else {
      others_[id] = std::move(input);
    }
  }
  if (!was_known_) table_->write_input(id_, record_.encode());
}

void StreamTotals::write(std::span<const Result> days, bool replaces) {
  // A day may come first with its running total, and then with a later one.
  std::map<std::pair<Hour, std::int64_t>, Counts> latest;
  for (const Result& day : days) latest[{day.start, day.group}] = day.counts;
  stores::Offer offer(job_.pool());
  stores::Periods dates;
  for (const auto& [key, counts] : latest) {
    offer.add(*dates.insert(date_text(key.first)).first, names_[key.second],
              {id_, sums_text(counts)});
  }
  record_.rows = events_;
  record_.periods.insert(dates.begin(), dates.end());
  if (!options_.add) find_twins(dates);
  table_->update([&] {
    stores::Revision revision(*table_, add_sums, job_.pool(), dates, offer);
    revision.save([&](stores::Row& row) { edit(row, revision, replaces); });
    table_->write_input(id_, record_.encode());
    for (const stores::InputId id : twins_) {
      if (options_.replace) table_->write_input(id, others_.at(id).encode());
    }
  });
}

void StreamTotals::find_twins(stores::Periods& dates) {
  for (auto& [id, other] : others_) {
    const auto is_its_date = [&](const std::string& date) { return other.periods.contains(date); };
    if (!twins_.contains(id) && std::ranges::any_of(dates, is_its_date) &&
        events_.likeness_to(other.rows) >= stores::RowSample::Likeness::part) {
      twins_.insert(id);
      std::ranges::copy_if(record_.periods, std::inserter(dates, dates.end()), is_its_date);
      other.sums_digest = 0;  // Once it is replaced, the store no longer holds all of it.
    }
  }
}

void StreamTotals::drop_twins(stores::Row& row) const {
  const auto is_twin = [this](const stores::Share& share) { return twins_.contains(share.input); };
  const auto twin = std::ranges::find_if(row.held, is_twin);
  if (twin != row.held.end() && !options_.replace) {
    throw Error(fmt::format("the topic shares many events with {}, which {} holds already",
                            others_.at(twin->input).name(), table_->name()),
                "give --replace if the topic has all events of their common days, or --add to "
                "count them twice");
  }
  std::erase_if(row.held, is_twin);
}

void StreamTotals::edit(stores::Row& row, const stores::Revision& revision, bool replaces) const {
  if (!row.offered.empty() || stores::find_share(row.held, id_) != nullptr) drop_twins(row);
  if (row.offered.empty()) return;
  const stores::Share& offered = row.offered.front();
  if (const auto own = std::ranges::find(row.held, id_, &stores::Share::input);
      own != row.held.end()) {
    if (parse_sums(offered.sums).events() >= parse_sums(own->sums).events()) *own = offered;
    return;
  }
  const auto is_rival = [this](const stores::Share& share) {
    return rivals_.contains(share.input);
  };
  std::vector<stores::Share> rivals;
  std::ranges::copy_if(row.held, std::back_inserter(rivals), is_rival);
  if (replaces || (!options_.add && revision.total_of(rivals) == offered.sums)) {
    std::erase_if(row.held, is_rival);
  } else if (!rivals.empty() && !options_.add) {
    throw Error(
        fmt::format("{} holds other totals for {} on {}, from {}", table_->name(), excerpt(row.key),
                    row.period,
                    rivals.back().input == stores::unknown_input
                        ? "an input that it does not know"
                        : "a reading of this topic with other settings or other first messages"),
        "give --replace if the topic has all events of such days, or --add if it has only others; "
        "a run that resumes from its --checkpoint needs neither");
  }
  row.held.push_back(offered);
}

}  // namespace geoshard::traffic
