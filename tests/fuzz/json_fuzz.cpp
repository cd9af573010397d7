// Any bytes, taken for a file of JSON, JSON lines or N-Triples, give whole rows or an Error.

#include <cstdint>
#include <memory>

#include "fuzz/read_all.hpp"
#include "geoshard/error.hpp"
#include "io/formats/json/json_input.hpp"
#include "io/formats/triples/triples_input.hpp"

namespace {

using namespace geoshard;

class TextStream : public ByteStream {
 public:
  explicit TextStream(std::string_view text) : text_(text) {}

  std::size_t read(char* into, std::size_t size) override {
    size = text_.copy(into, size, position_);
    position_ += size;
    return size;
  }

  std::uint64_t position() const override { return position_; }

 private:
  std::string_view text_;
  std::size_t position_ = 0;
};

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  for (const auto open : {open_json, open_json_lines, open_triples}) {
    try {
      const ByteSource source("fuzz", [text] { return std::make_unique<TextStream>(text); }, "");
      const FileToOpen file{source};
      const std::unique_ptr<TableFile> table = open(file);
      read_all(*table);
      if (const auto search = table->row_search()) search(text.substr(size / 2), true);
    } catch (const Error&) {
      continue;
    }
  }
  return 0;
}
