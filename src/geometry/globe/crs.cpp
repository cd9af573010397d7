#include "geometry/globe/crs.hpp"

#include <fmt/format.h>
#include <proj.h>
#include <proj_experimental.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <optional>
#include <vector>

#include "core/numbers/number.hpp"
#include "core/text.hpp"
#include "geometry/globe/antimeridian.hpp"
#include "geometry/measure.hpp"
#include "geoshard/error.hpp"

namespace geoshard {
namespace {

struct Destroy {
  void operator()(PJ* object) const { proj_destroy(object); }
  void operator()(PJ_OBJ_LIST* list) const { proj_list_destroy(list); }
  void operator()(PJ_OPERATION_FACTORY_CONTEXT* factory) const {
    proj_operation_factory_context_destroy(factory);
  }
  void operator()(PJ_CONTEXT* context) const { proj_context_destroy(context); }
};

using ProjObject = std::unique_ptr<PJ, Destroy>;

PJ_CONTEXT* context() {
  thread_local const auto own = [] {
    std::unique_ptr<PJ_CONTEXT, Destroy> made(proj_context_create());
    // Downloaded grids would make the result depend on the network.
    proj_context_set_enable_network(made.get(), 0);
    proj_context_use_proj4_init_rules(made.get(), 1);
    proj_log_func(made.get(), nullptr, [](void*, int, const char*) {});
    return made;
  }();
  return own.get();
}

/// "EPSG:2263" for PROJ 4's "+init=epsg:2263", unless further terms change that system.
std::optional<std::string> code_of_init(const std::string& crs) {
  std::vector<std::string> terms = split(lower_case(crs), ' ');
  std::erase_if(terms, [](const std::string& term) {
    return term.empty() || term == "+no_defs" || term == "+type=crs";
  });
  if (terms.size() != 1 || !terms[0].starts_with("+init=")) return std::nullopt;
  const std::string code = terms[0].substr(terms[0].find('=') + 1);
  if (code.starts_with("epsg:")) return "EPSG" + code.substr(4);
  if (code.starts_with("esri:")) return "ESRI" + code.substr(4);
  return std::nullopt;
}

/// What to hand to PROJ. Other bare words give nothing, since PROJ would take any system whose name
/// contains them.
std::string definition_of(const std::string& crs) {
  if (parse_integer(crs)) return "EPSG:" + crs;
  if (lower_case(crs) == "wgs84") return wgs84;
  if (crs.starts_with('+')) return code_of_init(crs).value_or(crs + " +type=crs");
  return crs.find_first_of(":[{") == std::string::npos ? std::string() : crs;
}

ProjObject open_crs(const std::string& crs) {
  ProjObject object(proj_create(context(), definition_of(crs).c_str()));
  if (object && proj_is_crs(object.get()) != 0) return object;
  if (proj_context_get_database_path(context()) == nullptr) {
    throw Error("PROJ cannot open its database, proj.db",
                "unset PROJ_DATA and PROJ_LIB, or point PROJ_DATA at this PROJ's data folder");
  }
  throw Error("unknown coordinate system " + excerpt(crs),
              "give a code such as EPSG:4326, WKT or PROJJSON");
}

ProjObject without_heights(const std::string& crs) {
  ProjObject object = open_crs(crs);
  if (proj_get_type(object.get()) == PJ_TYPE_COMPOUND_CRS) {
    object.reset(proj_crs_get_sub_crs(context(), object.get(), 0));
  }
  if (proj_get_type(object.get()) == PJ_TYPE_GEOGRAPHIC_3D_CRS) {
    object.reset(proj_crs_demote_to_2D(context(), nullptr, object.get()));
  }
  return object;
}

/// Without heights and datum shifts.
ProjObject horizontal_part(const std::string& crs) {
  ProjObject object = open_crs(crs);
  for (;;) {
    const PJ_TYPE type = proj_get_type(object.get());
    if (type == PJ_TYPE_BOUND_CRS) {
      object.reset(proj_get_source_crs(context(), object.get()));
    } else if (type == PJ_TYPE_COMPOUND_CRS) {
      object.reset(proj_crs_get_sub_crs(context(), object.get(), 0));
    } else {
      return object;
    }
  }
}

std::string exported(const char* text, const std::string& crs) {
  if (text == nullptr) throw Error("cannot write the coordinate system " + describe_crs(crs));
  return text;
}

bool are_equivalent(const ProjObject& one, const ProjObject& other) {
  return proj_is_equivalent_to_with_ctx(context(), one.get(), other.get(),
                                        PJ_COMP_EQUIVALENT_EXCEPT_AXIS_ORDER_GEOGCRS) != 0;
}

Units units_of(const ProjObject& map) {
  const ProjObject axes(proj_crs_get_coordinate_system(context(), map.get()));
  double factor = 1;  // To metres or radians.
  if (!axes) return {false, factor};
  proj_cs_get_axis_info(context(), axes.get(), 0, nullptr, nullptr, nullptr, &factor, nullptr,
                        nullptr, nullptr);
  if (proj_cs_get_type(context(), axes.get()) != PJ_CS_TYPE_ELLIPSOIDAL) return {false, factor};
  const double degrees = factor * 180 / std::numbers::pi;
  return {std::abs(degrees - 1) < 1e-9, degrees * metres_per_degree};
}

/// In degrees; its west is east of its east if it spans the antimeridian.
std::optional<Box> area_of_use(const ProjObject& object) {
  Box area;
  const bool is_known = proj_get_area_of_use(context(), object.get(), &area.min_x, &area.min_y,
                                             &area.max_x, &area.max_y, nullptr) != 0;
  return is_known && area.min_x > -1000 ? std::optional(area) : std::nullopt;
}

/// Datums on the ellipsoid of satellite positioning agree to a few metres unless a shift says
/// otherwise, and latitudes on a sphere are by custom those of WGS84.
bool is_like_wgs84(const ProjObject& crs) {
  const ProjObject ellipsoid(proj_get_ellipsoid(context(), crs.get()));
  double major_m = 0;
  double minor_m = 1;
  proj_ellipsoid_get_parameters(context(), ellipsoid.get(), &major_m, &minor_m, nullptr, nullptr);
  return major_m == minor_m ||
         (std::abs(major_m - 6378137) < 0.5 && std::abs(minor_m - 6356752.3) < 0.5);
}

struct Datum {
  std::string degrees;  ///< The system of its longitudes and latitudes, if those are in degrees.
  double reach = 0;     ///< By its area of use, if that is known; modern ones reach further.
};

Datum datum_of(const std::string& crs) {
  const ProjObject map = without_heights(crs);
  // Such a system brings its own shift to WGS84.
  if (proj_get_type(map.get()) == PJ_TYPE_BOUND_CRS) return {wgs84, HUGE_VAL};
  const ProjObject base(proj_crs_get_geodetic_crs(context(), map.get()));
  if (!base || !units_of(base).degrees) return {};
  if (are_equivalent(base, open_crs(wgs84))) return {wgs84, HUGE_VAL};
  const char* const authority = proj_get_id_auth_name(base.get(), 0);
  Datum datum{authority != nullptr
                  ? fmt::format("{}:{}", authority, proj_get_id_code(base.get(), 0))
                  : exported(proj_as_wkt(context(), base.get(), PJ_WKT2_2019, nullptr), crs)};
  if (const std::optional<Box> area = area_of_use(open_crs(datum.degrees))) {
    datum.reach = (area->width() + (area->empty() ? 360 : 0)) * area->height();
    if (is_like_wgs84(base)) datum.reach += 360 * 180;
  }
  return datum;
}

/// With longitude or easting first. Null if PROJ knows none.
ProjObject operation_between(const ProjObject& from, const ProjObject& to,
                             const char* option = nullptr) {
  const char* const options[] = {option, nullptr};
  const ProjObject operation(
      proj_create_crs_to_crs_from_pj(context(), from.get(), to.get(), nullptr, options));
  return ProjObject(operation ? proj_normalize_for_visualization(context(), operation.get())
                              : nullptr);
}

/// Infinite if there is none.
Point transformed(const ProjObject& operation, PJ_DIRECTION direction, Point point) {
  proj_errno_reset(operation.get());
  // An infinite time means that the coordinates have no epoch.
  const PJ_COORD image =
      proj_trans(operation.get(), direction, proj_coord(point.x, point.y, 0, HUGE_VAL));
  const bool exists = std::isfinite(image.xy.x) && std::isfinite(image.xy.y);
  return exists ? Point{image.xy.x, image.xy.y} : Point{HUGE_VAL, HUGE_VAL};
}

bool are_within(double limit_m, Point one, Point other, const Units& units) {
  const Point offset = ground_offset_m(one, other, units);
  return std::hypot(offset.x, offset.y) <= limit_m;
}

/// Where PROJ has no shift between two datums it applies none, which it calls a ballpark. This
/// tells where that is not known to be harmless.
class BallparkWatch {
 public:
  BallparkWatch(const ProjObject& from, const ProjObject& to) {
    const std::unique_ptr<PJ_OPERATION_FACTORY_CONTEXT, Destroy> factory(
        proj_create_operation_factory_context(context(), nullptr));
    proj_operation_factory_context_set_spatial_criterion(
        context(), factory.get(), PROJ_SPATIAL_CRITERION_PARTIAL_INTERSECTION);
    proj_operation_factory_context_set_grid_availability_use(
        context(), factory.get(), PROJ_GRID_AVAILABILITY_DISCARD_OPERATION_IF_MISSING_GRID);
    const std::unique_ptr<PJ_OBJ_LIST, Destroy> operations(
        proj_create_operations(context(), from.get(), to.get(), factory.get()));
    bool has_shift = false;
    for (int i = 0; operations && i < proj_list_get_count(operations.get()); ++i) {
      const ProjObject operation(proj_list_get(context(), operations.get(), i));
      if (proj_coordoperation_has_ballpark_transformation(context(), operation.get()) != 0) {
        has_ballpark_ = true;
        continue;
      }
      has_shift = true;
      if (const auto area = area_of_use(operation)) areas_with_shift_.push_back(*area);
    }
    if (!has_shift && is_like_wgs84(from) && is_like_wgs84(to)) has_ballpark_ = false;
    if (has_ballpark_ && has_shift) shift_ = operation_between(from, to, "ALLOW_BALLPARK=NO");
  }

