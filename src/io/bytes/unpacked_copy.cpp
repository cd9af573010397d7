#include "io/bytes/unpacked_copy.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cstdlib>

#include "core/numbers/quantity.hpp"
#include "core/system/host.hpp"
#include "core/text.hpp"
#include "geoshard/error.hpp"

namespace geoshard {
namespace {

constexpr std::uint64_t free_bytes = 64 << 20;
constexpr std::uint64_t most_growth = 100;

Error no_room(const ByteSource& source) {
  const std::string reason = system_message();
  return Error(fmt::format("cannot unpack {} into the scratch folder {} on {}: {}", source.name(),
                           source.scratch_folder(), host_name(), reason),
               "give --scratch a folder with more room, or unpack it first");
}

}  // namespace

// Since it delegates, the destructor also runs if this one throws.
UnpackedCopy::UnpackedCopy(const ByteSource& source, const std::string& ending) : UnpackedCopy() {
  {
    std::string path = source.scratch_folder() + "/geoshard-XXXXXX" + ending;
    const HeldInterrupts until_it_is_known;
    descriptor_ = mkostemps(path.data(), static_cast<int>(ending.size()), O_CLOEXEC);
    if (descriptor_ < 0) throw no_room(source);
    file_ = std::make_unique<RemovedOnInterrupt>(path);
  }
  const auto stream = source.open();
  std::string block(1 << 20, '\0');
  for (std::uint64_t total = 0;
       const std::size_t size = stream->read(block.data(), block.size());) {
    total += size;
    if (total > free_bytes && total / most_growth > stream->position()) {
      throw Error(fmt::format("{}: it unpacks to over {}, and to over the limit of {} times its "
                              "size for a format that is not streamed",
                              source.name(), format_size(free_bytes), most_growth),
                  "if it is what you expect, unpack it first");
    }
    for (std::size_t done = 0; done < size;) {
      const ssize_t written = write(descriptor_, block.data() + done, size - done);
      if (written < 0) throw no_room(source);
      done += written;
    }
  }
}

UnpackedCopy::~UnpackedCopy() {
  if (!file_) return;
  close(descriptor_);
  unlink(path().c_str());
}

}  // namespace geoshard
