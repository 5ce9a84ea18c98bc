// Softmax of codes along rows, from tables.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "tyne/kernels/buffers.hpp"
#include "tyne/kernels/coding.hpp"
#include "tyne/kernels/softmax_math.hpp"

namespace tyne::kernels {

/// For 8-bit inputs, the packed data is the exponential in Q0 of each distance, 0 to 255, below a row's largest code;
/// for logarithms, each exponent in Q5 follows. For int16 it is the knots of both functions of `int16_softmax`.
struct CodeSoftmax {
  static constexpr std::string_view name = "softmax";
  static constexpr int distances = 256;

  enum class Form : std::uint8_t { shares, wide_shares, logarithms, int16 };

  Form form;
  int rows;
  int length;
  Codes codes{};              ///< of an 8-bit result; the input has the same flip
  Multiplier to_exp_steps{};  ///< for int16

  [[nodiscard]] constexpr Needs needs() const {
    if (form == Form::int16) return {.packed_bytes = sizeof(std::int16_t) * 2 * softmax_knots};
    return {.packed_bytes = sizeof(std::int32_t) * distances * (form == Form::logarithms ? 2 : 1),
            .scratch_bytes = round_up<std::size_t>(length, alignment) * sizeof(std::int32_t)};
  }

  template <simd::Target T>
  TYNE_INLINE void run(const Buffers& buffers) const {
    const auto* const table = reinterpret_cast<const std::int32_t*>(buffers.packed);
    auto* const exponentials = reinterpret_cast<std::int32_t*>(buffers.scratch);
    const std::ptrdiff_t count = length;
    const std::ptrdiff_t size = rows * count;
    if (form == Form::int16) return run_int16<T>(buffers, size);
    const int flip = codes.flip;
    for (std::ptrdiff_t first = 0; first != size; first += count) {
      const std::uint8_t* const row = buffers.in<std::uint8_t>() + first;
      int largest = 0;
      for (std::ptrdiff_t i = 0; i < count; ++i) largest = largest < (row[i] ^ flip) ? row[i] ^ flip : largest;
      std::int64_t sum = 0;
      for (std::ptrdiff_t i = 0; i < count; ++i) {
        exponentials[i] = table[largest - (row[i] ^ flip)];
        sum += softmax_term(exponentials[i]);
      }
      if (form == Form::shares) {
        write_shares<T>(exponentials, sum, buffers.out<std::uint8_t>() + first, buffers.out<std::uint8_t>() + size);
      } else if (form == Form::wide_shares) {
        write_wide_shares<T>(exponentials, sum, buffers.out<std::int16_t>() + first);
      } else {
        write_logarithms<T>(row, table + distances + largest, sum, buffers.out<std::uint8_t>() + first);
      }
    }
  }

 private:
  template <simd::Target T>
  TYNE_INLINE void write_shares(const std::int32_t* exponentials, std::int64_t sum, std::uint8_t* to,
                                const std::uint8_t* end) const {
    const Coder<T, std::uint8_t> coder(codes);
    const Rescaler<T> normalise(normaliser<T>(sum));
    for (std::ptrdiff_t i = 0; i < length; i += simd::width<T, std::uint8_t>) {
      simd::Widened<T> steps;
      TYNE_UNROLL
      for (std::ptrdiff_t q = 0; q < 4; ++q) steps[q] = normalise(T::load(exponentials + i + q * T::traits.lanes));
      store_before<T>(to + i, coder.encode(steps), end);
    }
  }

  // Scalar arithmetic is flattened into a copy for each target, as no code may be shared between them.

  template <simd::Target T>
  TYNE_FLATTEN static Multiplier normaliser(std::int64_t sum) {
    return softmax_normaliser<8>(sum);
  }

  template <simd::Target T>
  TYNE_FLATTEN void write_wide_shares(const std::int32_t* exponentials, std::int64_t sum, std::int16_t* to) const {
    const Multiplier factor = softmax_normaliser<16>(sum);
    for (int i = 0; i < length; ++i) to[i] = wide_share(exponentials[i], factor);
  }

  /// `exponent_of_zero` is the table's entry for the lowest code.
  template <simd::Target T>
  TYNE_FLATTEN void write_logarithms(const std::uint8_t* row, const std::int32_t* exponent_of_zero, std::int64_t sum,
                                     std::uint8_t* to) const {
    const std::int32_t log_sum = log_of_sum(sum);
    const int flip = codes.flip;
    for (int i = 0, count = length; i < count; ++i) {
      to[i] = static_cast<std::uint8_t>((255 - log_share_depth(*(exponent_of_zero - (row[i] ^ flip)), log_sum)) ^ flip);
    }
  }

  template <simd::Target T>
  TYNE_FLATTEN void run_int16(const Buffers& buffers, std::ptrdiff_t size) const {
    const auto* const knots = reinterpret_cast<const std::int16_t*>(buffers.packed);
    for (std::ptrdiff_t first = 0; first != size; first += length) {
      int16_softmax(
          buffers.in<std::int16_t>() + first, buffers.out<std::int16_t>() + first, length, to_exp_steps,
          [&](int knot) TYNE_INLINE_LAMBDA { return knots[knot]; },
          [&](int knot) TYNE_INLINE_LAMBDA { return knots[softmax_knots + knot]; });
    }
  }
};

}  // namespace tyne::kernels
