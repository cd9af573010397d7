// Any text, taken for the XML of a workbook or of KML, gives whole rows or an Error. Any bytes,
// taken for zstd's frames or BGZF's blocks, give a place within the file.

#include <archive.h>
#include <archive_entry.h>
#include <fmt/format.h>

#include <array>
#include <cstdint>
#include <memory>

#include "core/text.hpp"
#include "fuzz/read_all.hpp"
#include "io/bytes/frames.hpp"
#include "io/formats/input_format.hpp"

namespace {

using namespace geoshard;

using Parts = std::vector<std::pair<std::string, std::string>>;

std::string zipped(const Parts& parts) {
  std::string bytes(64 << 10, '\0');
  std::size_t used = 0;
  const std::unique_ptr<archive, int (*)(archive*)> zip(archive_write_new(), archive_write_free);
  archive_write_set_format_zip(zip.get());
  archive_write_zip_set_compression_store(zip.get());
  archive_write_open_memory(zip.get(), bytes.data(), bytes.size(), &used);
  for (const auto& [name, content] : parts) {
    const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(archive_entry_new(),
                                                                         archive_entry_free);
    archive_entry_set_pathname(entry.get(), name.c_str());
    archive_entry_set_filetype(entry.get(), AE_IFREG);
    archive_write_header(zip.get(), entry.get());
    archive_write_data(zip.get(), content.data(), content.size());
  }
  archive_write_close(zip.get());
  return bytes.substr(0, used);
}

/// The text has the workbook, its sheet, its strings and its styles, with bars between them.
std::string xlsx_of(std::string_view text) {
  constexpr std::array names = {"workbook", "worksheet", "sharedStrings", "styles"};
  auto contents = split(text, '|');
  contents.resize(names.size());
  Parts parts = {{"_rels/.rels", "<r/>"}};
  std::string links;
  for (std::size_t i = 0; i < names.size(); ++i) {
    parts.emplace_back(fmt::format("xl/{}.xml", names[i]), fmt::format("<r>{}</r>", contents[i]));
    links += fmt::format(R"(<Relationship Id="{0}" Type="{1}" Target="{1}.xml"/>)", i, names[i]);
  }
  parts.emplace_back("xl/_rels/workbook.xml.rels", "<r>" + links + "</r>");
  return zipped(parts);
}

void read_table(std::string_view bytes, const std::string& ending) {
  const SavedFile saved(bytes, ending);
  const FileToOpen file{.source = ByteSource(saved.path), .ending = ending};
  read_all(*open_table_file(file));
}

void find_frames(std::string_view bytes) {
  const SavedFile saved(bytes, ".csv");
  const Frames frames{ByteSource(saved.path)};
  frames.are_many();
  const std::uint64_t start = frames.first_start(bytes.size() / 3, bytes.size());
  if (start < bytes.size() / 3 || start > bytes.size()) std::abort();
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size == 0) return 0;
  const std::string text(reinterpret_cast<const char*>(data) + 1, size - 1);
  try {
    if (data[0] == 'X') read_table(xlsx_of(text), ".xlsx");
    if (data[0] == 'O') read_table(zipped({{"content.xml", text}}), ".ods");
    if (data[0] == 'K') read_table(text, ".kml");
    if (data[0] == 'F') find_frames(text);
  } catch (const Error&) {
    return 0;
  }
  return 0;
}