  /// `place` is the point in degrees, if one of the systems is.
  bool doubts(Point point, Point image, const Units& image_units, const Point* place) const {
    if (!has_ballpark_) return false;
    const auto holds_place = [place](const Box& area) {
      return meet_on_globe(area, {place->x, place->y, place->x, place->y});
    };
    if (place != nullptr && std::ranges::any_of(areas_with_shift_, holds_place)) return false;
    // Beyond its area, a shift still tells how far apart the datums are.
    constexpr double harmless_m = 5;
    return !shift_ ||
           !are_within(harmless_m, image, transformed(shift_, PJ_FWD, point), image_units);
  }

 private:
  bool has_ballpark_ = false;
  std::vector<Box> areas_with_shift_;
  ProjObject shift_;
};

class ProjReprojection : public Reprojection {
 public:
  ProjReprojection(const std::string& from, const std::string& to, bool allow_ballpark)
      : Reprojection(units_of(horizontal_part(from)), units_of(horizontal_part(to))),
        route_(fmt::format("from {} to {}", describe_crs(from), describe_crs(to))) {
    const ProjObject source = without_heights(from);
    const ProjObject target = without_heights(to);
    operation_ = operation_between(source, target);
    if (!operation_) throw Error("PROJ knows no way " + route_);
    if (!allow_ballpark) watch_.emplace(source, target);
  }

