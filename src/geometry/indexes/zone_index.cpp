#include "geometry/indexes/zone_index.hpp"

#include <deque>
#include <vector>

#include "geometry/indexes/box_tree.hpp"
#include "geometry/members.hpp"
#include "geometry/shape.hpp"

namespace geoshard {

struct ZoneIndex::State {
  struct Piece {
    std::size_t zone;
    Shape shape;
  };

  void add(std::size_t zone, GeometryView geometry) {
    if (!geometry.empty()) pieces.push_back({zone, Shape(geometry)});
  }

  /// The members of a collection may overlap, so each is a piece of its own.
  void add_members(std::size_t zone, GeometryView collection) {
    for_each_member(collection, [&](const Member& member) {
      GeometryBuilder& builder = members.emplace_back();
      add_parts(builder, collection, member.begin, member.end);
      add(zone, builder.finish(member.type));
    });
  }

  std::deque<GeometryBuilder> members;
  std::vector<Piece> pieces;
  std::vector<std::uint32_t> piece_of_leaf;
  BoxTree tree;
};

ZoneIndex::ZoneIndex(std::span<const GeometryView> zones) : state_(std::make_unique<State>()) {
  for (std::size_t zone = 0; zone < zones.size(); ++zone) {
    if (zones[zone].type() == GeometryType::collection) {
      state_->add_members(zone, zones[zone]);
    } else {
      state_->add(zone, zones[zone]);
    }
  }
  std::vector<Point> centres;
  for (const State::Piece& piece : state_->pieces) {
    const Box& box = piece.shape.box();
    centres.push_back({box.min_x / 2 + box.max_x / 2, box.min_y / 2 + box.max_y / 2});
  }
  state_->piece_of_leaf = spatial_order(centres);
  for (const std::uint32_t piece : state_->piece_of_leaf) {
    state_->tree.add_leaf(state_->pieces[piece].shape.box());
  }
  state_->tree.finish();
}

ZoneIndex::ZoneIndex(ZoneIndex&&) noexcept = default;
ZoneIndex& ZoneIndex::operator=(ZoneIndex&&) noexcept = default;
ZoneIndex::~ZoneIndex() = default;

std::optional<std::size_t> ZoneIndex::first_covering(Point point) const {
  std::optional<std::size_t> first;
  state_->tree.search(box_of(point), [&](std::uint32_t leaf) {
    State::Piece& piece = state_->pieces[state_->piece_of_leaf[leaf]];
    if ((!first || piece.zone < *first) && piece.shape.locate(point) != Location::exterior) {
      first = piece.zone;
    }
    return false;
  });
  return first;
}

void ZoneIndex::search(const Box& window, FunctionRef<void(std::size_t, Shape&)> visit) const {
  state_->tree.search(window, [&](std::uint32_t leaf) {
    State::Piece& piece = state_->pieces[state_->piece_of_leaf[leaf]];
    visit(piece.zone, piece.shape);
    return false;
  });
}

}  // namespace geoshard
