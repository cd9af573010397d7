// Any bytes, taken for a Parquet or an Arrow file, give whole rows or an Error.

#include <cstdint>

#include "fuzz/read_all.hpp"
#include "io/formats/input_format.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace geoshard;
  using Wish = ColumnRequest::Wish;
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  const std::string ending = bytes.starts_with("PAR1") ? ".parquet" : ".arrow";
  const SavedFile saved(bytes, ending);
  try {
    const FileToOpen file{.source = ByteSource(saved.path), .ending = ending};
    const auto table = open_table_file(file);
    read_all(*table);
    read_all(*table, {size / 2, size});
    if (table->schema().columns.size() >= 3) {
      const std::vector<ColumnRequest> usual = {{0}, {1, Wish::time}, {2, Wish::number}};
      read_checked(*table, usual);
    }
  } catch (const Error&) {
    return 0;
  }
  return 0;
}
