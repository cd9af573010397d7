#include "web/map.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "core/hash.hpp"
#include "core/utf8.hpp"
#include "geoshard/error.hpp"
#include "io/formats/sqlite/sqlite.hpp"
#include "web/packed_layer.hpp"
#include "web/page.hpp"
#include "web/place_names.hpp"

namespace geoshard::web {
namespace {

/// The scripts, outlines and names take 4 MB more.
constexpr double most_layer_bytes = 25.5e6;

struct PageLayer {
  Layer& layer;
  std::string id;
  PackedLayer packed = pack(layer, id);

  double bytes() const { return static_cast<double>(packed.elements.size()); }

  /// Keeps about that share of the rows, and always fewer.
  void cut(double share) {
    std::vector<ResultSample::Row>& rows = layer.table.rows;
    if (rows.empty()) return;
    std::vector<Claim> claims(rows.size());
    std::ranges::transform(rows, claims.begin(), &ResultSample::Row::claim);
    const auto bar = claims.begin() + static_cast<std::ptrdiff_t>(share * rows.size());
    std::ranges::nth_element(claims, bar);
    std::erase_if(rows, [&bar](const ResultSample::Row& row) { return row.claim >= *bar; });
    packed = pack(layer, id);
  }
};

/// The size to which the largest layers must shrink, so that the others can stay whole. Nothing if
/// all fit.
std::optional<double> greatest_size(const std::vector<PageLayer>& layers) {
  std::vector<double> sizes(layers.size());
  std::ranges::transform(layers, sizes.begin(), &PageLayer::bytes);
  std::ranges::sort(sizes);
  double room = most_layer_bytes;
  for (std::size_t i = 0; i < sizes.size(); room -= sizes[i++]) {
    const double share = room / static_cast<double>(sizes.size() - i);
    if (sizes[i] > share) return share;
  }
  return std::nullopt;
}

void cut_to_fit(std::vector<PageLayer>& layers) {
  // Fewer rows pack less well, so a cut in proportion falls short.
  constexpr double margin = 0.96;
  const auto has_rows = [](const PageLayer& one) { return !one.layer.table.rows.empty(); };
  while (const auto size = greatest_size(layers)) {
    if (std::ranges::none_of(layers, has_rows))
      throw Error("the tables have too many columns to draw");
    for (PageLayer& layer : layers) {
      if (layer.bytes() > *size) layer.cut(margin * *size / layer.bytes());
    }
  }
}

}  // namespace

bool has_map(const std::string& job) {
  constexpr auto jobs =
      std::to_array<std::string_view>({"join", "near", "overlay", "tracks", "stays", "visits",
                                       "encounters", "trips", "cluster", "hexbin", "traffic run"});
  return std::ranges::count(jobs, job) > 0;
}

void require_map_assets() {
  if (has_map_assets()) return;
  throw Error("this geoshard was built without deck.gl, which draws its maps",
              "install npm and build again; the build fetches what maps need with it");
}

void check_tile_address(const std::string& address) {
  const auto holds = [&address](const char* part) {
    return address.find(part) != std::string::npos;
  };
  if ((!address.starts_with("https://") && !address.starts_with("http://")) || !holds("{z}") ||
      !holds("{x}") || !holds("{y}")) {
    throw UsageError("it is no address of map tiles", "write it as https://HOST/{z}/{x}/{y}.png");
  }
}

Drawing drawing_of_run(const Report& report, std::vector<ResultSample> samples) {
  Drawing drawing{report.json};
  for (ResultSample& sample : samples) drawing.layers.push_back({std::move(sample)});
  // Stores, and the files of a resumed stream, also hold what earlier runs have put there.
  const auto is_store = [](const Summary::File& output) {
    return output.path.find("://") != std::string::npos || sqlite::is_database_name(output.path);
  };
  if (report.has("checkpoint") || std::ranges::any_of(report.outputs, is_store)) {
    drawing.notes.emplace_back(
        "Only this run's results are drawn, without what other runs have stored.");
  }
  return drawing;
}

std::string make_map(std::vector<Drawing> drawings, const std::string& tiles) {
  std::vector<PageLayer> layers;
  for (Drawing& drawing : drawings) {
    for (Layer& layer : drawing.layers)
      layers.push_back({layer, fmt::format("layer{}", layers.size())});
  }
  cut_to_fit(layers);

  std::string elements;
  std::vector<std::string> tabs;
  auto next = layers.begin();
  for (const Drawing& drawing : drawings) {
    std::vector<std::string> own;
    for (; own.size() < drawing.layers.size(); ++next) {
      own.push_back(next->packed.json);
      elements += next->packed.elements;
    }
    std::vector<std::string> notes(drawing.notes.size());
    std::ranges::transform(drawing.notes, notes.begin(), json_string);
    tabs.push_back(fmt::format(R"({{"report":{},"notes":[{}],"layers":[{}]}})", drawing.report_json,
                               fmt::join(notes, ","), fmt::join(own, ",")));
  }
  const std::string data = fmt::format(
      R"({{"fingerprint":"{:x}","tiles":{},"places":{},"runs":[{}]}})", hash_bytes(elements) >> 32,
      json_string(tiles), place_names_json(drawings), fmt::join(tabs, ","));
  return map_page(elements + packed_element("data", data), !tiles.empty());
}

}  // namespace geoshard::web
