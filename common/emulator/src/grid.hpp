/// @file
/// The state of a launch: its grid, the blocks that are resident, their warps and their threads.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <emulator/detail/runtime_calls.hpp>
#include <optional>
#include <vector>

#include "address_space.hpp"
#include "card.hpp"
#include "counting.hpp"
#include "faults.hpp"
#include "fiber.hpp"
#include "races.hpp"
#include "random.hpp"

/// The site of the call to the function that this stands in.
#define EMULATOR_CALLER __builtin_return_address(0)

namespace emulator {

/// The numbers of the set bits of a mask, for a range-based for loop.
class Lanes {
 public:
  explicit Lanes(std::uint32_t mask) : mask_(mask) {}
  Lanes begin() const { return *this; }
  static Lanes end() { return Lanes(0); }
  bool operator!=(Lanes other) const { return mask_ != other.mask_; }
  unsigned operator*() const { return __builtin_ctz(mask_); }
  void operator++() { mask_ &= mask_ - 1; }

 private:
  std::uint32_t mask_;
};

struct Block;
struct Grid;
struct Warp;

/// An asynchronous copy that its thread has not waited for.
struct AsyncCopy {
  std::size_t offset;
  std::size_t bytes;
  std::size_t group;
};

/// What a thread starts afresh with.
struct ThreadState {
  const char* stack_top = nullptr;
  bool finished = false;
  bool returned_early = false;
  bool fenced = false;
  bool used_shared_atomic = false;
  bool polled = false;  ///< Since the last pause in a loop.
  std::uint32_t iterations = 0;
  std::uint32_t polls = 0;
  Address last_poll = 0;
  Address landmark = 0;
  Address trail = 0;  ///< The sum of the addresses it has used since it last repeated a poll.
  Address last_trail = 0;
  std::uint64_t stack_hash_at_poll = 0;
  std::uint64_t stack_hash = 0;
  std::size_t committed_groups = 0;
};

struct Thread {
  Address stack = 0;       ///< The lowest address of its fiber's stack.
  Fiber* fiber = nullptr;  ///< Only between its start and its end.
  Grid* grid = nullptr;
  Block* block = nullptr;
  Warp* warp = nullptr;
  uint3 index{};
  std::uint16_t rank = 0;  ///< Its linear index in the block.
  ThreadState state;

  Site site = nullptr;  ///< Where it waits.
  detail::WarpOp op{};
  std::uint32_t mask = 0;
  unsigned source_lane = 0;
  std::int64_t value = 0;  ///< Its operand of a warp operation, and then its result.

  std::vector<AsyncCopy> copies;
  Path path;

  unsigned lane() const { return rank % card::kWarpSize; }
  std::uint32_t lane_bit() const { return 1U << lane(); }
};

/// A live lane that is not running is in exactly one of the last four masks.
struct Warp {
  unsigned number = 0;
  Thread* lanes = nullptr;
  std::uint32_t live = 0;
  std::uint32_t ready = 0;
  std::uint32_t paused = 0;  ///< Ready again at the block's next turn.
  std::uint32_t in_collective = 0;
  std::uint32_t at_barrier = 0;
  OpenRequests requests;
};

struct Block {
  Grid* grid = nullptr;
  uint3 index{};
  std::vector<Thread> threads;
  std::deque<Warp> warps;  ///< Not a vector: a warp cannot be moved.
  unsigned live_threads = 0;

  uint2 votes{};              ///< True and false predicates at the barrier that threads are gathering at.
  uint2 barrier_result{};     ///< Those of the barrier before.
  Thread* ran_out = nullptr;  ///< A thread that reached the end of the kernel without a `return`.
  std::uint64_t switch_points = 0;
  std::uint64_t stuck_at = 0;  ///< Grid::progress when its last turn ended in waiting.

  std::vector<char> saved_shared;  ///< Its shared memory while another block has the real addresses.
  RaceCheck races;

  /// Races and unwritten reads wait here until the next barrier, which may show that their cause is something
  /// else.
  std::optional<Finding> finding;
};

/// A region that the launch has touched.
struct KnownRegion {
  Region region;
  std::size_t shared_offset = 0;  ///< Where a shared variable lies in a block's shared memory.
};

/// Whether threads are going round a loop in vain. One whose locals change may be counting its tries.
enum class Waiting : std::uint8_t { kNo, kCertainly, kPerhaps };

struct Grid {
  detail::Kernel kernel{};
  dim3 size;
  dim3 block_size;
  Region dynamic_shared;
  std::size_t shared_limit = 0;  ///< For static and dynamic shared memory together.
  bool counting = false;
  Random random{0};

  std::deque<KnownRegion> regions;
  /// The region that a site touched last, by a hash of the site.
  std::array<const KnownRegion*, 1024> hints{};
  std::size_t shared_bytes = 0;  ///< The end of the last shared variable in `regions`.
  std::size_t static_shared_bytes = 0;
  Tally tally;

  Address last_store = 0;  ///< The latest store to global memory, and its thread.
  const Thread* last_storer = nullptr;

  bool failed = false;
  bool refused = false;  ///< It failed as a card refuses a launch: with an error code, and no fault.
  bool switch_block = false;
  std::uint64_t progress = 1;      ///< Moves on whenever something happens that could end a wait.
  std::uint64_t work = 0;          ///< Done in the current turn.
  Waiting waiting = Waiting::kNo;  ///< Seen in the current turn.
  const Thread* waiter = nullptr;  ///< The last thread seen waiting.
};

/// The thread whose code is running, or null in host code. Every hook reads it, hence the fast kind of
/// storage.
extern __thread Thread* running __attribute__((tls_model("initial-exec")));

/// The running thread. If there is none, host code has called a device function, and the program ends.
Thread& device_thread(Site site);

}  // namespace emulator
