/// @file
/// Step 7: one pass, with decoupled look-back.

#include "01_scan/kernels/arguments.hpp"
#include "01_scan/kernels/segment.cuh"
#include "01_scan/look_back.cuh"
#include "course/block.cuh"
#include "course/launch.cuh"

namespace course::scan {
namespace {

/// Scans one tile and learns the sum of all earlier tiles by looking back, so the input is read only once.
template <typename T>
__global__ __launch_bounds__(kTileThreads) void scan_tiles(const T* in, T* out, std::size_t n, Kind kind,
                                                           TileStatus<T> status) {
  __shared__ Tile<T> tile;

  // A ticket, not blockIdx: every tile that we wait for then belongs to a block that is already running.
  const std::size_t index = status.take_ticket();
  load_tile(tile, in, index, n);

  const Scanned<T> warps = scan_across_warps<kTileThreads>(scan_segment(tile, kind));
  const T sum_before = look_back(status, index, warps.total);
  store_tile(out, tile, index, n, sum_before + warps.before);
}

}  // namespace

std::size_t single_pass_workspace_bytes(std::size_t n) {
  return look_back_bytes(ceil_div(checked_length(n), kTileItems));
}

template <typename T>
void single_pass(const T* in, T* out, std::size_t n, Kind kind, Workspace workspace, cudaStream_t stream) {
  check_arguments(in, out, n, workspace, single_pass_workspace_bytes(n));
  if (n == 0) return;
  const unsigned tiles = blocks_for(n, kTileItems);
  const auto status = prepare_look_back<Wrapping<T>>(tiles, workspace, stream);
  scan_tiles<<<tiles, kTileThreads, 0, stream>>>(wrapping(in), wrapping(out), n, kind, status);
  COURSE_CHECK_LAUNCH();
}

template Function<std::int32_t> single_pass;
template Function<std::uint32_t> single_pass;
template Function<float> single_pass;

}  // namespace course::scan
