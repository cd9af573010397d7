#include "io/read/positions/fix_keys.hpp"

#include "core/plain_id.hpp"
#include "io/read/columns/position_columns.hpp"
#include "io/read/positions/false_ids.hpp"

namespace geoshard {

std::optional<FixKeys> FixKeys::of(const TableSchema& schema, const InputOptions& options) {
  if (schema.columns.empty()) return std::nullopt;
  const PositionColumns columns = find_position_columns(schema, options);
  const bool is_one_object = !options.id.empty() && options.id[0] == id_of_file;
  if (columns.time.empty() || (columns.id.empty() && !is_one_object)) return std::nullopt;
  FixKeys keys;
  for (const std::size_t column : columns.time) keys.requests_.push_back({column});
  for (const std::size_t column : columns.id) keys.requests_.push_back({column});
  keys.time_fields_ = columns.time.size();
  keys.joiner_ = TimeJoiner(schema, columns.time);
  keys.parser_ = time_parser_for(schema, columns.time, options);
  if (is_one_object) keys.id_ = schema.path;
  return keys;
}

std::optional<FixKeys::Key> FixKeys::key_of(FunctionRef<std::string_view(std::size_t)> field) {
  const std::optional<std::string_view> time = joiner_.join(field);
  const std::optional<std::int64_t> time_us = time ? parser_.parse(*time) : std::nullopt;
  if (!time_us) return std::nullopt;
  const std::size_t parts = requests_.size() - time_fields_;
  if (parts > 0) id_.clear();
  for (std::size_t part = 0; part < parts; ++part) {
    append_id_part(id_, part, plain_id(field(time_fields_ + part)));
  }
  if (id_.size() < parts || is_null_id(id_) || is_rounded_id(id_)) return std::nullopt;
  return Key{id_, *time_us};
}

}  // namespace geoshard
