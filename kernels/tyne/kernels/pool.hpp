// Reduces the pixels under a window, a vector of channels at a time. Mean is a window too.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <string_view>

#include "tyne/kernels/buffers.hpp"
#include "tyne/kernels/coding.hpp"
#include "tyne/kernels/window.hpp"

namespace tyne::kernels {

// A reducer's `On<Target>` starts a state, adds pixels to it, and finishes it given their number.

template <simd::Lane E>
struct Maximum {
  using Element = E;
  static constexpr std::string_view name = "max";

  Coding<E> coding;

  template <simd::Target T>
  struct On {
    using Vector = simd::Vector<T, E>;
    Coder<T, E> coder;

    TYNE_INLINE explicit On(const Maximum& reducer) : coder(reducer.coding) {}
    TYNE_INLINE static Vector start() {
      constexpr E lowest = std::same_as<E, float> ? -std::numeric_limits<E>::infinity() : 0;
      return Vector(lowest);
    }
    TYNE_INLINE void add(Vector& largest, const Vector& pixel) const {
      if constexpr (std::same_as<E, float>) {
        largest = T::max(largest, pixel);
      } else {
        largest = T::max(largest, coder.flip(pixel));
      }
    }
    [[nodiscard]] TYNE_INLINE Vector finish(const Vector& largest, int /*count*/) const {
      return coder.encode(largest);
    }
  };
};

struct FloatAverage {
  using Element = float;
  static constexpr std::string_view name = "average";

  Bounds bounds;

  template <simd::Target T>
  struct On {
    using Floats = typename T::Floats;
    Coder<T, float> coder;

    TYNE_INLINE explicit On(const FloatAverage& reducer) : coder(reducer.bounds) {}
    TYNE_INLINE static Floats start() { return Floats(0.0F); }
    TYNE_INLINE static void add(Floats& sum, const Floats& pixel) { sum = sum + pixel; }
    [[nodiscard]] TYNE_INLINE Floats finish(const Floats& sum, int count) const {
      return coder.encode(T::divide(sum, Floats(static_cast<float>(count))));
    }
  };
};

/// Sums steps from the input's zero point.
template <simd::Target T>
struct CodeSum {
  Coder<T, std::uint8_t> input;
  Coder<T, std::uint8_t> output;

  TYNE_INLINE static simd::Widened<T> start() {
    const typename T::Ints zero(0);
    return {zero, zero, zero, zero};
  }
  TYNE_INLINE void add(simd::Widened<T>& sums, const typename T::Bytes& pixel) const {
    const simd::Widened<T> steps = input.decode(pixel);
    TYNE_UNROLL
    for (int q = 0; q < 4; ++q) sums[q] = sums[q] + steps[q];
  }
};

/// The average of the codes themselves, with ties away from code zero.
struct CodeAverage {
  using Element = std::uint8_t;
  static constexpr std::string_view name = "average";
  /// Up to here, truncating a float quotient equals integer division.
  static constexpr int max_count = 1 << 15;

  Codes codes;  ///< with a zero point of zero

  template <simd::Target T>
  struct On : CodeSum<T> {
    using Floats = typename T::Floats;

    TYNE_INLINE explicit On(const CodeAverage& reducer)
        : CodeSum<T>{Coder<T, Element>(reducer.codes), Coder<T, Element>(reducer.codes)} {}
    [[nodiscard]] TYNE_INLINE typename T::Bytes finish(simd::Widened<T> sums, int count) const {
      const int half_count = count / 2;
      const Floats half(static_cast<float>(half_count));
      TYNE_UNROLL
      for (auto& quarter : sums) {
        const Floats sum = T::to_floats(quarter);
        const Floats signed_half = T::clamp(sum * half, Floats(0.0F) - half, half);
        quarter = T::truncate(T::divide(sum + signed_half, Floats(static_cast<float>(count))));
      }
      return this->output.encode(sums);
    }
  };
};

/// A sum times a multiplier that includes the division.
struct RescaledSum {
  using Element = std::uint8_t;
  static constexpr std::string_view name = "rescaled sum";

  Codes input;
  Multiplier multiplier;
  Codes output;

  template <simd::Target T>
  struct On : CodeSum<T> {
    Rescaler<T> rescale;

    TYNE_INLINE explicit On(const RescaledSum& reducer)
        : CodeSum<T>{Coder<T, Element>(reducer.input), Coder<T, Element>(reducer.output)},
          rescale(reducer.multiplier) {}
    [[nodiscard]] TYNE_INLINE typename T::Bytes finish(simd::Widened<T> sums, int /*count*/) const {
      TYNE_UNROLL
      for (auto& quarter : sums) quarter = rescale(quarter);
      return this->output.encode(sums);
    }
  };
};

template <Formula Reducer>
struct Pool {
  static constexpr std::string_view name = Reducer::name;

  Window window;
  int channels;
  Reducer reducer;

  [[nodiscard]] constexpr Needs needs() const {
    const auto pixel_bytes = static_cast<std::int64_t>(channels * sizeof(typename Reducer::Element));
    // A ragged pixel's store runs over.
    return {.lead = window.lead(pixel_bytes, pixel_bytes, 1) + alignment};
  }

  template <simd::Target T>
  TYNE_INLINE void run(const Buffers& buffers) const {
    using E = typename Reducer::Element;
    const typename Reducer::template On<T> reduce(reducer);
    const std::ptrdiff_t pixel = channels;
    const std::ptrdiff_t row = window.x.input * pixel;
    const E* image = buffers.in<E>();
    const E* const input_end = image + window.batches * row * window.y.input;
    E* output = buffers.out<E>();
    const E* const output_end = output + window.batches * pixel * window.y.output * window.x.output;

    for (; image != input_end; image += row * window.y.input) {
      for (int out_y = 0; out_y < window.y.output; ++out_y) {
        const Interval ys = window.y.covered(out_y);
        for (int out_x = 0; out_x < window.x.output; ++out_x, output += pixel) {
          const Interval xs = window.x.covered(out_x);
          for (std::ptrdiff_t channel = 0; channel < pixel; channel += simd::width<T, E>) {
            auto state = reduce.start();
            for (int y = ys.first; y < ys.last; ++y) {
              for (int x = xs.first; x < xs.last; ++x) {
                reduce.add(state, load_before<T>(image + y * row + x * pixel + channel, input_end));
              }
            }
            store_before<T>(output + channel, reduce.finish(state, ys.size() * xs.size()), output_end);
          }
        }
      }
    }
  }
};

}  // namespace tyne::kernels
