#include "jobs/stays/tables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "geometry/globe/crs.hpp"
#include "jobs/stays/dbscan.hpp"
#include "movement/tracks/centre.hpp"

namespace geoshard::stays {

Place Place::of(std::span<Point> centres, double duration_s) {
  Place place{
      .centre = centre_of_distinct(centres), .stays = centres.size(), .duration_s = duration_s};
  for (const Point centre : centres)
    place.radius_m = std::max(place.radius_m, step_m(place.centre, centre));
  return place;
}

Tables::Tables(Job& job, const StaysOptions& options, TrackSource& source)
    : job_(job),
      options_(options),
      carried_(source.carried()),
      kept_in_stays_(source.keep_for(job, options.output)),
      kept_in_places_(source.keep_for(job, options.shared_places ? "" : options.places)) {
  using enum ValueType;
  const auto layout = [this](const char* role, std::vector<Column> columns,
                             const CarriedColumns::Selection& kept) {
    carried_.add_to(columns, kept);
    columns.push_back({"geometry", geometry});
    return TableLayout{role, columns, wgs84};
  };
  if (!options.output.empty()) {
    std::vector<Column> columns{{"id", text},         {"start_time", time}, {"end_time", time},
                                {"duration_s", real}, {"lon", real},        {"lat", real},
                                {"fixes", integer},   {"ended_by", label}};
    if (!options.places.empty()) columns.push_back({"place", integer});
    stays_.emplace(job, options.output, layout("stays", columns, kept_in_stays_));
  }
  if (options.places.empty()) return;
  std::vector<Column> columns{{"place", integer},    {"lon", real},      {"lat", real},
                              {"radius_m", real, 3}, {"stays", integer}, {"duration_s", real}};
  if (!options.shared_places) columns.insert(columns.begin(), {"id", text});
  columns.push_back(options.shared_places ? Column{"objects", integer} : Column{"label", label});
  places_.emplace(job, options.places, layout("places", columns, kept_in_places_));
}

void Tables::add_stay(const Stay& stay, std::optional<std::uint64_t> place) {
  if (!place) ++placeless_stays_;
  if (!stays_) return;
  const bool has_moved = stay.ended_by != Break::silence && stay.ended_by != Break::end;
  stays_->append({stay.id, stay.start_us, stay.end_us, to_s(stay.end_us - stay.start_us),
                  stay.centre.x, stay.centre.y, count_value(stay.fixes),
                  has_moved ? "movement" : name_of(stay.ended_by)});
  if (places_) stays_->append({place ? count_value(*place) : Value()});
  carried_.append_values(stays_->row(), stay.text, kept_in_stays_);
  stays_->end_row(key_.clear().text(stay.id).integer(stay.start_us), stay.centre);
}

void Tables::append_place(std::uint64_t number, const Place& place) {
  if (place.radius_m > 10 * options_.place_radius_m) ++chained_places_;
  places_->append({count_value(number), place.centre.x, place.centre.y, place.radius_m,
                   count_value(place.stays), place.duration_s});
}

void Tables::add_own_place(const Stay& first, std::uint64_t number, const Place& place,
                           std::string_view label) {
  places_->append({first.id});
  append_place(number, place);
  places_->append({label.empty() ? Value() : label});
  carried_.append_values(places_->row(), first.text, kept_in_places_);
  places_->end_row(key_.clear().text(first.id).natural(number), place.centre);
}

void Tables::add_shared_place(std::uint64_t number, const Place& place, std::uint64_t objects) {
  append_place(number, place);
  places_->append({count_value(objects)});
  places_->end_row(key_.clear().natural(number), place.centre);
}

void Tables::finish() {
  if (stays_) stays_->finish();
  if (!places_) return;
  job_.count("stays_in_no_place", placeless_stays_);
  const std::uint64_t places = places_->finish();
  if (job_.comm().any(placeless_stays_ > 0) && places == 0) {
    job_.warn(options_.min_objects > 1 ? "no place is left; lower --min-objects or --min-stays"
                                       : "no stay has as many neighbours as --min-stays asks for");
  }
  if (const std::uint64_t chained = job_.comm().sum(chained_places_); chained > 0) {
    job_.warn(
        fmt::format("{} places are chains of stays that reach beyond ten times --place-radius; "
                    "lower it, or raise --min-stays",
                    chained));
  }
}

void require_room_for(const Job& job, std::uint64_t stays, std::string_view whose) {
  if (stays * Dbscan::bytes_per_point <= job.working_bytes()) return;
  throw Error(fmt::format("the stays of {} are too many to find their places in memory", whose),
              "raise --memory or --stop");
}

}  // namespace geoshard::stays
