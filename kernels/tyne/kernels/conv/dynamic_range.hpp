// Quantises floats to int8 as a layer runs, by their own range.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "tyne/kernels/buffers.hpp"
#include "tyne/kernels/coding.hpp"
#include "tyne/kernels/steps.hpp"

namespace tyne::kernels {

/// A value's code is round(value * inverse) + zero_point.
struct DynamicScale {
  float scale = 1;
  float inverse = 1;
  std::int32_t zero_point = 0;
  std::int32_t lowest = -128;

  /// `low` is at most zero, and `high` at least.
  static constexpr DynamicScale of(float low, float high, bool asymmetric) {
    if (low == high) return {};
    if (!asymmetric) {
      const float reach = std::max(-low, high);
      return {.scale = reach / 127, .inverse = 127 / reach, .lowest = -127};
    }
    const double step = double{high - low} / 255;
    // The two differ only by rounding, which decides a range that is symmetric.
    const double zero = 128 - low / step < 127 + high / step ? -128 - low / step : 127 - high / step;
    const double bounded = std::min(std::max(-128.0, zero), 127.0);
    const auto scale = static_cast<float>(step);
    return {scale, scale > 0 ? 1 / scale : 0, static_cast<std::int32_t>(bounded + (bounded < 0 ? -0.5 : 0.5))};
  }

  [[nodiscard]] std::int8_t code(float value) const {
    return static_cast<std::int8_t>(
        CodeRange{lowest, 127}.clamp(round_to_steps(unfused(value * inverse)) + zero_point));
  }

  /// `flip` is 128 for codes that are stored as int8, and 0 for uint8.
  [[nodiscard]] constexpr Codes codes(std::uint8_t flip) const {
    return {flip, static_cast<std::uint8_t>(zero_point + 128), static_cast<std::uint8_t>(lowest + 128)};
  }
};

/// The range leaves NaN out, whose code is the lowest.
template <simd::Target T>
TYNE_FLATTEN DynamicScale quantize_by_range(const float* values, std::ptrdiff_t count, bool asymmetric,
                                            std::uint8_t flip, std::uint8_t* codes) {
  using Floats = typename T::Floats;
  constexpr std::ptrdiff_t lanes = T::traits.lanes;
  const auto for_each_block = [&](auto&& body) TYNE_INLINE_LAMBDA {
    std::array<Floats, 4> block;
    std::ptrdiff_t first = 0;
    for (; first + 4 * lanes <= count; first += 4 * lanes) {
      TYNE_UNROLL
      for (int q = 0; q < 4; ++q) block[q] = T::load(values + first + q * lanes);
      body(first, block);
    }
    if (first == count) return;
    TYNE_UNROLL
    for (int q = 0; q < 4; ++q) block[q] = load_before<T>(values + std::min(first + q * lanes, count), values + count);
    body(first, block);
  };

  Floats lows(0.0F);
  Floats highs(0.0F);
  for_each_block([&](std::ptrdiff_t /*first*/, const std::array<Floats, 4>& block) TYNE_INLINE_LAMBDA {
    const Floats zero(0.0F);
    lows = T::min(T::min(T::min(lows, block[0]), block[1]), T::min(T::min(zero, block[2]), block[3]));
    highs = T::max(T::max(T::max(highs, block[0]), block[1]), T::max(T::max(zero, block[2]), block[3]));
  });
  std::array<float, 2 * lanes> ends;
  T::store(ends.data(), lows);
  T::store(&ends[lanes], highs);
  for (int lane = 1; lane < lanes; ++lane) {
    ends[0] = std::min(ends[0], ends[lane]);
    ends[lanes] = std::max(ends[lanes], ends[lanes + lane]);
  }

  const DynamicScale scale = DynamicScale::of(ends[0], ends[lanes], asymmetric);
  const Coder<T, std::uint8_t> coder(scale.codes(flip));
  const Floats inverse(scale.inverse);
  for_each_block([&](std::ptrdiff_t first, const std::array<Floats, 4>& block) TYNE_INLINE_LAMBDA {
    simd::Widened<T> steps;
    TYNE_UNROLL
    for (int q = 0; q < 4; ++q) steps[q] = nearest_steps<T>(block[q] * inverse);
    store_before<T>(codes + first, coder.encode(steps), codes + count);
  });
  return scale;
}

}  // namespace tyne::kernels
