// The attributes of operators that slide a window over an image.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <string_view>

#include "tyne/kernels/window.hpp"
#include "tyne/ops/call.hpp"

namespace tyne {

struct Size2d {
  int height = 1;
  int width = 1;
};

struct Padding {
  int top = 0;
  int bottom = 0;
  int left = 0;
  int right = 0;
  /// Instead, just enough for input / stride outputs, rounded up; an odd pixel goes after the input.
  bool same = false;
};

inline constexpr Padding valid{};
inline constexpr Padding same{.same = true};

namespace ops {

struct Sliding {
  Size2d taps;
  Size2d stride;
  Size2d dilation;
  Padding padding;

  /// `input` is NHWC.
  constexpr Status check(const Shape& input, std::string_view role = "input") const {
    TYNE_TRY(check_attributes());
    for (const Axis& axis : {vertical(input), horizontal(input)}) {
      if (std::max({axis.span, axis.padded(), axis.stride}) > max_extent) {
        return fail("the window or the padded ", role, " is over the limit of ", max_extent, " pixels a side");
      }
      if (axis.span > axis.padded()) {
        return fail("a window of ", vertical(input).span, "x", horizontal(input).span, " does not fit the ", role, " ",
                    input);
      }
    }
    return {};
  }

  /// Of a transposed window. `size` is the output's; where it is 0, the output is as large as the windows cover,
  /// or for `same` padding, input * stride.
  [[nodiscard]] constexpr Result<Shape> transposed_shape(const Shape& input, Size2d size, int channels) const {
    const auto extent = [&](const Axis& axis, int given) {
      if (given != 0) return checked_extent(given);
      if (padding.same) return checked_extent(axis.input * axis.stride);
      return checked_extent(
          std::max<std::int64_t>((axis.input - 1) * axis.stride + axis.span - axis.before - axis.after, 0));
    };
    TYNE_TRY(check_attributes());
    const Result<int> height = extent(vertical(input), size.height);
    TYNE_TRY(height);
    const Result<int> width = extent(horizontal(input), size.width);
    TYNE_TRY(width);
    const Shape output{input[0], *height, *width, channels};
    if (std::min(*height, *width) < 1) return fail("the input ", input, " cannot give an output of ", output);
    TYNE_TRY(check(output, "output"));
    return output;
  }

  // The rest need `check` to have passed.

  [[nodiscard]] constexpr kernels::Window window(const Shape& input) const {
    return {input[0], vertical(input).resolve(taps.height, dilation.height),
            horizontal(input).resolve(taps.width, dilation.width)};
  }

  /// The padding is that of the window which leads from the output to the input.
  [[nodiscard]] constexpr kernels::Window transposed_window(const Shape& input, const Shape& output) const {
    const kernels::Window back = window(output);
    return {input[0],
            {input[1], output[1], taps.height, stride.height, back.y.dilation, back.y.padding},
            {input[2], output[2], taps.width, stride.width, back.x.dilation, back.x.padding}};
  }

  [[nodiscard]] constexpr Shape output_shape(const Shape& input, int channels) const {
    const kernels::Window resolved = window(input);
    return {input[0], resolved.y.output, resolved.x.output, channels};
  }

  [[nodiscard]] constexpr Padding explicit_padding(const Shape& input) const {
    const Axis y = vertical(input);
    const Axis x = horizontal(input);
    return {static_cast<int>(y.before), static_cast<int>(y.after), static_cast<int>(x.before),
            static_cast<int>(x.after)};
  }

 private:
  static constexpr std::int64_t max_extent = 1 << 29;

  constexpr Status check_attributes() const {
    if (std::min({taps.height, taps.width, stride.height, stride.width, dilation.height, dilation.width}) < 1) {
      return fail("the window, the stride and the dilation must be at least 1");
    }
    if (std::min({padding.top, padding.bottom, padding.left, padding.right}) < 0) {
      return fail("the padding must not be negative");
    }
    return {};
  }

  struct Axis {
    std::int64_t input, span, stride, before, after;

    [[nodiscard]] constexpr std::int64_t padded() const { return before + input + after; }
    [[nodiscard]] constexpr kernels::WindowAxis resolve(int tap_count, int tap_distance) const {
      return {.input = static_cast<int>(input),
              .output = static_cast<int>((padded() - span) / stride + 1),
              .taps = tap_count,
              .stride = padded() - span < stride ? 1 : static_cast<int>(stride),
              .dilation = tap_count == 1 ? 1 : tap_distance,
              .padding = static_cast<int>(before)};
    }
  };

  [[nodiscard]] constexpr Axis with_padding(Axis axis) const {
    if (!padding.same) return axis;
    const std::int64_t outputs = kernels::divide_up(axis.input, axis.stride);
    const std::int64_t total = std::max<std::int64_t>((outputs - 1) * axis.stride + axis.span - axis.input, 0);
    return {axis.input, axis.span, axis.stride, total / 2, total - total / 2};
  }
  [[nodiscard]] constexpr Axis vertical(const Shape& input) const {
    return with_padding(
        {input[1], std::int64_t{taps.height - 1} * dilation.height + 1, stride.height, padding.top, padding.bottom});
  }
  [[nodiscard]] constexpr Axis horizontal(const Shape& input) const {
    return with_padding(
        {input[2], std::int64_t{taps.width - 1} * dilation.width + 1, stride.width, padding.left, padding.right});
  }
};

/// Calls `body(batch, y, x, pixel)` for every output pixel, in order.
void for_each_output(const kernels::Window& window, std::invocable<int, int, int, std::ptrdiff_t> auto&& body) {
  std::ptrdiff_t pixel = 0;
  for (int batch = 0; batch < window.batches; ++batch) {
    for (int y = 0; y < window.y.output; ++y) {
      for (int x = 0; x < window.x.output; ++x) body(batch, y, x, pixel++);
    }
  }
}

constexpr std::ptrdiff_t input_pixel(const kernels::Window& window, int batch, int y, int x) {
  return (std::ptrdiff_t{batch} * window.y.input + y) * window.x.input + x;
}

}  // namespace ops

}  // namespace tyne
