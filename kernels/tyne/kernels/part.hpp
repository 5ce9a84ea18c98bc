// How threads divide a kernel's work.
#pragma once

#include <cstdint>

#include "tyne/simd/target.hpp"

namespace tyne::kernels {

/// The indices from `first` up to, but without, `last`.
struct Interval {
  int first;
  int last;

  [[nodiscard]] TYNE_INLINE constexpr int size() const { return last - first; }
};

/// A microcontroller should not pay in code for threads.
TYNE_INLINE constexpr bool has_parts(const simd::Traits& target) {
  return target.machine != simd::Machine::microcontroller;
}

/// Parts write no byte in common, so they can run side by side. Together they give the same result for any count.
struct Part {
  int index = 0;
  int count = 1;

  /// This part's share of so many items. It starts on a multiple of `grain`, and may be empty.
  template <simd::Target T>
  [[nodiscard]] TYNE_INLINE Interval of(std::int64_t items, int grain = 1) const {
    if (!has_parts(T::traits) || count == 1) return {0, static_cast<int>(items)};
    const std::int64_t grains = (items + grain - 1) / grain;
    const auto start = [&](int part) TYNE_INLINE_LAMBDA {
      const std::int64_t item = grains * part / count * grain;
      return static_cast<int>(item < items ? item : items);
    };
    return {start(index), start(index + 1)};
  }
};

}  // namespace tyne::kernels
