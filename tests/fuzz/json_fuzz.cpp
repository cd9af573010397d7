// Any bytes, taken for a file of JSON, JSON lines or N-Triples, give whole rows or an Error.

#include <cstdint>
#include <cstdlib>
#include <memory>
#include <vector>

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

class RowChecker : public RowSink {
 public:
  void take(RowBatch& batch) override {
    for (const ColumnValues& column : batch.columns) {
      if (column.text.size() != batch.size()) std::abort();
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

void read_all(TableFile& file) {
  std::vector<ColumnRequest> requests(file.schema().columns.size());
  for (std::size_t i = 0; i < requests.size(); ++i) requests[i].column = i;
  RowChecker checker;
  ReadExtent extent;
  file.read({}, requests, checker, extent);
}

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
