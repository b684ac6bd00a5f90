/// @file
/// Sums and exchanges across the 32 threads of a warp, through registers alone. All 32 lanes must make each
/// call.
#pragma once

#include <cuda_runtime.h>

namespace course {

/// The threads in a warp, which are called its lanes.
constexpr int kWarpSize = 32;

/// The mask that names every lane.
constexpr unsigned kAllLanes = 0xffffffffU;

/// This thread's place in its warp, in a one-dimensional block.
__device__ inline int lane_index() { return static_cast<int>(threadIdx.x % kWarpSize); }

/// This thread's warp's place in its block, in a one-dimensional block.
__device__ inline int warp_index() { return static_cast<int>(threadIdx.x / kWarpSize); }

/// A mask of the lanes before this one.
__device__ inline unsigned lanes_before() { return (1U << lane_index()) - 1; }

/// The sum of all the lanes' values, in every lane.
template <typename T>
__device__ T warp_sum(T value) {
#pragma unroll
  for (int distance = kWarpSize / 2; distance > 0; distance /= 2) {
    value += __shfl_xor_sync(kAllLanes, value, distance);
  }
  return value;
}

/// What a thread learns from a scan across a group of threads.
template <typename T>
struct Scanned {
  T before;  ///< The sum of the values of the threads before this one.
  T total;   ///< The sum of the whole group's values.
};

/// Scans one value a lane: the Hillis-Steele scan, with shuffles in place of memory.
template <typename T>
__device__ Scanned<T> warp_scan(T value) {
  const int lane = lane_index();
#pragma unroll
  for (int distance = 1; distance < kWarpSize; distance *= 2) {
    const T earlier = __shfl_up_sync(kAllLanes, value, distance);
    if (lane >= distance) value += earlier;
  }
  // Ask the previous lane rather than subtract our own value: with floats, (a + b) - b need not be a.
  const T previous = __shfl_up_sync(kAllLanes, value, 1);
  return {lane == 0 ? T{} : previous, __shfl_sync(kAllLanes, value, kWarpSize - 1)};
}

/// Transposes a square that `kSide` lanes hold, a row each: item i of the j-th lane swaps with item j of the
/// i-th. Those lanes are the ones whose indices differ only in the bits of `kLaneBits`.
template <unsigned kLaneBits, int kSide>
__device__ void transpose_across_lanes(float (&items)[kSide]) {
  unsigned bits = kLaneBits;
  // Each round trades one bit of the item's index for one bit of the lane's.
#pragma unroll
  for (int item_bit = 1; item_bit < kSide; item_bit *= 2) {
    const auto lane_bit = static_cast<int>(bits & ~(bits - 1));
    bits -= lane_bit;
    const bool later = (lane_index() & lane_bit) != 0;
#pragma unroll
    for (int i = 0; i < kSide; ++i) {
      if ((i & item_bit) != 0) continue;
      const float traded = __shfl_xor_sync(kAllLanes, later ? items[i] : items[i + item_bit], lane_bit);
      items[i] = later ? traded : items[i];
      items[i + item_bit] = later ? items[i + item_bit] : traded;
    }
  }
}

}  // namespace course
