#pragma once

#include <cstdio>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/bytes.hpp"

namespace geoshard::traffic {

/// A stream's saved state: one file in a folder that one run at a time may use.
class Checkpoint {
 public:
  static constexpr int format_version = 2;

  struct Setting {
    std::string name;
    std::string value;
    int since_version = 1;
  };

  struct Saved {
    int version = format_version;
    std::string state;
  };

  /// The saved state depends on the `settings`. Makes the folder if it is absent.
  Checkpoint(std::string folder, std::vector<Setting> settings);

  /// Nothing for a first run. Refuses a damaged file, a newer version and other settings.
  std::optional<Saved> load() const;

  /// After a crash the folder holds either this state or the one before it.
  void save(Bytes state);

 private:
  void check_settings(ByteReader& saved, int version) const;

  std::string folder_;
  std::string path_;
  std::vector<Setting> settings_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> lock_{nullptr, std::fclose};
  std::string latest_state_;
};

}  // namespace geoshard::traffic
