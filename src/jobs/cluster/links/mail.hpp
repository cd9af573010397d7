#pragma once

#include <cstdint>

#include "core/bytes.hpp"
#include "core/function_ref.hpp"
#include "engine/buckets.hpp"
#include "engine/job.hpp"
#include "engine/sorter.hpp"
#include "jobs/cluster/record_queue.hpp"

namespace geoshard::cluster {

/// Any amount of messages to chosen ranks, which read them in the order of their keys.
class Mail {
 public:
  explicit Mail(Job& job)
      : comm_(job.comm()), outgoing_(job.pool(), comm_.size()), inbox_(job.pool()) {}

  /// Messages with equal keys come by rising `order`.
  void send(int rank, std::uint64_t key, Bytes message, std::uint32_t order = 0);

  /// Collective.
  void deliver();

  /// Visits and removes the delivered messages, which are not aligned.
  void read(FunctionRef<void(std::uint64_t key, Bytes message)> visitor);

  /// Collective. Delivers the messages into a queue.
  void deliver_to(RecordQueue& queue);

 private:
  const Comm& comm_;
  Buckets outgoing_;
  Sorter inbox_;
};

/// The key that orders messages by one trajectory, and then by another number.
constexpr std::uint64_t pair_key(std::uint32_t trajectory, std::uint32_t then) {
  return std::uint64_t{trajectory} << 32 | then;
}

}  // namespace geoshard::cluster
