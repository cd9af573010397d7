#include "io/read/group_columns.hpp"

#include <algorithm>
#include <cstdint>

#include "core/text.hpp"
#include "io/read/cell_order.hpp"

namespace geoshard {

GroupColumns::GroupColumns(const Input& input, std::span<const std::string> names) {
  for (const std::string& name : names) {
    const KeptColumn column = typed_column(input, name, "--by");
    if (std::ranges::count(kept_, column.name, &KeptColumn::name) == 0) kept_.push_back(column);
  }
}

void GroupColumns::add_to(std::vector<Column>& columns, std::span<const Column> later) const {
  for (const KeptColumn& column : kept_)
    columns.push_back(column.output_column(free_name(column.name, "by_", columns, later)));
}

// The cells follow their order, and the key ends in the length of that.
Bytes GroupColumns::key_of(std::span<const Bytes> cells) {
  if (kept_.empty()) return {};
  order_.clear();
  key_.clear();
  for (std::size_t i = 0; i < kept_.size(); ++i) {
    const Value value = comparable(kept_[i].value(cells[i]));
    append_in_order(order_, value, kept_[i].type->kind);
    const auto* const real = std::get_if<double>(&value);
    put_sized(key_, value.index() == 0 ? Bytes() : real != nullptr ? bytes_of(*real) : cells[i]);
  }
  key_.insert(0, order_);
  put(key_, static_cast<std::uint32_t>(Bytes(order_).size()));
  return key_;
}

void GroupColumns::append_values(std::vector<Value>& row, Bytes key) const {
  if (kept_.empty()) return;
  ByteReader cells(
      key.substr(load<std::uint32_t>(key.data() + key.size() - sizeof(std::uint32_t))));
  for (const KeptColumn& column : kept_) row.push_back(column.value(cells.sized()));
}

std::string free_name(std::string name, std::string_view prefix, std::span<const Column> others,
                      std::span<const Column> more) {
  const auto clashes = [&name](const Column& other) {
    return lower_case(other.name) == lower_case(name);
  };
  while (lower_case(name) == "geometry" || std::ranges::any_of(others, clashes) ||
         std::ranges::any_of(more, clashes))
    name.insert(0, prefix);
  return name;
}

}  // namespace geoshard
