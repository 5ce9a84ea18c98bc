// Reduces the pixels under a window, a vector of channels at a time. A reduction over middle axes is a window too.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "tyne/kernels/buffers.hpp"
#include "tyne/kernels/reduce/reducers.hpp"
#include "tyne/kernels/window.hpp"

namespace tyne::kernels {

struct Pool {
  static constexpr std::string_view name = "pool";

  Window window;
  int channels;
  Statistic statistic;

  [[nodiscard]] constexpr Needs needs() const {
    const auto pixel_bytes = channels * static_cast<std::int64_t>(size_of(statistic.input.type));
    // A ragged pixel's store runs over.
    const std::int64_t input_bytes = pixel_bytes * window.batches * window.y.input * window.x.input;
    return {.lead = window.lead(pixel_bytes, pixel_bytes, 1) + alignment,
            .work = window.batches * window.y.output > 1 ? Needs::work_per_byte * input_bytes : 0};
  }

  template <simd::Target T>
  TYNE_INLINE void run(const Buffers& buffers) const {
    // A copy, which no store can change.
    const Pool self = *this;
    with_reducer<T>(statistic, [&](const auto& reducer) TYNE_INLINE_LAMBDA { self.sweep<T>(reducer, buffers); });
  }

 private:
  /// The pixels under one window.
  template <SweptElement E>
  struct Patch {
    const E* first;
    int height;
    int width;
    const E* input_end;
  };

  template <simd::Target T, Reducer R>
  TYNE_INLINE void sweep(const R& reducer, const Buffers& buffers) const {
    using E = typename R::Element;
    constexpr std::ptrdiff_t width = per_vector<T, E>;
    // Four registers of state use whole cache lines, and share the loop's cost.
    constexpr int group = 4 * T::traits.vector_bytes() / static_cast<int>(sizeof(typename R::State));
    const std::ptrdiff_t pixel = channels;
    const std::ptrdiff_t row = window.x.input * pixel;
    const E* const input_end = buffers.in<E>() + window.batches * row * window.y.input;
    const Interval own = buffers.part.of<T>(window.batches * window.y.output);
    E* output = buffers.out<E>() + own.first * pixel * window.x.output;
    const E* const output_end = output + own.size() * pixel * window.x.output;

    for (int out_row = own.first; out_row < own.last; ++out_row) {
      const E* const image = buffers.in<E>() + out_row / window.y.output * row * window.y.input;
      const Interval ys = window.y.covered(out_row % window.y.output);
      for (int out_x = 0; out_x < window.x.output; ++out_x, output += pixel) {
        const Interval xs = window.x.covered(out_x);
        const Patch<E> patch{image + ys.first * row + xs.first * pixel, ys.size(), xs.size(), input_end};
        std::ptrdiff_t channel = 0;
        if constexpr (T::traits.affords_special_cases() && group > 1) {
          for (; channel + (group - 1) * width < pixel; channel += group * width) {
            reduce_group<T, group>(reducer, patch, channel, output, output_end);
          }
        }
        for (; channel < pixel; channel += width) {
          auto state = R::start();
          for (int y = 0; y < patch.height; ++y) {
            const E* const first = patch.first + y * row + channel;
            accumulate<T>(reducer, state, patch.width, [&](std::ptrdiff_t x) TYNE_INLINE_LAMBDA {
              return load_before<T>(first + x * pixel, input_end);
            });
          }
          store_before<T>(output + channel, reducer.finish(state, patch.height * patch.width), output_end);
        }
      }
    }
  }

  /// Only the last of the vectors may be ragged.
  template <simd::Target T, int Vectors, Reducer R, SweptElement E>
  TYNE_INLINE void reduce_group(const R& reducer, const Patch<E>& patch, std::ptrdiff_t channel, E* output,
                                const E* output_end) const {
    constexpr std::ptrdiff_t width = per_vector<T, E>;
    std::array<typename R::State, Vectors> states;
    TYNE_UNROLL
    for (auto& state : states) state = R::start();
    for (std::ptrdiff_t y = 0; y < patch.height; ++y) {
      for (std::ptrdiff_t x = 0; x < patch.width; ++x) {
        const E* const values = patch.first + (y * window.x.input + x) * channels + channel;
        TYNE_UNROLL
        for (int v = 0; v < Vectors; ++v) {
          reducer.add(states[v], v + 1 < Vectors ? T::load(values + v * width)
                                                 : load_before<T>(values + v * width, patch.input_end));
        }
      }
    }
    TYNE_UNROLL
    for (int v = 0; v < Vectors; ++v) {
      const auto result = reducer.finish(states[v], patch.height * patch.width);
      E* const to = output + channel + v * width;
      v + 1 < Vectors ? T::store(to, result) : store_before<T>(to, result, output_end);
    }
  }
};

}  // namespace tyne::kernels
