#include "cli/bundled_data.hpp"

#include <cstdlib>
#include <string>

#include "core/system/host.hpp"

namespace geoshard {

void use_bundled_data([[maybe_unused]] const std::filesystem::path& folder) {
#ifdef GEOSHARD_IN_WHEEL
  const std::filesystem::path prefix = folder.parent_path();
  // The user's own folder may hold grids, but its database may be that of another PROJ.
  std::string proj_data = prefix / "share/geoshard/proj";
  if (const std::string users = environment("PROJ_DATA"); !users.empty()) proj_data += ":" + users;
  setenv("PROJ_DATA", proj_data.c_str(), 1);
  setenv("GDAL_DATA", (prefix / "share/geoshard/gdal").c_str(), 1);
  setenv("GDAL_DRIVER_PATH", "disable", 1);
  setenv("MARIADB_PLUGIN_DIR", (prefix / "lib/geoshard").c_str(), 0);
#endif
}

}  // namespace geoshard
