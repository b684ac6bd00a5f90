// A look-back of a chosen length, for scan_test.cpp. In a scan, its length depends on timing.

#include "01_scan/look_back.cuh"
#include "course/device_buffer.hpp"

namespace course::scan {
namespace {

__global__ void look_back_from(unsigned tile, unsigned finished, TileStatus<unsigned> status, unsigned* sum) {
  for (unsigned earlier = threadIdx.x; earlier < tile; earlier += kWarpSize) {
    if (earlier < finished) {
      status.publish(earlier * kSlotsPerTile, Progress::kRunningSum, (earlier + 1) * (earlier + 2) / 2);
    } else {
      status.publish(earlier * kSlotsPerTile, Progress::kOwnSum, earlier + 1);
    }
  }
  __syncwarp();
  const unsigned found = sum_earlier_tiles(status, tile);
  if (threadIdx.x == 0) *sum = found;
}

}  // namespace

unsigned sum_seen_by(unsigned tile, unsigned finished) {
  const DeviceBuffer<char> scratch(look_back_bytes(tile + 1));
  const DeviceBuffer<unsigned> sum(1);
  const auto status = prepare_look_back<unsigned>(tile + 1, scratch.workspace(), nullptr);
  look_back_from<<<1, kWarpSize>>>(tile, finished, status, sum.data());
  COURSE_CHECK_LAUNCH();
  return sum.download()[0];
}

}  // namespace course::scan
