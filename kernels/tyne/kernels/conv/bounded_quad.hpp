// What a lane's weights in one quad of a bounded panel may be.
//
// Each 16-bit sum takes a pair of weights from each of two steps, times operands of up to 255. It cannot overflow if
// the positive weights add up to 128 at most, and so do the negative ones.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

#include "tyne/simd/compiler.hpp"

namespace tyne::kernels {

using QuadWeights = std::array<std::int16_t, 16>;

/// A quick test that nearly all small weights pass: the magnitudes in each sum add up to less than 128.
TYNE_INLINE bool is_surely_bounded(QuadWeights weights) {
  for (std::int16_t& weight : weights) weight = std::max<std::int16_t>(weight, -weight);
  const auto steps = std::bit_cast<std::array<std::uint64_t, 4>>(weights);
  const auto sums = [](std::uint64_t two_steps) { return two_steps + (two_steps >> 16); };
  return ((sums(steps[0] + steps[1]) | sums(steps[2] + steps[3])) & 0x0000'FF80'0000'FF80) == 0;
}

inline QuadWeights cut_to_bounds(QuadWeights weights) {
  for (const int first : {0, 2, 8, 10}) {
    int most = 128;
    int least = -128;
    TYNE_UNROLL
    for (const int index : {first, first + 1, first + 4, first + 5}) {
      const int weight = std::min(std::max<int>(weights[index], least), most);
      most -= std::max(weight, 0);
      least -= std::min(weight, 0);
      weights[index] = static_cast<std::int16_t>(weight);
    }
  }
  return weights;
}

}  // namespace tyne::kernels
