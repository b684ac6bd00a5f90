/// @file
/// Finds races and reads of unwritten bytes in one block's shared memory.
///
/// Each byte remembers its last write and two later accesses, with the thread and the time of each. The
/// block's clock moves on at every barrier, so an access is ordered before the present if a barrier that
/// joins the two threads has a later time.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "address_space.hpp"
#include "card.hpp"
#include "source_lines.hpp"

namespace emulator {

struct Thread;

/// What a thread does to memory.
enum class Use : std::uint8_t { kRead, kAtomicRead, kAtomicUpdate, kAtomicWrite, kWrite, kAsyncWrite };

inline bool is_read(Use use) { return use <= Use::kAtomicUpdate; }
inline bool is_write(Use use) { return use >= Use::kAtomicUpdate; }
inline bool is_atomic(Use use) { return use >= Use::kAtomicRead && use <= Use::kAtomicWrite; }

/// Some bytes of shared memory.
struct SharedBytes {
  const Region* variable;
  Address address;
  std::size_t count;
  std::size_t offset;  ///< Within all the shared memory of the block.
};

class RaceCheck {
 public:
  /// Starts a new block, in which nothing has been written.
  void reset();

  /// Checks and records an access. A finding is left in the thread's block. A struct that is read whole may
  /// have padding, so it needs only one written byte.
  void access(const Thread& thread, const SharedBytes& bytes, Use use, Site site, bool whole_struct);

  /// A short cut for the commonest access: a read of whole words that no one has changed since the last block
  /// barrier. Returns false if access() must be called after all.
  bool try_plain_read(std::uint16_t thread, std::size_t offset, std::size_t bytes, Site site) {
    if ((offset | bytes) % kWord != 0 || offset + bytes > tracked_bytes_) return false;
    for (std::size_t word = offset / kWord; word < (offset + bytes) / kWord; ++word) {
      Cell& cell = words_[word];
      const auto& [first, second] = cell.others;
      if (cell.write.time < start_time_ || cell.write.time >= barrier_time_ ||
          cell.write.use != Use::kWrite || cell.write.split || first.use != Use::kRead ||
          second.use != Use::kRead) {
        return false;
      }
      remember(cell, site, thread, Use::kRead);
    }
    return true;
  }

  /// Turns an asynchronous copy that the thread has waited for into a write made now.
  void finish_copy(std::size_t offset, std::size_t bytes);

  /// Two threads may write the same value, but a hook runs before its store. This looks at the value
  /// afterwards.
  void settle() {
    if (overwrite_.writer != nullptr) settle_overwrite();
  }

  void block_barrier() { barrier_time_ = ++now_; }
  void warp_barrier(unsigned warp, std::uint32_t lanes, bool whole_warp);

  /// A release or acquire through an atomic in shared memory. These are tracked by warp, not by flag.
  void release(unsigned warp) { warps_[warp].released = ++now_; }
  void acquire(unsigned warp) { warps_[warp].acquired = ++now_; }

 private:
  using Time = std::uint32_t;
  static constexpr std::size_t kWord = 4;

  struct Record {
    Site site;
    Time time;
    std::uint16_t thread;
    Use use;
    bool split;  ///< In the write of a word's cell: its bytes have cells of their own.
  };

  struct Cell {
    Record write;
    std::array<Record, 2> others;  ///< Reads and atomics.
  };

  struct WarpClocks {
    Time barrier = 0;
    Time released = 0;
    Time acquired = 0;
    /// [a][b]: what lane b did before this time is ordered before lane a's present.
    std::array<std::array<Time, card::kWarpSize>, card::kWarpSize> seen{};
  };

  struct Overwrite {
    const Thread* writer = nullptr;
    SharedBytes bytes{};
    Record earlier{};
    Record later{};
    std::vector<char> old_value;
  };

  bool is_before(const Record& earlier, unsigned thread) const {
    if (earlier.time < barrier_time_ || earlier.thread == thread) return true;
    if (now_ == barrier_time_) return false;
    const WarpClocks& mine = warps_[thread / card::kWarpSize];
    const WarpClocks& theirs = warps_[earlier.thread / card::kWarpSize];
    if (earlier.time < theirs.released && earlier.time < mine.acquired) return true;
    return &mine == &theirs &&
           (earlier.time < mine.barrier ||
            earlier.time < mine.seen[thread % card::kWarpSize][earlier.thread % card::kWarpSize]);
  }

  /// Two records must stand for all readers and atomics. Threads of different warps are the least likely to
  /// be ordered later, and an atomic write stays until a barrier, as more conflicts with it.
  void remember(Cell& cell, Site site, std::uint16_t thread, Use use) {
    auto& [first, second] = cell.others;
    const auto warp = [](unsigned rank) { return rank / card::kWarpSize; };
    if (first.time < barrier_time_ || (!is_write(first.use) && is_before(first, thread))) {
      first = {site, now_, thread, use, false};
    } else if (second.time < barrier_time_ || warp(thread) != warp(first.thread) ||
               warp(second.thread) == warp(first.thread)) {
      second = {site, now_, thread, use, false};
    }
  }

  bool visit(Cell& cell, const Record& access, const Thread& thread, const SharedBytes& bytes);
  Cell* split(std::size_t word);
  __attribute__((cold)) void found_race(const Thread& thread, const SharedBytes& bytes, const Record& earlier,
                                        const Record& later);
  void settle_overwrite();

  Time now_ = 0;
  Time start_time_ = 0;  // Older records belong to earlier blocks, so a new block need not clear any.
  Time barrier_time_ = 0;
  std::size_t tracked_bytes_ = 0;
  std::vector<Cell> words_;
  std::vector<Cell> bytes_;
  std::array<WarpClocks, card::kMaxWarps> warps_;
  Overwrite overwrite_;
};

}  // namespace emulator
