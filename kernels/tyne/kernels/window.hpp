// The geometry of a window that slides over an NHWC tensor.
#pragma once

#include "tyne/simd/compiler.hpp"

namespace tyne::kernels {

/// The indices from `first` up to, but without, `last`.
struct Interval {
  int first;
  int last;

  [[nodiscard]] TYNE_INLINE constexpr int size() const { return last - first; }
};

struct WindowAxis {
  int input = 1;
  int output = 1;
  int taps = 1;
  int stride = 1;
  int dilation = 1;
  int padding = 0;  ///< before the first input

  /// The inputs that one output's taps stretch over.
  [[nodiscard]] TYNE_INLINE constexpr int span() const { return (taps - 1) * dilation + 1; }
  /// The inputs, padding included, that so many outputs stretch over.
  [[nodiscard]] TYNE_INLINE constexpr int span(int outputs) const { return (outputs - 1) * stride + span(); }
  [[nodiscard]] TYNE_INLINE constexpr bool is_padded() const { return padding > 0 || span(output) > input; }

  /// The input under a tap; outside [0, input) it is padding.
  [[nodiscard]] TYNE_INLINE constexpr int source(int out, int tap = 0) const {
    return out * stride - padding + tap * dilation;
  }
  [[nodiscard]] TYNE_INLINE constexpr bool contains(int index) const { return index >= 0 && index < input; }

  /// The real inputs under a window without dilation.
  [[nodiscard]] TYNE_INLINE constexpr Interval covered(int out) const {
    const int first = source(out);
    return {first < 0 ? 0 : first, first + taps < input ? first + taps : input};
  }
};

struct Window {
  int batches = 1;
  WindowAxis y{};
  WindowAxis x{};
};

}  // namespace tyne::kernels
