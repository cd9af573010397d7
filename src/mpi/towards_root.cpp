// The collectives that bring data to rank 0 in single messages. Before each one the receiver says
// whether it has room, and a side that fails goes through the motions before it throws. So nobody
// is left waiting, and the next roll call spreads the failure.

#include "mpi/comm.hpp"
#include "mpi/waiting.hpp"

namespace geoshard {
namespace {

class Link {
 public:
  Link(const Comm& comm, MPI_Comm ranks, Comm::Usage& usage, Tag tag)
      : comm_(comm), ranks_(ranks), usage_(usage), tag_(tag) {}

  /// False if it is empty or not wanted.
  bool send(int to, Bytes bytes) {
    int size = 0;
    attempts.run([&] { size = message_size(bytes.size()); });
    MPI_Send(&size, 1, MPI_INT, to, tag_, ranks_);
    if (size == 0 || await_number(to) == 0) return false;
    MPI_Send(bytes.data(), size, MPI_BYTE, to, tag_, ranks_);
    ++usage_.messages;
    usage_.sent_bytes += size;
    return true;
  }

  /// Likewise.
  bool receive(int from, std::string& bytes) {
    const int size = await_number(from);
    const int wanted = attempts.run([&] { bytes.resize(size); }) ? 1 : 0;
    if (size == 0) return false;
    MPI_Send(&wanted, 1, MPI_INT, from, tag_, ranks_);
    if (wanted == 0) return false;
    MPI_Recv(bytes.data(), size, MPI_BYTE, from, tag_, ranks_, MPI_STATUS_IGNORE);
    usage_.received_bytes += size;
    return true;
  }

  void attempt_work(FunctionRef<void()> work) {
    const Timer timer(usage_, Timer::Kind::outside);
    attempts.run(work);
  }

  Attempts attempts;

 private:
  int await_number(int from) const {
    int number = 0;
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Irecv(&number, 1, MPI_INT, from, tag_, ranks_, &request);
    Patience(comm_).wait_for(request);
    return number;
  }

  const Comm& comm_;
  MPI_Comm ranks_;
  Comm::Usage& usage_;
  Tag tag_;
};

}  // namespace

std::string Comm::reduce_bytes(std::string own,
                               FunctionRef<std::string(Bytes, Bytes)> combine) const {
  const Call call(*this);
  Link link(*this, ranks_, usage_, tree_tag);
  std::string higher;
  for (int step = 1; step < size_; step *= 2) {
    if ((rank_ & step) != 0) {
      link.send(rank_ - step, own);
      break;
    }
    if (rank_ + step < size_ && link.receive(rank_ + step, higher)) {
      link.attempt_work([&] { own = own.empty() ? higher : combine(own, higher); });
    }
  }
  link.attempts.rethrow();
  return is_root() ? own : std::string();
}

void Comm::stream_to_root(FunctionRef<Bytes()> next_chunk, FunctionRef<void(Bytes)> receive) const {
  {
    const Call call(*this);
    Link link(*this, ranks_, usage_, stream_tag);
    is_exchanging_ = true;  // A roll call now would leave a later sender waiting for ever.
    if (is_root()) {
      link.attempt_work([&] {
        for (Bytes chunk = next_chunk(); !chunk.empty(); chunk = next_chunk()) receive(chunk);
      });
      std::string chunk;
      for (int sender = 1; sender < size_; ++sender) {
        while (link.receive(sender, chunk)) link.attempt_work([&] { receive(chunk); });
      }
    } else {
      for (bool goes_on = true; goes_on;) {
        Bytes chunk;
        link.attempt_work([&] { chunk = next_chunk(); });
        goes_on = link.send(0, chunk);
      }
    }
    is_exchanging_ = false;
    link.attempts.rethrow();
  }
  barrier();
}

}  // namespace geoshard
