#pragma once

#include "cli/command.hpp"
#include "geoshard/error.hpp"
#include "io/bytes/byte_stream.hpp"

namespace geoshard {

inline void require_distinct_csv_outputs(const Command& generator) {
  require_distinct_outputs(generator.options());
  for (const Option& option : generator.options().all()) {
    if (option.kind != Option::Kind::output_path) continue;
    for (const std::string& path : option.given) {
      const std::string extension = extension_of(path);
      if (extension.empty() || extension == ".csv") continue;
      throw UsageError(generator.name() + " writes plain CSV, which " + path + " would not be",
                       "end the name in .csv, .csv.gz or .csv.zst");
    }
  }
}

}  // namespace geoshard
