#include "jobs/cluster/links/mail.hpp"

#include <array>

#include "engine/records.hpp"

namespace geoshard::cluster {
namespace {

/// A key and an order in big-endian words, so that their bytes compare as they do.
using Address = std::array<std::uint32_t, 3>;

struct Letter {
  Address address;
  Bytes message;
};

}  // namespace

void Mail::send(int rank, std::uint64_t key, Bytes message, std::uint32_t order) {
  const Address address{__builtin_bswap32(key >> 32), __builtin_bswap32(key),
                        __builtin_bswap32(order)};
  if (rank == comm_.rank()) {
    inbox_.add(bytes_of(address), message);
    return;
  }
  push_record(outgoing_, rank, Letter{address, message});
}

void Mail::deliver() {
  shuffle_records<Letter>(comm_, outgoing_, [this](const Letter& letter) {
    inbox_.add(bytes_of(letter.address), letter.message);
  });
}

void Mail::read(FunctionRef<void(std::uint64_t key, Bytes message)> visitor) {
  inbox_.drain([&](Bytes key, Bytes message) {
    visitor(__builtin_bswap64(load<std::uint64_t>(key.data())), message);
  });
}

void Mail::deliver_to(RecordQueue& queue) {
  deliver();
  read([&](std::uint64_t, Bytes message) { queue.push({message}); });
}

}  // namespace geoshard::cluster
