#pragma once

#include <optional>
#include <string>

#include "stores/input.hpp"

// What two inputs have to do with each other.

namespace geoshard::stores {

/// The first that both have.
std::optional<std::string> shared_period(const Periods& some, const Periods& others);
bool share_a_period(const Periods& some, const Periods& others);

/// By its bytes, whatever its name.
bool share_a_file(const Input& one, const Input& other);

/// Whether they are the same data, and add the same sums.
bool is_equal(const Input& one, const Input& other);

/// Folders of partitioned data use the same few file names. So a name counts only with the same
/// folder, with some of the same rows, or if the stored file has gone.
bool is_namesake(const Input& fresh, const Input& stored, RowSample::Likeness likeness);

}  // namespace geoshard::stores
