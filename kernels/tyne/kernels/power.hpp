// Powers with one exponent.
#pragma once

#include <array>
#include <cstddef>
#include <string_view>

#include "tyne/kernels/coding.hpp"
#include "tyne/kernels/sweep.hpp"

namespace tyne::kernels {

/// Floats to the power of the second input's one value, which is read as the kernel runs.
struct Power {
  static constexpr std::string_view name = "power";

  std::ptrdiff_t size;
  Bounds bounds;

  static constexpr Needs needs() { return {.lead = 0}; }

  template <simd::Target T>
  TYNE_INLINE void run(const Buffers& buffers) const {
    using Floats = typename T::Floats;
    const Coder<T, float> coder(bounds);
    const float exponent = *buffers.in<float>(1);
    const auto apply = [&](const auto& power) TYNE_INLINE_LAMBDA {
      map<T>(buffers.in<float>(), buffers.out<float>(), size,
             [&](const Floats& x) TYNE_INLINE_LAMBDA { return coder.encode(power(x)); });
    };
    // Both quick ways lose digits as the exponent grows.
    const bool is_small = exponent >= -16 && exponent <= 16;
    if (!is_small) return apply([&](const Floats& x) TYNE_INLINE_LAMBDA { return by_library<T>(x, exponent); });
    if (exponent == 2) return apply([](const Floats& x) TYNE_INLINE_LAMBDA { return x * x; });
    if (exponent == 3) return apply([](const Floats& x) TYNE_INLINE_LAMBDA { return x * x * x; });
    const int whole = static_cast<int>(exponent);
    if (static_cast<float>(whole) == exponent) {
      return apply([&](const Floats& x) TYNE_INLINE_LAMBDA { return by_squaring<T>(x, whole); });
    }
    apply([&](const Floats& x) TYNE_INLINE_LAMBDA { return T::exp(T::log(x) * Floats(exponent)); });
  }

 private:
  template <simd::Target T>
  TYNE_INLINE static typename T::Floats by_squaring(const typename T::Floats& x, int exponent) {
    const typename T::Floats one(1.0F);
    auto square = exponent < 0 ? T::divide(one, x) : x;
    int bits = exponent < 0 ? -exponent : exponent;
    auto product = (bits & 1) != 0 ? square : one;
    while ((bits >>= 1) != 0) {
      square = square * square;
      if ((bits & 1) != 0) product = product * square;
    }
    return product;
  }

  template <simd::Target T>
  static typename T::Floats by_library(const typename T::Floats& x, float exponent) {
    std::array<float, T::traits.lanes> lanes;
    T::store(lanes.data(), x);
    for (float& lane : lanes) lane = __builtin_powf(lane, exponent);
    return T::load(lanes.data());
  }
};

}  // namespace tyne::kernels
