// Float depthwise convolution with the common filters, straight from the model's own tensors.
//
// The general kernel stages its input and loads it once for every tap. Here a tile is a run of pixels in one row, for
// one vector of channels, so that an input is loaded once for all the taps of a filter's row.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "tyne/kernels/buffers.hpp"
#include "tyne/kernels/coding.hpp"
#include "tyne/kernels/conv/plan.hpp"

namespace tyne::kernels {

struct SlidingDepthwise {
  static constexpr std::string_view name = "sliding";

  /// What a tile has as constants. All are along a row.
  struct Tile {
    int taps;
    int stride;
    int pixels;
  };

  Tile kind;
  Window window;
  int channels;
  bool has_bias;
  Bounds bounds;

  static constexpr std::optional<SlidingDepthwise> plan(const ConvShape& shape, bool has_bias, Bounds bounds,
                                                        const simd::Traits& target) {
    const WindowAxis& x = shape.window.x;
    const bool is_depthwise = shape.groups == shape.inputs && shape.inputs == shape.outputs;
    const bool has_tile = (x.taps == 3 || x.taps == 5) && x.stride <= 2 && x.dilation == 1 && x.output >= least_pixels;
    if (!target.affords_special_cases() || !is_depthwise || !has_tile || shape.inputs < target.lanes)
      return std::nullopt;
    if (x.padding > x.taps / 2 || x.span(x.output) - x.padding - x.input > x.taps / 2) return std::nullopt;
    const int pixels = divide_up(x.output, divide_up(x.output, most_pixels));
    return SlidingDepthwise{{x.taps, x.stride, pixels}, shape.window, shape.inputs, has_bias, bounds};
  }

  [[nodiscard]] constexpr Needs needs() const {
    const std::int64_t outputs = std::int64_t{channels} * window.batches * window.y.output * window.x.output;
    return {.work = outputs * 2 * window.y.taps * window.x.taps};
  }

  template <simd::Target T>
  TYNE_INLINE void run(const Buffers& buffers) const {
    constexpr int widths = most_pixels - least_pixels + 1;
    simd::unroll<T::traits.affords_special_cases() ? 4 * widths : 0>([&](auto index) TYNE_INLINE_LAMBDA {
      constexpr Tile tile{3 + index / widths / 2 * 2, 1 + index / widths % 2, least_pixels + index % widths};
      if (kind.taps == tile.taps && kind.stride == tile.stride && kind.pixels == tile.pixels) run_as<T, tile>(buffers);
    });
  }

  /// The last tile of a row, and the last vector of a pixel, step back over their neighbours.
  template <simd::Target T, Tile Form>
  [[gnu::noinline]] void run_as(const Buffers& buffers) const {
    constexpr int lanes = T::traits.lanes;
    const auto [batches, y, x] = window;
    const std::ptrdiff_t pixel = channels;
    const Coder<T, float> coder(bounds);
    const float* const bias = has_bias ? buffers.in<float>(2) : nullptr;
    const Interval own = buffers.part.of<T>(batches * y.output);
    for (int row = own.first; row < own.last; ++row) {
      const int top = y.source(row % y.output);
      Interval taps{0, y.taps};
      while (taps.size() > 0 && top + taps.first * y.dilation < 0) ++taps.first;
      while (taps.size() > 0 && top + (taps.last - 1) * y.dilation >= y.input) --taps.last;
      const std::ptrdiff_t first_row = row / y.output * y.input + top + taps.first * y.dilation;
      for (int start = 0; start < x.output; start += Form.pixels) {
        const int left = std::min(start, x.output - Form.pixels);
        const Interval real{-x.source(left), x.input - x.source(left)};
        for (std::ptrdiff_t next = 0; next < pixel; next += lanes) {
          const std::ptrdiff_t channel = std::min(next, pixel - lanes);
          std::array<typename T::Floats, Form.pixels> sums;
          TYNE_UNROLL
          for (auto& sum : sums) sum = bias != nullptr ? T::load(bias + channel) : typename T::Floats(0.0F);
          std::ptrdiff_t corner = (first_row * x.input + x.source(left)) * pixel + channel;
          for (std::ptrdiff_t tap = taps.first; tap < taps.last; ++tap, corner += pixel * x.input * y.dilation) {
            add_row<T, Form>(sums, buffers.in<float>(), corner,
                             buffers.in<float>(1) + tap * Form.taps * pixel + channel, pixel, real);
          }
          simd::from_memory(coder).encode_all(sums);
          float* to = buffers.out<float>() + (std::ptrdiff_t{row} * x.output + left) * pixel + channel;
          TYNE_UNROLL
          for (int i = 0; i < Form.pixels; ++i, to = simd::as_base(to + pixel)) T::store(to, sums[i]);
        }
      }
    }
  }

 private:
  static constexpr int least_pixels = 3;
  static constexpr int most_pixels = 8;

  /// Adds one row of the filter. The tile's inputs start at `corner`, and those outside `real` are padding.
  template <simd::Target T, Tile Form>
  TYNE_INLINE static void add_row(std::array<typename T::Floats, Form.pixels>& sums, const float* input,
                                  std::ptrdiff_t corner, const float* filter, std::ptrdiff_t pixel, Interval real) {
    std::array<typename T::Floats, Form.taps> weights;
    filter = simd::as_base(filter);
    TYNE_UNROLL
    for (int tap = 0; tap < Form.taps; ++tap) weights[tap] = T::load_once(filter + tap * pixel);
    constexpr int inputs = (Form.pixels - 1) * Form.stride + Form.taps;
    constexpr int always_real = Form.taps / 2;
    // Four inputs share a base, so that few registers hold all the offsets.
    const float* base = simd::as_base(input + (corner + always_real * pixel));
    TYNE_UNROLL
    for (int i = 0; i < inputs; ++i) {
      if (i < always_real && i < real.first) continue;
      if (i >= inputs - Form.taps / 2 && i >= real.last) break;
      const int from_base = (i - always_real) % 4;
      if (i > always_real && from_base == 0) base = simd::as_base(base + 4 * pixel);
      const typename T::Floats values = T::load_once(base + from_base * pixel);
      TYNE_UNROLL
      for (int tap = 0; tap < Form.taps; ++tap) {
        const int out = (i - tap) / Form.stride;
        if (i >= tap && (i - tap) % Form.stride == 0 && out < Form.pixels) {
          sums[out] = T::multiply_add(sums[out], values, weights[tap]);
        }
      }
    }
  }
};

}  // namespace tyne::kernels
