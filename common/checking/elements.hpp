/// @file
/// Treats the course's element types alike on the host, the 16-bit floats included.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <cstdint>
#include <cstring>
#include <type_traits>

namespace course {

/// Whether `T` is one of the two 16-bit floats, which convert by way of `float`.
template <typename T>
constexpr bool kIsSmallFloat = std::is_same_v<T, __half> || std::is_same_v<T, __nv_bfloat16>;

/// Converts between any two element types, rounding to nearest where `To` is a float.
template <typename To, typename From>
To element_cast(From value) {
  using Between = std::conditional_t<kIsSmallFloat<To> || kIsSmallFloat<From>, float, From>;
  return static_cast<To>(static_cast<Between>(value));
}

/// The `T` that is stored as the low bytes of `bits`.
template <typename T>
T from_bits(std::uint64_t bits) {
  T value{};
  std::memcpy(static_cast<void*>(&value), &bits, sizeof(T));
  return value;
}

/// The bytes of `value`, as a number.
template <typename T>
std::uint64_t to_bits(T value) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof(T));
  return bits;
}

}  // namespace course
