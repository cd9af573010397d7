#include "io/formats/gdal/xml_checks.hpp"

#include <fmt/format.h>
#include <ogr_core.h>

#include <algorithm>
#include <vector>

#include "core/numbers/number.hpp"
#include "core/text.hpp"
#include "geoshard/error.hpp"
#include "io/bytes/xml_reader.hpp"

namespace geoshard {
namespace {

constexpr auto absent = std::string_view::npos;

/// The first value that is no number, or position that has more than three.
std::optional<std::string_view> flaw_in_coordinates(std::string_view text) {
  constexpr std::string_view separators = ", \t\r\n";
  std::size_t position_start = 0;
  int count = 0;
  for (std::size_t end = 0;;) {
    const std::size_t start = text.find_first_not_of(separators, end);
    if (start == absent) return std::nullopt;
    if (text.substr(end, start - end).find(',') == absent) count = 0;
    if (count++ == 0) position_start = start;
    end = std::min(text.find_first_of(separators, start), text.size());
    const std::string_view value = text.substr(start, end - start);
    if (count > 3) return text.substr(position_start, end - position_start);
    if (!parse_number(value) && count < 3) return value;
  }
}

class XmlCheck {
 public:
  XmlCheck(const SealedText& text, const std::string& path)
      : xml_(text.open(), path, true), path_(path) {}

  XmlFindings run() {
    while (xml_.next_element()) {
      const bool is_gml = xml_.name_space().find("opengis.net/gml") != absent;
      open_.resize(xml_.depth());
      open_.push_back({std::string(xml_.name()), is_gml});
      if (open_[0].name == "kml" || xml_.name_space().find("/kml") != absent) {
        check_kml(open_.back().name);
      } else if (is_gml) {
        check_gml(open_.back().name);
      }
    }
    return findings_;
  }

 private:
  struct Element {
    std::string name;
    bool is_gml = false;
  };

  void check_kml(std::string_view name) {
    findings_.is_kml = true;
    if (name == "Placemark") ++findings_.placemarks;
    if (name == "href" && open_.size() > 2 && open_[open_.size() - 3].name == "NetworkLink") {
      findings_.network_links.emplace(trim(xml_.text()));
    }
    if (name == "coordinates" || name == "coord") check_coordinates();
    if (name == "when" || name == "begin" || name == "end") check_time();
  }

  void check_gml(std::string_view name) {
    constexpr std::size_t most_names = 1000;
    const std::size_t depth = open_.size() - 1;
    const bool is_extent = name == "Envelope" || name == "Box";
    if (std::string system = xml_.attribute("srsName");
        !system.empty() && !is_extent && findings_.systems.size() < 3) {
      findings_.systems.insert(std::move(system));
    }
    if (depth >= 2 && !open_[depth - 1].is_gml && is_geometry(name) &&
        findings_.geometries.size() < most_names) {
      std::set<std::string>& names = findings_.geometries[open_[depth - 2].name];
      if (names.size() < most_names) names.insert(open_[depth - 1].name);
    }
    if (depth >= 1 && open_[depth - 1].is_gml && is_geometry(open_[depth - 1].name) &&
        !xml_.attribute("href").empty()) {
      findings_.has_linked_geometry = true;
    }
    const bool is_spelt_otherwise = name == "coordinates" && has_own_separators();
    if ((name == "pos" || name == "posList" || name == "coordinates") && !is_spelt_otherwise) {
      check_coordinates();
    }
  }

  static bool is_geometry(std::string_view name) {
    constexpr std::string_view endings[] = {"Point",   "String", "Curve",   "Ring",
                                            "Polygon", "Solid",  "Surface", "Geometry"};
    return name[0] <= 'Z' &&
           std::ranges::any_of(endings, [name](auto ending) { return name.ends_with(ending); });
  }

  bool has_own_separators() const {
    const auto differs = [this](const char* attribute, const char* usual) {
      const std::string stated = xml_.attribute(attribute);
      return !stated.empty() && stated != usual;
    };
    return differs("cs", ",") || differs("ts", " ") || differs("decimal", ".");
  }

  void check_coordinates() {
    const long line = xml_.line();
    const std::string text = xml_.text();
    if (const auto flaw = flaw_in_coordinates(text)) {
      throw Error(fmt::format("{}:{}: {} is no coordinate", path_, line, excerpt(*flaw)),
                  "write numbers with a decimal point, and a space between two positions");
    }
  }

  void check_time() {
    const long line = xml_.line();
    const std::string time(trim(xml_.text()));
    const bool is_year_or_month = time.size() <= 7 && parse_integer(time.substr(0, 4));
    OGRField parsed;
    if (time.empty() || is_year_or_month || OGRParseDate(time.c_str(), &parsed, 0) != 0) return;
    if (!findings_.unreadable_time.empty()) return;
    findings_.unreadable_time =
        fmt::format("{}:{}: cannot read the time {}", path_, line, excerpt(time));
  }

  XmlReader xml_;
  const std::string& path_;
  std::vector<Element> open_;
  XmlFindings findings_;
};

}  // namespace

XmlFindings check_xml(const SealedText& text, const std::string& path) {
  return XmlCheck(text, path).run();
}

}  // namespace geoshard
