// Softmax along rows.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "tyne/kernels/buffers.hpp"
#include "tyne/kernels/coding.hpp"
#include "tyne/kernels/softmax_math.hpp"
#include "tyne/kernels/unary.hpp"

namespace tyne::kernels {

/// Folds a row, in any order. Both functions combine two values: whole vectors, and single lanes.
template <simd::Target T, simd::Lane E>
TYNE_INLINE E fold(const E* row, std::ptrdiff_t size, E start, auto&& fold_vectors, auto&& fold_lanes) {
  constexpr int width = simd::width<T, E>;
  E result = start;
  std::ptrdiff_t i = 0;
  if (size >= 2 * std::ptrdiff_t{width}) {
    simd::Vector<T, E> partial = T::load(row);
    for (i = width; i + width <= size; i += width) partial = fold_vectors(partial, T::load(row + i));
    std::array<E, width> lanes;
    T::store(lanes.data(), partial);
    for (const E lane : lanes) result = fold_lanes(result, lane);
  }
  for (; i < size; ++i) result = fold_lanes(result, row[i]);
  return result;
}

struct FloatSoftmax {
  static constexpr std::string_view name = "softmax";

  std::ptrdiff_t rows;
  std::ptrdiff_t length;
  float beta;

  template <simd::Target T>
  TYNE_INLINE void run(const Buffers& buffers) const {
    using Floats = typename T::Floats;
    const auto plus = [](const auto& a, const auto& b) TYNE_INLINE_LAMBDA { return a + b; };
    for (std::ptrdiff_t row = 0; row < rows; ++row) {
      const float* const input = buffers.in<float>() + row * length;
      float* const output = buffers.out<float>() + row * length;
      const Floats largest(fold<T>(
          input, length, input[0], [](const Floats& a, const Floats& b) TYNE_INLINE_LAMBDA { return T::max(a, b); },
          [](float a, float b) TYNE_INLINE_LAMBDA { return a < b ? b : a; }));
      const Floats factor(beta);
      map<T>(input, output, length, [&](const Floats& x) TYNE_INLINE_LAMBDA { return T::exp((x - largest) * factor); });
      const Floats share(1 / fold<T>(output, length, 0.0F, plus, plus));
      map<T>(output, output, length, [&](const Floats& x) TYNE_INLINE_LAMBDA { return x * share; });
    }
  }
};

/// The packed data is the exponential in Q0 of each distance, 0 to 255, below a row's largest code.
struct CodeSoftmax {
  static constexpr std::string_view name = "softmax";

  std::ptrdiff_t rows;
  std::ptrdiff_t length;
  Codes input;
  Codes output;

  [[nodiscard]] constexpr Needs needs() const {
    return {.packed_bytes = 256 * sizeof(std::int32_t),
            .scratch_bytes = round_up<std::size_t>(length, alignment) * sizeof(std::int32_t)};
  }

  template <simd::Target T>
  TYNE_INLINE void run(const Buffers& buffers) const {
    const auto* const table = reinterpret_cast<const std::int32_t*>(buffers.packed);
    auto* const exponentials = reinterpret_cast<std::int32_t*>(buffers.scratch);
    const Coder<T, std::uint8_t> coder(output);
    const std::ptrdiff_t count = length;
    const int flip = input.flip;
    const auto* codes = buffers.in<std::uint8_t>();
    auto* to = buffers.out<std::uint8_t>();
    for (const std::uint8_t* const end = to + rows * count; to != end; codes += count, to += count) {
      int largest = 0;
      for (std::ptrdiff_t i = 0; i < count; ++i) largest = largest < (codes[i] ^ flip) ? codes[i] ^ flip : largest;
      std::int64_t sum = 0;
      for (std::ptrdiff_t i = 0; i < count; ++i) {
        exponentials[i] = table[largest - (codes[i] ^ flip)];
        sum += softmax_term(exponentials[i]);
      }
      const Rescaler<T> normalise(normaliser<T>(sum));
      for (std::ptrdiff_t i = 0; i < count; i += simd::width<T, std::uint8_t>) {
        simd::Widened<T> steps;
        TYNE_UNROLL
        for (std::ptrdiff_t q = 0; q < 4; ++q) steps[q] = normalise(T::load(exponentials + i + q * T::traits.lanes));
        store_before<T>(to + i, coder.encode(steps), end);
      }
    }
  }

 private:
  /// A copy for each target, as no code may be shared between them.
  template <simd::Target T>
  [[gnu::flatten]] static Multiplier normaliser(std::int64_t sum) {
    return softmax_normaliser(sum);
  }
};

}  // namespace tyne::kernels