  void apply(std::span<Point> points) const override {
    for (Point& point : points) {
      const Point image = transformed(operation_, PJ_FWD, point);
      const Point* const place = from_.degrees ? &point : to_.degrees ? &image : nullptr;
      if (watch_ && !std::isinf(image.x) && watch_->doubts(point, image, to_, place)) {
        throw Error(fmt::format("no datum shift {} is known at ({} {})", route_, point.x, point.y),
                    "install PROJ's grid for the area, or give --allow-ballpark to apply no shift, "
                    "which may be off by hundreds of metres");
      }
      point = image;
    }
  }

 private:
  bool leads_back(Point image, Point point) const override {
    // Some projections have no inverse, and the way back may take another datum shift.
    const Point back = transformed(operation_, PJ_INV, image);
    return std::isinf(back.x) || are_within(1000, point, back, from_);
  }

  std::string route_;
  ProjObject operation_;
  std::optional<BallparkWatch> watch_;
};

}  // namespace

std::string describe_crs(const std::string& crs) {
  if (crs.empty()) return "unknown";
  if (crs == wgs84) return "EPSG:4326 (WGS 84)";
  const ProjObject object = open_crs(crs);
  const char* const stated_name = proj_get_name(object.get());
  const char* const authority = proj_get_id_auth_name(object.get(), 0);
  std::string name = stated_name == nullptr ? "unknown" : stated_name;
  if (authority == nullptr) return name == "unknown" ? excerpt(crs) : name;
  return fmt::format("{}:{} ({})", authority, proj_get_id_code(object.get(), 0), name);
}

bool is_geographic(const std::string& crs) {
  if (crs.empty()) return false;
  if (crs == wgs84) return true;
  const PJ_TYPE type = proj_get_type(horizontal_part(crs).get());
  return type == PJ_TYPE_GEOGRAPHIC_2D_CRS || type == PJ_TYPE_GEOGRAPHIC_3D_CRS;
}

bool is_in_degrees(const std::string& crs) {
  return crs == wgs84 || (!crs.empty() && units_of(horizontal_part(crs)).degrees);
}

double metres_per_unit(const std::string& crs) { return units_of(horizontal_part(crs)).metres; }

void require_map(const std::string& crs) {
  if (crs.empty() || crs == wgs84) return;
  const PJ_TYPE type = proj_get_type(horizontal_part(crs).get());
  if (type == PJ_TYPE_GEOCENTRIC_CRS) {
    throw Error(
        describe_crs(crs) + " is geocentric, so x and y alone are no place on a map",
        "convert the file, as with ogr2ogr -t_srs EPSG:4326, or correct its system with --crs");
  }
  if (type == PJ_TYPE_VERTICAL_CRS || type == PJ_TYPE_TEMPORAL_CRS) {
    throw Error(describe_crs(crs) + " measures only heights or times, and is no map",
                "name the system of x and y with --crs");
  }
}

bool can_be_in(const std::string& crs, const Box& extent) {
  if (is_geographic(crs)) return can_be_degrees(extent);
  const ProjObject map = horizontal_part(crs);
  const std::optional<Box> area = area_of_use(map);
  const ProjObject base(proj_crs_get_geodetic_crs(context(), map.get()));
  const ProjObject projection = area && base ? operation_between(base, map) : nullptr;
  Box used;
  if (!projection || !units_of(base).degrees ||
      proj_trans_bounds(context(), projection.get(), PJ_FWD, area->min_x, area->min_y, area->max_x,
                        area->max_y, &used.min_x, &used.min_y, &used.max_x, &used.max_y, 21) == 0) {
    return true;
  }
  // Systems are used well beyond their areas.
  const double margin = 2 * std::max(used.width(), used.height());
  return extent.meets(
      {used.min_x - margin, used.min_y - margin, used.max_x + margin, used.max_y + margin});
}

std::string common_crs(const std::string& one, const std::string& other) {
  if (is_same_crs(one, other)) return one;
  const Datum first = datum_of(std::min(one, other));
  const Datum second = datum_of(std::max(one, other));
  // A shift from a datum is known only within its area, so the more local datum is the one to
  // leave.
  const Datum& wider = second.reach > first.reach ? second : first;
  if (wider.degrees.empty()) return wgs84;
  const bool shares_datum = is_same_crs(first.degrees, second.degrees);
  return wider.reach > 0 || shares_datum ? wider.degrees : wgs84;
}

bool is_latitude_first(const std::string& crs) {
  if (crs == wgs84) return true;
  const ProjObject axes(proj_crs_get_coordinate_system(context(), horizontal_part(crs).get()));
  const char* name = "";
  proj_cs_get_axis_info(context(), axes.get(), 0, &name, nullptr, nullptr, nullptr, nullptr,
                        nullptr, nullptr);
  const std::string first = lower_case(name);
  return first.ends_with("latitude") || first == "northing";
}

bool is_same_crs(const std::string& one, const std::string& other) {
  if (one == other) return true;
  if (one.empty() || other.empty()) return false;
  return are_equivalent(without_heights(one), without_heights(other));
}

std::string crs_as_wkt(const std::string& crs) {
  return exported(proj_as_wkt(context(), open_crs(crs).get(), PJ_WKT2_2019, nullptr), crs);
}

std::string crs_as_projjson(const std::string& crs) {
  const char* const one_line[] = {"MULTILINE=NO", nullptr};
  return exported(proj_as_projjson(context(), open_crs(crs).get(), one_line), crs);
}

std::unique_ptr<Reprojection> Reprojection::between(const std::string& from, const std::string& to,
                                                    bool allow_ballpark) {
  require_map(from);
  require_map(to);
  if (from.empty() || to.empty() || is_same_crs(from, to)) return nullptr;
  return std::make_unique<ProjReprojection>(from, to, allow_ballpark);
}

}  // namespace geoshard
