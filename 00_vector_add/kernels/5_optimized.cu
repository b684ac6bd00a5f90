/// @file
/// Step 5: 16 bytes a load, and as many bytes in flight when the pointers do not allow that.

#include "00_vector_add/kernels/arguments.hpp"
#include "course/launch.cuh"
#include "course/pack.cuh"

namespace course::vector_add {
namespace {

constexpr int kThreads = 1024;  // The largest block there is. Smaller ones measure up to 0.5% slower.

/// Each thread adds one 16-byte pack. The pointers must be aligned to 16 bytes.
template <typename T>
__global__ void add_packs(const T* a, const T* b, T* out, std::size_t n) {
  const std::size_t first = global_thread_index() * Pack<T>::kSize;
  if (first + Pack<T>::kSize <= n) {
    const Pack<T> a_pack = pack_at(a + first);
    const Pack<T> b_pack = pack_at(b + first);
    Pack<T> sums;
#pragma unroll
    for (int k = 0; k < Pack<T>::kSize; ++k) sums.item[k] = a_pack.item[k] + b_pack.item[k];
    pack_at(out + first) = sums;
  } else {
    for (std::size_t i = first; i < n; ++i) out[i] = a[i] + b[i];
  }
}

/// For any pointers: each thread adds a pack's worth of elements, interleaved as in step 3.
template <typename T>
__global__ void add_unaligned(const T* a, const T* b, T* out, std::size_t n) {
  constexpr std::size_t kItems = Pack<T>::kSize;
  const std::size_t first = blockIdx.x * kItems * kThreads + threadIdx.x;
  // All the loads come first, so that none waits for another, in the ragged last block too.
  T a_items[kItems] = {};
  T b_items[kItems] = {};
#pragma unroll
  for (std::size_t k = 0; k < kItems; ++k) {
    const std::size_t i = first + k * kThreads;
    if (i < n) {
      a_items[k] = a[i];
      b_items[k] = b[i];
    }
  }
#pragma unroll
  for (std::size_t k = 0; k < kItems; ++k) {
    const std::size_t i = first + k * kThreads;
    if (i < n) out[i] = a_items[k] + b_items[k];
  }
}

}  // namespace

template <typename T>
void optimized(const T* a, const T* b, T* out, std::size_t n, cudaStream_t stream) {
  check_arguments(a, b, out, n);
  if (n == 0) return;
  const unsigned blocks = blocks_for(n, kThreads * Pack<T>::kSize);
  if (is_aligned(a, kPackBytes) && is_aligned(b, kPackBytes) && is_aligned(out, kPackBytes)) {
    add_packs<<<blocks, kThreads, 0, stream>>>(a, b, out, n);
  } else {
    add_unaligned<<<blocks, kThreads, 0, stream>>>(a, b, out, n);
  }
  COURSE_CHECK_LAUNCH();
}

template Function<float> optimized;
template Function<__half> optimized;

}  // namespace course::vector_add
