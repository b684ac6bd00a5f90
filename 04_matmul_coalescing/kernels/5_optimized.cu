/// @file
/// Step 5: wide loads, warp tiles and copies that run ahead, in a tile that suits the size.

#include "04_matmul_coalescing/kernels/arguments.hpp"
#include "04_matmul_coalescing/tile.cuh"

namespace course::matmul_coalescing {
namespace {

template <typename TileType>
__global__ __launch_bounds__(TileType::kThreads, 1) void multiply_tiles(Product p) {
  TileType tile(p, blockIdx.x, 0, p.k);
  tile.for_each_run(
      [&](std::size_t index, auto sums, bool inside) { write_results(p, index, sums, inside); });
}

template <typename TileType>
void launch(const Product& p, cudaStream_t stream) {
  const unsigned tiles = tile_count<TileType::kRows, TileType::kColumns>(p.m, p.n);
  allow_dynamic_shared(multiply_tiles<TileType>, Pipeline<TileType>::kSharedBytes);
  multiply_tiles<TileType><<<tiles, TileType::kThreads, Pipeline<TileType>::kSharedBytes, stream>>>(p);
  COURSE_CHECK_LAUNCH();
}

template <int kWidth>
void launch_best_tile(const Product& p, cudaStream_t stream) {
  using Large = Tile<128, 256, 8, 8, 16, kWidth>;
  using Medium = Tile<128, 64, 16, 8, 8, kWidth>;
  using Small = Tile<32, 64, 16, 4, 4, kWidth>;

  // The factors are each tile's time for an element of C, on an H100.
  const double large = busiest_share<Large>(p.m, p.n);
  const double medium = busiest_share<Medium>(p.m, p.n) * 1.12;
  const double small = busiest_share<Small>(p.m, p.n) * 1.37;
  if (large <= medium && large <= small) return launch<Large>(p, stream);
  if (medium <= small) return launch<Medium>(p, stream);
  launch<Small>(p, stream);
}

}  // namespace

void optimized(const Product& product, cudaStream_t stream) {
  const Product p = checked(product);
  if (p.m == 0 || p.n == 0) return;
  if (has_aligned_rows(p.b, p.n) && has_aligned_rows(p.c, p.n)) {
    launch_best_tile<4>(p, stream);
  } else {
    launch_best_tile<1>(p, stream);
  }
}

}  // namespace course::matmul_coalescing
