/// @file
/// Step 6: three TF32 products on the tensor cores for each `float` product.

#include <stdexcept>

#include "04_matmul_coalescing/kernels/arguments.hpp"
#include "04_matmul_coalescing/kernels/tensor_tile.cuh"

namespace course::matmul_coalescing {
namespace {

template <int kWidth>
using Large = TensorTile<128, 64, 64, kWidth>;
template <int kWidth>
using Small = TensorTile<32, 64, 16, kWidth>;

template <typename TileType>
__global__ __launch_bounds__(TileType::kThreads, 1) void multiply_on_tensor_cores(Product p) {
  const auto write = [&](std::size_t index, auto sums, bool inside) {
    write_results(p, index, sums, inside);
  };
  const TileType tile(p, blockIdx.x);

  // Splitting an infinity leaves inf - inf, a NaN, in sums that should be infinite. Looking for one among the
  // results is far cheaper than looking among the operands.
  if (__syncthreads_and(tile.is_finite())) {
    tile.for_each_run(write);
  } else {
    typename TileType::Plain(p, blockIdx.x, 0, p.k).for_each_run(write);
  }
}

template <typename TileType>
void launch(const Product& p, cudaStream_t stream) {
  constexpr std::size_t kBytes = Pipeline<TileType>::kSharedBytes;
  static_assert(kBytes >= Pipeline<typename TileType::Plain>::kSharedBytes);
  const unsigned tiles = tile_count<TileType::kRows, TileType::kColumns>(p.m, p.n);
  allow_dynamic_shared(multiply_on_tensor_cores<TileType>, kBytes);
  multiply_on_tensor_cores<TileType><<<tiles, TileType::kThreads, kBytes, stream>>>(p);
  COURSE_CHECK_LAUNCH();
}

template <int kWidth>
void launch_best_tile(const Product& p, cudaStream_t stream) {
  // The factor is the small tile's time for an element of C, on an H100.
  const double large = busiest_share<Large<kWidth>>(p.m, p.n);
  const double small = busiest_share<Small<kWidth>>(p.m, p.n) * 1.3;
  if (large <= small) return launch<Large<kWidth>>(p, stream);
  launch<Small<kWidth>>(p, stream);
}

}  // namespace

std::string why_no_tensor_cores() {
  if (has_tf32(multiply_on_tensor_cores<Large<4>>)) return "";
  return "needs a card of compute capability 8.0 or later, and a build for it";
}

void tensor_cores(const Product& product, cudaStream_t stream) {
  const Product p = checked(product);
  if (const std::string why = why_no_tensor_cores(); !why.empty())
    throw std::runtime_error("tensor_cores " + why);
  if (p.m == 0 || p.n == 0) return;
  if (has_aligned_rows(p.a, p.k) && has_aligned_rows(p.b, p.n) && has_aligned_rows(p.c, p.n)) {
    launch_best_tile<4>(p, stream);
  } else {
    launch_best_tile<1>(p, stream);
  }
}

}  // namespace course::matmul_coalescing
