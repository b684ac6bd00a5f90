/// @file
/// What one request by a warp costs. These pure functions are the whole model of the memory hardware.
#pragma once

#include <array>
#include <cstdint>

namespace emulator {

/// One load or store instruction, as one warp executes it.
struct Request {
  /// By lane, each a multiple of `bytes`. Only active lanes have one.
  std::array<std::uintptr_t, 32> addresses;
  std::uint32_t active_lanes;  ///< Bit i is set if lane i takes part.
  unsigned bytes;              ///< For each lane: 1, 2, 4, 8 or 16.
  bool is_store;
};

/// The number of 32-byte sectors that a request to global memory touches.
unsigned count_sectors(const Request& request);

/// The passes that a request to shared memory needs beyond one for each group of lanes served together.
unsigned count_bank_conflicts(const Request& request);

}  // namespace emulator
