#include <gtest/gtest.h>
#include <unistd.h>

#include <algorithm>
#include <random>

#include "core/hash.hpp"
#include "core/sort_key.hpp"
#include "engine/job.hpp"
#include "engine/shuffle.hpp"
#include "engine/sorter.hpp"
#include "geoshard/error.hpp"
#include "io/write/ordered_output.hpp"

namespace geoshard {
namespace {

constexpr std::uint64_t little_memory = 1 << 20;

Summary run_with(std::uint64_t memory_bytes, FunctionRef<void(Job&)> body) {
  return run_job(MPI_COMM_WORLD, {.memory_bytes = memory_bytes}, body);
}

std::string error_of(FunctionRef<void(Job&)> body) {
  try {
    run_with(little_memory, body);
  } catch (const Error& error) {
    return error.what() + (" / " + error.hint());
  }
  return "none";
}

/// Every rank sends the numbers below `count` to every other, and checks their order on arrival.
void shuffle_numbers(Job& job, std::uint64_t count) {
  const Comm& comm = job.comm();
  const std::uint64_t ranks = comm.size();
  Buckets outgoing(job.pool(), ranks);
  for (std::uint64_t i = 0; i < count; ++i) {
    for (int rank = 0; rank < comm.size(); ++rank) {
      if (rank != comm.rank() || ranks == 1) outgoing.push(rank, (i * ranks) + comm.rank());
    }
  }
  std::vector<std::uint64_t> arrived(ranks);
  std::uint64_t misplaced = 0;
  shuffle(comm, outgoing, [&](Bytes chunk) {
    for (const std::uint64_t number : records_in<std::uint64_t>(chunk)) {
      misplaced += number / ranks == arrived[number % ranks]++ ? 0 : 1;
    }
  });
  EXPECT_EQ(misplaced, 0U);
  for (int rank = 0; rank < comm.size(); ++rank)
    EXPECT_EQ(arrived[rank], rank != comm.rank() || ranks == 1 ? count : 0);
}

TEST(Shuffle, DeliversEverythingInOrderThroughScratch) {
  const Summary summary = run_with(little_memory, [](Job& job) { shuffle_numbers(job, 100'000); });
  EXPECT_GT(summary.phases[0].spilled_bytes, 0U);
}

TEST(Shuffle, TakesNoMoreCollectivesForMoreDataAndTalksToNoOtherRank) {
  const auto traffic_for = [](std::uint64_t count) {
    const Summary summary = run_with(little_memory, [count](Job& job) {
      const Comm& comm = job.comm();
      Buckets outgoing(job.pool(), comm.size());
      for (std::uint64_t i = 0; i < count; ++i) outgoing.push((comm.rank() + 1) % comm.size(), i);
      std::uint64_t next = 0;
      shuffle(comm, outgoing,
              [&](Bytes chunk) { next += records_in<std::uint64_t>(chunk).size(); });
      EXPECT_EQ(next, count);
    });
    return summary.phases[0].by_rank;
  };
  const auto little = traffic_for(1);
  const auto much = traffic_for(1'000'000);
  EXPECT_EQ(much[0].collectives, little[0].collectives);
  EXPECT_EQ(much[0].partners, much.size() > 1 ? 1U : 0U);
}

TEST(Shuffle, EndsOnAllRanksWhenOneFailsMidway) {
  for (const int failing_chunk : {0, 3}) {
    const std::string error = error_of([failing_chunk](Job& job) {
      const Comm& comm = job.comm();
      Buckets outgoing(job.pool(), comm.size());
      for (std::uint64_t i = 0; i < 1'000'000; ++i) outgoing.push(i % comm.size(), i);
      int chunks = 0;
      shuffle(comm, outgoing, [&](Bytes /*chunk*/) {
        if (comm.rank() == comm.size() / 2 && chunks++ == failing_chunk)
          throw Error("full", "wait");
      });
    });
    EXPECT_EQ(error, "full / wait");
  }
}

TEST(Buckets, CanBeVisitedWhileTheySpill) {
  run_with(little_memory, [](Job& job) {
    Buckets buckets(job.pool(), 2);
    std::vector<std::uint64_t> numbers(50'000);
    for (std::size_t i = 0; i < numbers.size(); ++i) buckets.push(0, numbers[i] = mix(i));
    buckets.visit(0, [&](Bytes chunk) { buckets.push_bytes(1, chunk); });
    EXPECT_GT(job.pool().spilled_bytes(), 0U);
    for (const std::size_t bucket : {0, 1}) {
      std::vector<std::uint64_t> stored;
      buckets.drain(bucket, [&stored](Bytes chunk) {
        std::ranges::copy(records_in<std::uint64_t>(chunk), std::back_inserter(stored));
      });
      EXPECT_EQ(stored, numbers);
      EXPECT_EQ(buckets.bytes_in(bucket), 0U);
    }
  });
}

/// Keys with long shared prefixes, repeats and zero bytes, and a few values larger than any buffer.
std::vector<std::pair<std::string, std::string>> awkward_records(std::size_t count) {
  std::mt19937_64 random(count);
  std::vector<std::pair<std::string, std::string>> records(count);
  for (auto& [key, value] : records) {
    key.assign(random() % 2 == 0 ? 15 : 0, 'k');
    for (std::size_t length = random() % 7; length > 0; --length) key += "\0a\xff"[random() % 3];
    value = std::to_string(random()) + std::string(random() % 20'000 == 0 ? 700'000 : 40, 'v');
  }
  return records;
}

TEST(Sorter, GathersWhatStdSortGivesInAnyMemory) {
  for (const std::size_t count : {0, 3, 60'000}) {
    for (const std::uint64_t memory_bytes : {little_memory, 256 * little_memory}) {
      run_with(memory_bytes, [count](Job& job) {
        auto records = awkward_records(count);
        Sorter sorter(job.pool());
        for (std::size_t i = job.comm().rank(); i < count; i += job.comm().size())
          sorter.add(records[i].first, records[i].second);
        std::ranges::sort(records);
        std::size_t matched = 0;
        gather_sorted(job, sorter, [&](Bytes value) {
          matched += matched < count && value == records[matched].second ? 1 : count + 1;
        });
        EXPECT_EQ(matched, job.comm().is_root() ? count : 0);
      });
    }
  }
}

TEST(Sorter, MovesRisingKeysOnlyIfTheRanksOverlap) {
  constexpr std::uint64_t per_rank = 40'000;
  for (const std::uint64_t step : {per_rank, per_rank - 1, per_rank / 2}) {
    for (const std::uint64_t memory_bytes : {little_memory, 256 * little_memory}) {
      run_with(memory_bytes, [step](Job& job) {
        const Comm& comm = job.comm();
        Sorter sorter(job.pool());
        SortKey key;
        std::vector<std::uint64_t> expected;
        for (int rank = 0; rank < comm.size(); ++rank) {
          for (std::uint64_t i = 0; i < per_rank && rank != 2; ++i) {
            const std::uint64_t number = expected.emplace_back((rank * step) + i);
            key.clear().natural(number);
            if (rank == comm.rank()) sorter.add(key, key);
          }
        }
        const std::uint64_t size_before = sorter.size();
        sorter.put_in_rank_order(comm);
        const std::uint64_t start = comm.sum_before(sorter.size());
        EXPECT_EQ(comm.any(sorter.size() != size_before), step != per_rank && comm.size() > 1);

        std::ranges::sort(expected);
        std::uint64_t next = start;
        std::uint64_t wrong = 0;
        sorter.drain([&](Bytes /*key*/, Bytes value) {
          wrong += value == Bytes(key.clear().natural(expected.at(next++))) ? 0 : 1;
        });
        EXPECT_EQ(wrong, 0U);
        EXPECT_EQ(comm.sum(next - start), expected.size());
      });
    }
  }
}

TEST(Sorter, SharesKeysOutEvenly) {
  run_with(64 * little_memory, [](Job& job) {
    constexpr std::uint64_t count = 70'000;
    Sorter sorter(job.pool());
    for (std::uint64_t i = 0; i < count && job.comm().is_root(); ++i)
      sorter.add(std::to_string(i), {});
    sorter.distribute(job.comm());
    EXPECT_LT(sorter.size(), 1.5 * count / job.comm().size());
  });
}

TEST(Failure, OnOneRankIsThrownOnAll) {
  EXPECT_EQ(error_of([](Job& job) {
              if (job.comm().rank() == job.comm().size() - 1) throw Error("cause", "hint");
              shuffle_numbers(job, 1000);
            }),
            "cause / hint");
  EXPECT_EQ(error_of([](Job& job) { throw std::runtime_error(std::to_string(job.comm().rank())); }),
            "0 / ");
  EXPECT_THROW(run_with(1, [](Job&) {}), UsageError);
}

TEST(Failure, EndsTheLocalWorkOfOtherRanks) {
  EXPECT_EQ(error_of([](Job& job) {
              if (job.comm().rank() == job.comm().size() - 1) throw Error("full");
              for (;;) {
                job.progress(0, 1);
                usleep(10'000);
              }
            }),
            "full / ");
}

TEST(Failure, InTheMiddleOfAShuffleOrGatherIsThrownOnAll) {
  for (const auto collective : {shuffle, gather_in_rank_order}) {
    EXPECT_EQ(error_of([collective](Job& job) {
                Buckets outgoing(job.pool(), job.comm().size());
                constexpr std::uint64_t count = 100'000;
                for (std::uint64_t i = 0; i < count; ++i) outgoing.push(0, i);
                std::uint64_t bytes = 0;
                collective(job.comm(), outgoing, [&](Bytes chunk) {
                  bytes += chunk.size();
                  if (bytes > job.comm().size() * count * 5) throw Error("full");
                });
              }),
              "full / ");
  }
}

TEST(Failure, OfOneSenderLeavesNoLaterOneWaiting) {
  EXPECT_EQ(error_of([](Job& job) {
              const Comm& comm = job.comm();
              int left = comm.rank() == comm.size() - 1 ? 4 : 0;
              const auto next_chunk = [&]() -> Bytes {
                if (comm.rank() == std::min(1, comm.size() - 1)) throw Error("unreadable");
                return left-- > 0 ? "rows" : "";
              };
              comm.stream_to_root(next_chunk, [&](Bytes /*chunk*/) {
                usleep(500'000);  // Until the failed rank has raised its alarm.
                comm.check_for_failure();
              });
            }),
            "unreadable / ");
}

TEST(Summary, AddsUpTheRanks) {
  const Summary summary =
      run_with(little_memory, [](Job& job) { job.count("ranks_plus_one", job.comm().rank() + 1); });
  EXPECT_EQ(summary.count("ranks_plus_one"),
            static_cast<std::uint64_t>(summary.ranks * (summary.ranks + 1) / 2));
}

}  // namespace
}  // namespace geoshard
