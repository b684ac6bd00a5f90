/// @file
/// Keeps the memory busy while blocks wait: for their slots to be cleared, for a ticket, or for each other.
/// Chapter 02 uses it too.
#pragma once

#include <cstddef>

#include "01_scan/tile.cuh"
#include "01_scan/tile_status.cuh"
#include "course/device.hpp"
#include "course/ptx.cuh"

namespace course::scan {

/// Starts tile `index` of the input on its way into L2, if there is such a tile. Whole-block call.
template <typename T>
__device__ void prefetch_tile(const T* in, std::size_t index, std::size_t n) {
  const std::size_t start = index * kTileItems;
  if (start < n) prefetch_to_l2(in + start, smaller<std::size_t>(kTileItems, n - start) * sizeof(T));
}

/// How many tiles ahead to prefetch: a sixteenth of the L2 cache. Much further, and they are pushed out again
/// before their turn.
inline unsigned prefetch_distance() {
  return static_cast<unsigned>(ceil_div(l2_cache_bytes() / 16, sizeof(Tile<unsigned>)));
}

/// As TileStatus::take_ticket(), for a kernel that launch_tiles() started. It must come first.
template <typename Sum, typename T>
__device__ std::size_t prefetch_and_take_ticket(const TileStatus<Sum>& status, const T* in, std::size_t n,
                                                unsigned tiles_ahead) {
  // No earlier block fetches the first tiles. Any block can, so this needs no ticket and no cleared slots.
  if (blockIdx.x < tiles_ahead) prefetch_tile(in, blockIdx.x, n);
  join_launch_chain();
  const std::size_t index = status.take_ticket();
  // A block that is looking back loads nothing. Fetching for a later block keeps the memory busy meanwhile.
  prefetch_tile(in, index + tiles_ahead, n);
  return index;
}

/// Launches a block for each tile, right after prepare_look_back(). The blocks start while the slots are
/// still being cleared, if there are any.
template <typename Kernel, typename... Arguments>
void launch_tiles(Kernel* kernel, unsigned tiles, cudaStream_t stream, Arguments... arguments) {
  if (tiles > 1) return launch_early(kernel, tiles, kTileThreads, 0, stream, arguments...);
  kernel<<<1, kTileThreads, 0, stream>>>(arguments...);
  COURSE_CHECK_LAUNCH();
}

}  // namespace course::scan
