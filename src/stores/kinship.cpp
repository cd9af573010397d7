#include "stores/kinship.hpp"

#include <algorithm>
#include <filesystem>

#include "core/function_ref.hpp"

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
    std::error_code unreadable;
    return own.name == theirs.name || likeness != Likeness::none ||
           !std::filesystem::exists(theirs.name, unreadable);
  });
}

}  // namespace geoshard::stores
