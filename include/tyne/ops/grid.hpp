// The values that fake quantisation rounds floats to.
#pragma once

#include <algorithm>

#include "tyne/ops/activation.hpp"
#include "tyne/tensor/result.hpp"

namespace tyne::ops {

/// As many values as `bits` can hold, from `low` to `high`, moved to include zero.
struct Grid {
  float low = -6;
  float high = 6;
  int bits = 8;
  bool narrow_range = false;  ///< one value fewer

  [[nodiscard]] constexpr float steps() const { return static_cast<float>((1 << bits) - (narrow_range ? 2 : 1)); }
  [[nodiscard]] constexpr float step() const { return (high - low) / steps(); }
  [[nodiscard]] constexpr Activation ends() const {
    const float first = narrow_range ? 1 : 0;
    const float zero = static_cast<float>(round_to_steps(std::clamp(first - low / step(), first, first + steps())));
    return {(first - zero) * step(), (first + steps() - zero) * step()};
  }

  [[nodiscard]] constexpr Status check() const {
    if (bits < 2 || bits > 16) return fail("takes 2 to 16 bits, not ", bits);
    constexpr float most = 1e30F;
    if (!(low > -most && high < most && high - low > 1 / most)) return fail("needs a finite range that is not empty");
    return {};
  }

  float operator()(float x) const {
    const float first = unfused(ends().low);
    const float bounded = std::min(std::max(first, x), ends().high);
    return unfused(static_cast<float>(round_to_steps((bounded - first) * (1 / step()))) * step()) + first;
  }
};

}  // namespace tyne::ops
