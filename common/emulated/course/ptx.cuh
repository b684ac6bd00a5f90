/// @file
/// The emulator's versions of the helpers in `common/include/course/ptx.cuh`, which has their contracts.
#pragma once

#include <cuda_pipeline.h>
#include <cuda_runtime.h>

#include <cmath>
#include <cstddef>
#include <cstdint>

#include "course/error.hpp"

namespace course {

// The emulator has no cache to warm.
__device__ inline void prefetch_to_l2(const void* /*first*/, unsigned /*bytes*/) {}

__device__ inline unsigned lanes_that_agree(unsigned value, unsigned bit) {
  const unsigned set = __ballot_sync(0xffffffffU, (value & bit) != 0);
  return (value & bit) != 0 ? set : ~set;
}

template <int kCount>
EMULATOR_INLINE void copy_or_zero_async(float* to, const float* from, bool inside) {
  constexpr std::size_t kBytes = kCount * sizeof(float);
  __pipeline_memcpy_async(to, from, kBytes, inside ? 0 : kBytes);
}

__device__ inline float round_to_tf32(float value) {
  return __uint_as_float((__float_as_uint(value) + 0x1000U) & 0xffffe000U);
}

// Each lane fetches the two rows of `a` and the two columns of `b` that its sums need. Products are exact,
// and the sum is cut towards zero once. A card also cuts the terms as it lines them up, so last bits may
// differ.
__device__ inline void multiply_add_tf32(float (&c)[4], const float (&a)[4], const float (&b)[2]) {
  const auto as_tf32 = [](float first, float second) {
    return (std::uint64_t{__float_as_uint(first)} << 32 | __float_as_uint(second)) & 0xffffe000ffffe000U;
  };
  const auto dot = [](std::uint64_t x, std::uint64_t y) {
    return double{__uint_as_float(x >> 32)} * __uint_as_float(y >> 32) +
           double{__uint_as_float(x)} * __uint_as_float(y);
  };
  const int lane = static_cast<int>(emulator::detail::lane());
  const std::uint64_t own_upper = as_tf32(a[0], a[2]);
  const std::uint64_t own_lower = as_tf32(a[1], a[3]);
  const std::uint64_t own_column = as_tf32(b[0], b[1]);
  double sums[4] = {c[0], c[1], c[2], c[3]};
  for (int t = 0; t < 4; ++t) {
    const std::uint64_t upper = __shfl_sync(~0U, own_upper, lane / 4 * 4 + t);
    const std::uint64_t lower = __shfl_sync(~0U, own_lower, lane / 4 * 4 + t);
    const std::uint64_t left = __shfl_sync(~0U, own_column, lane % 4 * 8 + t);
    const std::uint64_t right = __shfl_sync(~0U, own_column, lane % 4 * 8 + 4 + t);
    sums[0] += dot(upper, left);
    sums[1] += dot(upper, right);
    sums[2] += dot(lower, left);
    sums[3] += dot(lower, right);
  }
  for (int i = 0; i < 4; ++i) {
    c[i] = static_cast<float>(sums[i]);
    if (std::isfinite(c[i]) && std::abs(c[i]) > std::abs(sums[i])) c[i] = std::nextafter(c[i], 0.0F);
  }
}

template <typename Kernel>
bool has_tf32(Kernel* /*kernel*/) {
  return true;
}

// The emulator runs one kernel at a time.
__device__ inline void join_launch_chain() {}

template <typename... Parameters, typename... Arguments>
void launch_early(void (*kernel)(Parameters...), unsigned blocks, unsigned threads, std::size_t shared_bytes,
                  cudaStream_t stream, Arguments... arguments) {
  kernel<<<blocks, threads, shared_bytes, stream>>>(arguments...);
  COURSE_CHECK_LAUNCH();
}

}  // namespace course
