/// @file
/// Sixteen bytes of items from any address, loaded now and unpacked later.
#pragma once

#include <cuda_fp16.h>
#include <cuda_runtime.h>

#include <cstdint>
#include <cstring>

#include "course/arithmetic.hpp"
#include "course/pack.cuh"

namespace course::grid_reduction {

/// A pack of `T` as plain bits in whole registers. To unpack a load is to wait for it, so a thread starts
/// many of these before it calls items() on the first. The items are the same whatever their address.
template <typename T, bool kAligned>
class LoadedPack {
 public:
  /// Starts to load the items from `first` on, which must be aligned to 16 bytes if `kAligned`.
  /// Unaligned floats past the first `wanted` are not read: they may be partials that another block is
  /// writing.
  __device__ void load(const T* first, unsigned wanted = Pack<T>::kSize) {
    if constexpr (kAligned) {
      words_ = pack_at(reinterpret_cast<const unsigned*>(first));
    } else if constexpr (sizeof(T) == 4) {
#pragma unroll
      for (unsigned i = 0; i < 4; ++i) {
        if (i < wanted) words_.item[i] = __float_as_uint(first[i]);
      }
    } else {
      // Wherever eight halves start, six of them make three aligned words. That saves three of eight loads.
      const auto* const halves = reinterpret_cast<const std::uint16_t*>(first);
      odd_ = !is_aligned(first, 4);
#pragma unroll
      for (int i = 0; i < 3; ++i)
        words_.item[i] = reinterpret_cast<const unsigned*>(halves + (odd_ ? 1 : 0))[i];
      words_.item[3] = halves[odd_ ? 0 : 6];
      last_half_ = halves[7];
    }
  }

  /// The items, in order; zeros if nothing was loaded.
  __device__ Pack<T> items() const {
    Pack<unsigned> words = words_;
    if constexpr (!kAligned && sizeof(T) == 2) {
      const unsigned(&w)[4] = words_.item;
      const auto straddle = [](unsigned low, unsigned high) { return low >> 16 | high << 16; };
      words.item[3] |= last_half_ << 16;
      if (odd_)
        words = {{w[3] | w[0] << 16, straddle(w[0], w[1]), straddle(w[1], w[2]), straddle(w[2], last_half_)}};
    }
    Pack<T> pack;
    std::memcpy(static_cast<void*>(&pack), &words, sizeof(pack));
    return pack;
  }

 private:
  Pack<unsigned> words_ = {};
  unsigned last_half_ = 0;
  bool odd_ = false;
};

}  // namespace course::grid_reduction
