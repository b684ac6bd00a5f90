/// @file
/// Chapter 03's interface: a stable sort.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <cstdint>
#include <vector>

#include "course/workspace.hpp"

/// Sorts `std::int32_t`, `std::uint32_t` or `float` keys, alone or with values.
///
/// Floats sort by bit pattern, as in CUB: -NaN, -infinity, the numbers, +infinity, +NaN. The two zeros tie.
/// Every key keeps its bits.
namespace course::radix_sort {

/// The most keys that a step takes: the counts that tiles publish have 30 bits.
constexpr std::size_t kMaxItems = 1'000'000'000;

/// Which way to sort. Keys that tie keep their order either way.
enum class Order {
  kAscending,   ///< The smallest first.
  kDescending,  ///< The largest first.
};

/// Four-byte values of any type that move with their keys. Pass `{}` to sort keys alone.
struct Values {
  const void* in = nullptr;  ///< One value for each input key.
  void* out = nullptr;       ///< The same values, in the sorted keys' order.
};

/// What every step is: it queues on `stream` the sorting of the `n` keys at `keys_in` into `keys_out`.
///
/// The pointers are device pointers. An output may be the same array as its input, and no other arrays may
/// overlap. `workspace` must be as large as the step's size query says. A step throws
/// `std::invalid_argument` or `std::length_error` before any launch.
template <typename Key>
using Function = void(const Key* keys_in, Key* keys_out, Values values, std::size_t n, Order order,
                      Workspace workspace, cudaStream_t stream);

/// Splits on one bit at a time, with chapter 01's scan: 32 passes.
template <typename Key>
void naive(const Key* keys_in, Key* keys_out, Values values, std::size_t n, Order order, Workspace workspace,
           cudaStream_t stream);
/// The workspace that naive() needs.
std::size_t naive_workspace_bytes(std::size_t n, bool with_values);

/// Eight bits a pass: counts each tile's digits, scans the counts, and scatters.
template <typename Key>
void digits(const Key* keys_in, Key* keys_out, Values values, std::size_t n, Order order, Workspace workspace,
            cudaStream_t stream);
/// The workspace that digits() needs.
std::size_t digits_workspace_bytes(std::size_t n, bool with_values);

/// The same, sorting each tile in shared memory first, so that the writes coalesce.
template <typename Key>
void tile_sort(const Key* keys_in, Key* keys_out, Values values, std::size_t n, Order order,
               Workspace workspace, cudaStream_t stream);
/// The workspace that tile_sort() needs.
std::size_t tile_sort_workspace_bytes(std::size_t n, bool with_values);

/// Onesweep: counts all digits once, and looks back for the rest, so that a pass reads the keys once.
template <typename Key>
void onesweep(const Key* keys_in, Key* keys_out, Values values, std::size_t n, Order order,
              Workspace workspace, cudaStream_t stream);
/// The workspace that onesweep() needs.
std::size_t onesweep_workspace_bytes(std::size_t n, bool with_values);

/// The same, in a tile that suits the size, and with stores that write whole sectors where they can.
template <typename Key>
void optimized(const Key* keys_in, Key* keys_out, Values values, std::size_t n, Order order,
               Workspace workspace, cudaStream_t stream);
/// The workspace that optimized() needs.
std::size_t optimized_workspace_bytes(std::size_t n, bool with_values);

/// A row in the table of steps.
template <typename Key>
struct Step {
  const char* name;                                                 ///< What `--step` calls it.
  const char* idea;                                                 ///< The one change that it makes.
  Function<Key>* run;                                               ///< The step itself.
  std::size_t (*workspace_bytes)(std::size_t n, bool with_values);  ///< Its size query.
};

/// The steps, in the lesson's order.
template <typename Key>
std::vector<Step<Key>> steps() {
  return {
      {"naive", "one bit a pass: mark, scan, split", naive<Key>, naive_workspace_bytes},
      {"digits", "eight bits a pass: count, scan, scatter", digits<Key>, digits_workspace_bytes},
      {"tile_sort", "sort each tile in shared memory, so that writes coalesce", tile_sort<Key>,
       tile_sort_workspace_bytes},
      {"onesweep", "look back: one read and one write a pass", onesweep<Key>, onesweep_workspace_bytes},
      {"optimized", "larger tiles, and stores of whole sectors", optimized<Key>, optimized_workspace_bytes},
  };
}

}  // namespace course::radix_sort
