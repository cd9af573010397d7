#pragma once

#include <string>

/// The workbench's root is the working folder. These keep every path within it, after links.
namespace geoshard::web {

bool is_within_root(const std::string& path);

/// Throws Forbidden unless it is.
void require_within_root(const std::string& path);

/// The same for everything that a job would read when given this file, folder or glob.
void require_input_within_root(const std::string& path);

}  // namespace geoshard::web
