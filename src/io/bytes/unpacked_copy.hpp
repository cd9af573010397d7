#pragma once

#include <memory>
#include <string>

#include "core/system/interrupt.hpp"
#include "io/bytes/byte_stream.hpp"

namespace geoshard {

/// A file in the scratch folder, for a library that opens one by name. It lives as this object
/// does.
class UnpackedCopy {
 public:
  /// Throws if the copy would be out of all proportion to the source's bytes on disk.
  UnpackedCopy(const ByteSource& source, const std::string& ending);
  UnpackedCopy(const UnpackedCopy&) = delete;
  UnpackedCopy& operator=(const UnpackedCopy&) = delete;
  ~UnpackedCopy();

  const std::string& path() const { return file_->path(); }

 private:
  UnpackedCopy() = default;

  int descriptor_ = -1;
  std::unique_ptr<RemovedOnInterrupt> file_;
};

}  // namespace geoshard
