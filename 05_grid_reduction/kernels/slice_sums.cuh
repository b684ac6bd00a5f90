/// @file
/// The first half of a column sum from step 2 on: a block sums its slice of a segment.
#pragma once

#include <cuda_fp16.h>
#include <cuda_runtime.h>

#include <cstddef>

#include "04_matmul_coalescing/output.cuh"
#include "05_grid_reduction/kernels/loaded_pack.cuh"
#include "05_grid_reduction/kernels/plan.hpp"

namespace course::grid_reduction {

using matmul_coalescing::Run;
using matmul_coalescing::run_at;

/// The column sums of one slice of one segment, in shared memory.
///
/// `plan.down` rows are laid end to end over the block's *slots*, and each later group of rows is added on
/// top. So every thread has work whether a row has one item or a thousand.
template <typename T>
class SliceSums {
 public:
  /// Works out the sums. All threads call it, and it ends with a barrier.
  __device__ SliceSums(const T* in, const Plan& plan, unsigned segment, unsigned slice)
      : first_column_(std::size_t{segment} * plan.width),
        width_(static_cast<unsigned>(smaller<std::size_t>(plan.width, plan.columns - first_column_))) {
    // Each slot adds the same items in the same order either way, so alignment does not change the bits.
    if (packs_are_aligned(in, plan)) {
      fill<true>(in, plan, slice);
    } else {
      fill<false>(in, plan, slice);
    }
    __syncthreads();
    fold(plan.down, plan.width);
  }

  /// Calls `visit(column, sum, true)` for this thread's share of the sums. Each is a Run of one.
  template <typename Visit>
  __device__ void for_each_run(Visit visit) const {
    for (unsigned i = threadIdx.x; i < width_; i += kThreads)
      visit(first_column_ + i, run_at<1>(slots() + i), true);
  }

 private:
  __device__ static float* slots() {
    __shared__ Run<float, kPackItems<T>> runs[kThreads];
    return reinterpret_cast<float*>(runs);
  }

  __device__ static bool packs_are_aligned(const T* in, const Plan& plan) {
    const auto whole = [](std::size_t items) { return items % kPackItems<T> == 0; };
    const bool as_one_list = plan.segments == 1 && whole(plan.down * plan.columns);
    return is_aligned(in, kPackBytes) && (whole(plan.columns) || as_one_list);
  }

  // Sums all that falls on this thread's slots. They are a pack's worth, and so are their items in memory. A
  // pack may run on past the segment or past `plan.down` rows, into slots that nobody reads.
  template <bool kAligned>
  __device__ void fill(const T* in, const Plan& plan, unsigned slice) const {
    constexpr int kCount = kPackItems<T>;
    const unsigned slot = threadIdx.x * kCount;
    const unsigned row = slot / plan.width;
    const unsigned column = slot % plan.width;
    const std::size_t first_row = slice * plan.slice_rows;
    const std::size_t step = plan.down * plan.columns;
    const bool used = row < plan.down && column < width_;
    const std::size_t end = used ? smaller(first_row + plan.slice_rows, plan.rows) * plan.columns : 0;
    const unsigned wanted = plan.segments == 1 ? kCount : width_ - column;
    // But a pack must not run past the matrix.
    const std::size_t count = plan.rows * plan.columns;
    const std::size_t packs_end = smaller<std::size_t>(end, count < kCount ? 0 : count - kCount + 1);

    // Unaligned halves take more registers, and there are only 64.
    constexpr int kLoads = !kAligned && sizeof(T) == 2 ? kLoadsInFlight / 2 : kLoadsInFlight;
    Run<float, kCount> sums = {};
    std::size_t at = (first_row + row) * plan.columns + first_column_ + column;
    while (at < packs_end) {
      LoadedPack<T, kAligned> loaded[kLoads];
#pragma unroll
      for (auto& pack : loaded) {
        if (at >= packs_end) continue;
        pack.load(in + at, wanted);
        at += step;
      }
#pragma unroll
      for (const auto& pack : loaded) {
        const Pack<T> items = pack.items();
#pragma unroll
        for (int i = 0; i < kCount; ++i) sums.item[i] += static_cast<float>(items.item[i]);
      }
    }
    if (at < end) {
#pragma unroll
      for (int i = 0; i < kCount; ++i) sums.item[i] += at + i < count ? static_cast<float>(in[at + i]) : 0;
    }
    run_at<kCount>(slots() + slot) = sums;
  }

  // Adds the rows of slots together, eight into one, until one is left.
  __device__ static void fold(unsigned rows, unsigned width) {
    while (rows > 1) {
      const unsigned kept = (rows + 7) / 8;
      for (unsigned i = threadIdx.x; i < kept * width; i += kThreads) {
        float sum = 0;
#pragma unroll
        for (unsigned part = 0; part < 8; ++part) {
          const unsigned slot = i + part * kept * width;
          sum += slot < rows * width ? slots()[slot] : 0;
        }
        slots()[i] = sum;
      }
      rows = kept;
      __syncthreads();
    }
  }

  std::size_t first_column_;
  unsigned width_;
};

/// This block's segment. Neighbouring blocks take neighbouring segments, and so read neighbouring memory.
__device__ inline unsigned own_segment(const Plan& plan) { return blockIdx.x % plan.segments; }

/// This block's slice, in the steps that wait for nobody.
__device__ inline unsigned own_slice(const Plan& plan) { return blockIdx.x / plan.segments; }

/// Sums one slice of this block's segment, into row `slice` of `partials`.
template <typename T>
__device__ void store_slice_sums(const T* in, float* partials, const Plan& plan, unsigned slice) {
  float* const row = partials + slice * plan.columns;
  const SliceSums<T> sums(in, plan, own_segment(plan), slice);
  sums.for_each_run([&](std::size_t column, Run<float, 1> sum, bool) { row[column] = sum.item[0]; });
}

}  // namespace course::grid_reduction
