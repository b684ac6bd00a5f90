/// @file
/// To repair: ReLU, four floats at a time. The task and hints are in fix_relu.md.
/// Grade it with `./course check 00 fix_relu`.

#include <cstddef>

namespace {

constexpr int kThreads = 256;
constexpr int kBlockItems = 4 * kThreads;

__device__ float clip(float value) { return value > 0 ? value : 0; }

/// Thread t takes elements 4t to 4t + 3, with one load and one store.
__global__ void clip_fours(const float* in, float* out, std::size_t n) {
  const std::size_t i = 4 * (static_cast<std::size_t>(blockIdx.x) * blockDim.x + threadIdx.x);
  if (i < n) {
    const float4 four = *reinterpret_cast<const float4*>(in + i);
    *reinterpret_cast<float4*>(out + i) = make_float4(clip(four.x), clip(four.y), clip(four.z), clip(four.w));
  }
}

}  // namespace

/// Copies `n` floats, with zero in place of each negative one. Both arrays start on a multiple of 16 bytes.
void relu(const float* in, float* out, std::size_t n) {
  if (n == 0) return;
  clip_fours<<<static_cast<unsigned>((n + kBlockItems - 1) / kBlockItems), kThreads>>>(in, out, n);
}
