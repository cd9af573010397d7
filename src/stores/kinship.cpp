#include "stores/kinship.hpp"

#include <algorithm>
#include <filesystem>

#include "core/function_ref.hpp"
#include "io/bytes/byte_stream.hpp"

namespace geoshard::stores {
namespace {

using Likeness = RowSample::Likeness;

bool any_pair(const Input& one, const Input& other,
              FunctionRef<bool(const Input::Source&, const Input::Source&)> holds) {
  return std::ranges::any_of(one.sources, [&](const Input::Source& own) {
    return std::ranges::any_of(other.sources,
                               [&](const Input::Source& theirs) { return holds(own, theirs); });
  });
}

/// A stored name lacks a packed file's last ending, and may lead into an archive.
bool is_still_there(const std::filesystem::path& name) {
  namespace fs = std::filesystem;
  std::error_code unreadable;
  for (fs::path place = name; place.has_relative_path(); place = place.parent_path()) {
    if (fs::is_regular_file(place, unreadable)) return true;
  }
  const auto packs_it = [&](const fs::path& file) {
    return file.stem() == name.filename() && is_compressed(file);
  };
  return fs::exists(name, unreadable) ||
         std::ranges::any_of(fs::directory_iterator(name.parent_path(), unreadable), packs_it);
}

}  // namespace

std::optional<std::string> shared_period(const Periods& some, const Periods& others) {
  const auto found =
      std::ranges::find_if(some, [&](const std::string& one) { return others.contains(one); });
  return found == some.end() ? std::nullopt : std::optional(*found);
}

bool share_a_period(const Periods& some, const Periods& others) {
  return shared_period(some, others).has_value();
}

bool share_a_file(const Input& one, const Input& other) {
  return any_pair(one, other, [](const Input::Source& own, const Input::Source& theirs) {
    return own.digest == theirs.digest;
  });
}

bool is_equal(const Input& one, const Input& other) {
  if (one.sums_digest != other.sums_digest || one.rows.digest() != other.rows.digest())
    return false;
  const auto all_equal = [&](auto field) {
    return std::ranges::is_permutation(one.sources, other.sources, {}, field, field);
  };
  return all_equal(&Input::Source::digest) || all_equal(&Input::Source::name) ||
         one.rows.likeness_to(other.rows) == Likeness::same;
}

bool is_namesake(const Input& fresh, const Input& stored, Likeness likeness) {
  const auto file_name = [](std::string_view path) { return path.substr(path.rfind('/') + 1); };
  return any_pair(fresh, stored, [&](const Input::Source& own, const Input::Source& theirs) {
    if (file_name(own.name) != file_name(theirs.name)) return false;
    return own.name == theirs.name || likeness != Likeness::none || !is_still_there(theirs.name);
  });
}

}  // namespace geoshard::stores
