/// @file
/// What one warp does with its segment of a tile in steps 7 and 8.
#pragma once

#include "01_scan/scan.hpp"
#include "01_scan/tile.cuh"

namespace course::scan {

/// Scans this warp's segment where it lies, and returns its sum.
template <typename T>
__device__ T scan_segment(Tile<T>& tile, Kind kind) {
  T earlier_rows{};
#pragma unroll
  for (int row = 0; row < kSegmentRows; ++row) {
    Pack<T>& stored = pack_at(tile.segment() + pack_start(row));
    Pack<T> pack = stored;
    T pack_sum{};
    for (T& item : pack.item) {
      const T before = pack_sum;
      pack_sum += item;
      item = kind == Kind::kExclusive ? before : pack_sum;
    }
    const Scanned<T> lanes = warp_scan(pack_sum);
    for (T& item : pack.item) item += earlier_rows + lanes.before;
    stored = pack;
    earlier_rows += lanes.total;
  }
  return earlier_rows;
}

/// Writes this warp's segment to its place in the output, with `offset` added.
template <typename T>
__device__ void store_tile(T* out, Tile<T>& tile, std::size_t index, std::size_t n, T offset) {
  const std::size_t start = segment_start(index);
  const T* const segment = tile.segment();
  if (is_aligned(out, kPackBytes) && start + kSegmentItems <= n) {
#pragma unroll
    for (int row = 0; row < kSegmentRows; ++row) {
      Pack<T> pack = pack_at(segment + pack_start(row));
      for (T& item : pack.item) item += offset;
      store_streaming(out + start + pack_start(row), pack);
    }
  } else {
    for (int i = lane_index(); i < kSegmentItems && start + i < n; i += kWarpSize) {
      out[start + i] = segment[i] + offset;
    }
  }
}

}  // namespace course::scan
