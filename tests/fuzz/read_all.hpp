#pragma once

#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include "io/formats/table_file.hpp"

namespace geoshard {

class RowChecker : public RowSink {
 public:
  void take(RowBatch& batch) override {
    for (const ColumnValues& column : batch.columns) {
      if (column.text.size() + column.numbers.size() + column.times_us.size() != batch.size())
        std::abort();
      for (const std::string_view field : column.text) copy_ = field;
    }
  }

  void malformed(std::uint64_t /*line*/, std::string_view whole, const std::string& cause,
                 const std::string& /*hint*/) override {
    if (cause.empty()) std::abort();
    copy_ = whole;
  }

  void reached(std::uint64_t /*byte*/) override {}

 private:
  std::string copy_;  // Shows the sanitizer each byte.
};

inline void read_checked(TableFile& file, std::span<const ColumnRequest> requests,
                         const ByteRange& range = {}) {
  RowChecker checker;
  ReadExtent extent;
  if (!requests.empty()) file.read(range, requests, checker, extent);
}

inline void read_all(TableFile& file, const ByteRange& range = {}) {
  std::vector<ColumnRequest> requests(file.schema().columns.size());
  for (std::size_t i = 0; i < requests.size(); ++i) requests[i].column = i;
  read_checked(file, requests, range);
}

/// For readers that open a file themselves.
class SavedFile {
 public:
  SavedFile(std::string_view bytes, const std::string& ending)
      : path(std::filesystem::temp_directory_path() /
             ("geoshard-fuzz-" + std::to_string(getpid()) + ending)) {
    std::ofstream(path, std::ios::binary) << bytes;
  }

  SavedFile(const SavedFile&) = delete;
  SavedFile& operator=(const SavedFile&) = delete;
  ~SavedFile() { unlink(path.c_str()); }

  const std::string path;
};

}  // namespace geoshard
