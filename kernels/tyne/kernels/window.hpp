// The geometry of a window that slides over an NHWC tensor.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "tyne/kernels/part.hpp"
#include "tyne/simd/compiler.hpp"

namespace tyne::kernels {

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

  /// How far the input must start after the output for a kernel that writes rows in order, and that may
  /// still read the inputs of the last `lag` rows that it has written.
  [[nodiscard]] constexpr std::size_t lead(std::int64_t input_pixel_bytes, std::int64_t output_pixel_bytes,
                                           int lag) const {
    const std::int64_t input_row = x.input * input_pixel_bytes;
    const std::int64_t output_row = x.output * output_pixel_bytes;
    // The gap is linear in the rows written, but for a bend where the window leaves the padding.
    const int bend = y.padding / y.stride + lag;
    std::int64_t gap = 0;
    for (const int rows : {bend, bend + 1, y.output}) {
      const int written = std::min(rows, y.output);
      gap = std::max(gap, written * output_row - std::clamp(y.source(written - lag), 0, y.input) * input_row);
    }
    const std::int64_t gain_per_image = y.output * output_row - y.input * input_row;
    return static_cast<std::size_t>(gap + (batches - 1) * std::max<std::int64_t>(gain_per_image, 0));
  }
};

}  // namespace tyne::kernels
