/// @file
/// Sizing a grid, and finding a thread's place in it.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>

#include "course/arguments.hpp"
#include "course/arithmetic.hpp"
#include "course/error.hpp"

namespace course {

/// The most blocks that a grid has along x. Along y and z the limit is only 65,535.
constexpr std::size_t kMaxGridX = 0x7fffffff;

/// How many blocks cover `count` items when each takes `per_block`.
inline unsigned blocks_for(std::size_t count, std::size_t per_block) {
  const std::size_t blocks = ceil_div(count, per_block);
  require_at_most(blocks, kMaxGridX, "blocks");
  return static_cast<unsigned>(blocks);
}

/// This thread's number in a one-dimensional grid. The cast comes first: both factors have 32 bits, and
/// their product would wrap at 2^32 before it was widened.
__device__ inline std::size_t global_thread_index() {
  return static_cast<std::size_t>(blockIdx.x) * blockDim.x + threadIdx.x;
}

/// The width of shared memory's 32 banks. Wide async copies measure faster into an array aligned to this.
constexpr int kSharedRowBytes = 128;

/// The block's dynamic shared memory, seen as one `T`. Launch with `sizeof(T)` bytes of it.
template <typename T>
__device__ T& dynamic_shared() {
  extern __shared__ __align__(kSharedRowBytes) unsigned char dynamic_shared_bytes[];
  return *reinterpret_cast<T*>(dynamic_shared_bytes);
}

/// Lets `kernel` be launched with `bytes` of dynamic shared memory. Past 48 KiB a kernel has to ask.
template <typename Kernel>
void allow_dynamic_shared(Kernel* kernel, std::size_t bytes) {
  COURSE_CHECK(
      cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, static_cast<int>(bytes)));
}

}  // namespace course
