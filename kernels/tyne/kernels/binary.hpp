// Element-wise operations on two tensors that broadcast against each other.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "tyne/kernels/buffers.hpp"
#include "tyne/kernels/coding.hpp"
#include "tyne/kernels/loop_nest.hpp"

namespace tyne::kernels {

enum class Arithmetic : std::uint8_t { add, multiply, prelu };

template <Arithmetic arithmetic>
struct FloatArithmetic {
  using Element = float;
  static constexpr std::string_view name = "broadcast";

  Bounds bounds;

  template <simd::Target T>
  struct On {
    using Floats = typename T::Floats;
    Coder<T, float> coder;

    TYNE_INLINE explicit On(const FloatArithmetic& formula) : coder(formula.bounds) {}
    TYNE_INLINE Floats operator()(const Floats& a, const Floats& b) const {
      if constexpr (arithmetic == Arithmetic::add) return coder.encode(a + b);
      if constexpr (arithmetic == Arithmetic::multiply) return coder.encode(a * b);
      return coder.encode(T::max(a, Floats(0.0F)) + T::min(a, Floats(0.0F)) * b);
    }
  };
};

/// The multipliers of a quantised operation. With a and b as steps from their zero points:
///     add       third(first(a << add_headroom) + second(b << add_headroom))
///     multiply  first(a * b)
///     prelu     a >= 0 ? first(a) : second(a * b)
struct Multipliers {
  Multiplier first{};
  Multiplier second{};
  Multiplier third{};
};

inline constexpr int add_headroom = 20;

template <Arithmetic arithmetic>
struct CodeArithmetic {
  using Element = std::uint8_t;
  static constexpr std::string_view name = "broadcast";

  Codes a;
  Codes b;
  Codes output;
  Multipliers multipliers;

  template <simd::Target T>
  struct On {
    using Bytes = typename T::Bytes;
    using Ints = typename T::Ints;
    Coder<T, Element> a, b, output;
    Rescaler<T> first, second, third;

    TYNE_INLINE explicit On(const CodeArithmetic& formula)
        : a(formula.a),
          b(formula.b),
          output(formula.output),
          first(formula.multipliers.first),
          second(formula.multipliers.second),
          third(formula.multipliers.third) {}

    TYNE_INLINE Bytes operator()(const Bytes& a_codes, const Bytes& b_codes) const {
      simd::Widened<T> steps = a.decode(a_codes);
      const simd::Widened<T> b_steps = b.decode(b_codes);
      TYNE_UNROLL
      for (int q = 0; q < 4; ++q) steps[q] = combine(steps[q], b_steps[q]);
      return output.encode(steps);
    }

    [[nodiscard]] TYNE_INLINE Ints combine(const Ints& x, const Ints& y) const {
      if constexpr (arithmetic == Arithmetic::add) return third(first(x << add_headroom) + second(y << add_headroom));
      if constexpr (arithmetic == Arithmetic::multiply) return first(x * y);
      return first(T::max(x, Ints(0))) + second(T::min(x, Ints(0)) * y);
    }
  };
};

template <Formula Operation>
struct Binary {
  static constexpr std::string_view name = Operation::name;

  LoopNest<2> loops;  ///< over the output, in order; along a row an input's stride is 1 or 0
  std::ptrdiff_t a_size;
  std::ptrdiff_t b_size;
  std::ptrdiff_t output_size;
  Operation operation;

  /// In place, unless a ragged row's store would run over into the next row's input.
  [[nodiscard]] constexpr Needs needs() const {
    const bool runs_over =
        loops.outer_count > 0 && loops.row.extent * sizeof(typename Operation::Element) % alignment != 0;
    if (a_size != output_size || runs_over) return {};
    return {.lead = 0};
  }

  template <simd::Target T>
  TYNE_INLINE void run(const Buffers& buffers) const {
    using E = typename Operation::Element;
    using Vector = simd::Vector<T, E>;
    const typename Operation::template On<T> combine(operation);
    const E* const a = buffers.in<E>(0);
    const E* const b = buffers.in<E>(1);
    E* output = buffers.out<E>();
    const E* const a_end = a + a_size;
    const E* const b_end = b + b_size;
    const E* const output_end = output + output_size;
    const auto row = loops.row;
    loops.for_each_row([&](const LoopNest<2>::Offsets& start) TYNE_INLINE_LAMBDA {
      for (std::ptrdiff_t i = 0; i < row.extent; i += simd::width<T, E>) {
        const Vector x = row.strides[0] != 0 ? load_before<T>(a + start[0] + i, a_end) : Vector(a[start[0]]);
        const Vector y = row.strides[1] != 0 ? load_before<T>(b + start[1] + i, b_end) : Vector(b[start[1]]);
        store_before<T>(output + i, combine(x, y), output_end);
      }
      output += row.extent;
    });
  }
};

}  // namespace tyne::kernels
