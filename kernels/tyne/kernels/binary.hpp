// Element-wise operations on tensors that broadcast against each other.
#pragma once

#include <cstdint>
#include <string_view>

#include "tyne/kernels/broadcast.hpp"
#include "tyne/kernels/quick_sum.hpp"
#include "tyne/kernels/steps.hpp"

namespace tyne::kernels {

/// CodeArithmetic has those up to `squared_difference`, and FloatArithmetic those up to `greater_equal`.
enum class BinaryKind : std::uint8_t {
  add,
  sub,
  mul,
  prelu,
  maximum,
  minimum,
  squared_difference,
  div,
  equal,
  not_equal,
  less,
  less_equal,
  greater,
  greater_equal,
  pow,
  atan2,
  floor_div,
  floor_mod,
  bitwise_xor,
  right_shift,
  logical_and,
  logical_or,
};

constexpr bool is_comparison(BinaryKind kind) { return kind >= BinaryKind::equal && kind <= BinaryKind::greater_equal; }

/// Of numbers, or of vectors inside a target's `where`.
template <BinaryKind Kind>
  requires(is_comparison(Kind))
inline constexpr auto comparison = [](const auto& a, const auto& b) TYNE_INLINE_LAMBDA {
  if constexpr (Kind == BinaryKind::equal) return a == b;
  if constexpr (Kind == BinaryKind::not_equal) return !(a == b);
  if constexpr (Kind == BinaryKind::less) return a < b;
  if constexpr (Kind == BinaryKind::less_equal) return a <= b;
  if constexpr (Kind == BinaryKind::greater) return b < a;
  if constexpr (Kind == BinaryKind::greater_equal) return b <= a;
};

struct FloatArithmetic {
  static constexpr std::string_view name = "broadcast";

  BinaryKind kind;
  Broadcast<2> broadcast;
  Bounds bounds;

  [[nodiscard]] constexpr Needs needs() const { return broadcast.needs(); }

  template <simd::Target T>
  TYNE_INLINE void run(const Buffers& buffers) const {
    simd::with_constant<BinaryKind::greater_equal>(
        kind, [&]<BinaryKind Kind>() TYNE_INLINE_LAMBDA { run_as<T, Kind>(buffers); });
  }

  template <simd::Target T, BinaryKind Kind>
  TYNE_INLINE void run_as(const Buffers& buffers) const {
    using Floats = typename T::Floats;
    if constexpr (is_comparison(Kind)) {
      const auto truth = [](const Floats& a, const Floats& b) TYNE_INLINE_LAMBDA {
        return T::to_bits(T::where(comparison<Kind>, a, b, T::from_bits(typename T::Ints(1)), Floats(0.0F)));
      };
      broadcast.run<T, std::uint8_t, float, float>(buffers, [&](const auto& a, const auto& b) TYNE_INLINE_LAMBDA {
        return T::narrow(each_vector(truth, a, b), 0);
      });
    } else {
      const Coder<T, float> coder(bounds);
      broadcast.run<T, float, float, float>(buffers, [&](const Floats& a, const Floats& b) TYNE_INLINE_LAMBDA {
        return coder.encode(value<T, Kind>(a, b));
      });
    }
  }

 private:
  template <simd::Target T, BinaryKind Kind>
  TYNE_INLINE static typename T::Floats value(const typename T::Floats& a, const typename T::Floats& b) {
    using enum BinaryKind;
    if constexpr (Kind == add) return a + b;
    if constexpr (Kind == sub) return a - b;
    if constexpr (Kind == mul) return a * b;
    if constexpr (Kind == prelu) return T::where(simd::is_less, a, typename T::Floats(0.0F), a * b, a);
    if constexpr (Kind == maximum) return T::max(b, a);
    if constexpr (Kind == minimum) return T::min(b, a);
    if constexpr (Kind == squared_difference) return (a - b) * (a - b);
    if constexpr (Kind == div) return T::divide(a, b);
  }
};

/// With a and b as steps from their zero points, and x = first(a << headroom), y = second(b << headroom):
///     add, sub            third(x + y), third(x - y)
///     squared_difference  third((x - y)^2)
///     mul                 first(a * b)
///     prelu               a >= 0 ? first(a) : second(a * b)
/// Where x and y are used, the input with the larger scale has a multiplier of exactly one half.
struct Multipliers {
  Multiplier first{};
  Multiplier second{};
  Multiplier third{};
  std::int32_t headroom = 0;
};

/// For `maximum` and `minimum`, all three tensors have one scale and zero point.
template <CodeLane E>
struct CodeArithmetic {
  static constexpr std::string_view name = "broadcast";

  BinaryKind kind;
  Broadcast<2> broadcast;
  CodeFormat a_format;
  CodeFormat b_format;
  CodeFormat output_format;
  Multipliers multipliers;
  QuickSum quick{};  ///< of 8-bit add and sub

  [[nodiscard]] constexpr Needs needs() const { return broadcast.needs(); }

  template <simd::Target T>
  TYNE_INLINE void run(const Buffers& buffers) const {
    constexpr BinaryKind last = sizeof(E) == 1 ? BinaryKind::squared_difference : BinaryKind::minimum;
    simd::with_constant<last>(kind, [&]<BinaryKind Kind>() TYNE_INLINE_LAMBDA { run_as<T, Kind>(buffers); });
  }

  template <simd::Target T, BinaryKind Kind>
  TYNE_INLINE void run_as(const Buffers& buffers) const {
    using Bytes = typename T::Bytes;
    const StepCoder<T, E> a(a_format);
    const StepCoder<T, E> b(b_format);
    const StepCoder<T, E> output(output_format);
    const auto combine = formula<T, Kind>();
    const QuickSum::On<T> quick_sum(quick);
    broadcast.run<T, E, E, E>(buffers, [&](const Bytes& a_codes, const Bytes& b_codes) TYNE_INLINE_LAMBDA {
      if constexpr (simd::Lane<E> && (Kind == BinaryKind::maximum || Kind == BinaryKind::minimum)) {
        return output.encode(combine(output.flip(a_codes), output.flip(b_codes)));
      } else {
        if constexpr (simd::Lane<E> && (Kind == BinaryKind::add || Kind == BinaryKind::sub)) {
          simd::Widened<T> steps;
          if (quick_sum.settles(a.flip(a_codes), b.flip(b_codes), steps)) [[likely]]
            return output.encode(steps);
        }
        return output.encode(each_vector(combine, a.decode(a_codes), b.decode(b_codes)));
      }
    });
  }

 private:
  /// A function of steps, which holds its constants in registers.
  template <simd::Target T, BinaryKind Kind>
  [[nodiscard]] TYNE_INLINE auto formula() const {
    using enum BinaryKind;
    using Ints = typename T::Ints;
    if constexpr (Kind == maximum || Kind == minimum) {
      return [](const auto& a, const auto& b)
                 TYNE_INLINE_LAMBDA { return Kind == maximum ? T::max(a, b) : T::min(a, b); };
    } else if constexpr (Kind == mul) {
      return [first = Rescaler<T>(multipliers.first)](const Ints& a, const Ints& b)
                 TYNE_INLINE_LAMBDA { return first(a * b); };
    } else if constexpr (Kind == prelu) {
      return [first = Rescaler<T>(multipliers.first), second = Rescaler<T>(multipliers.second)](const Ints& a,
                                                                                                const Ints& b)
                 TYNE_INLINE_LAMBDA { return first(T::max(a, Ints(0))) + second(T::min(a, Ints(0)) * b); };
    } else {
      // A multiplier of one half is only a shorter shift.
      const bool halves_a = multipliers.first.exponent == 0;
      return [halves_a, finer = Rescaler<T>(halves_a ? multipliers.second : multipliers.first),
              third = Rescaler<T>(multipliers.third), headroom = Ints(multipliers.headroom),
              halved = Ints(multipliers.headroom - 1)](const Ints& a, const Ints& b) TYNE_INLINE_LAMBDA {
        const Ints coarse = T::shift_left(halves_a ? a : b, halved);
        const Ints fine = finer(T::shift_left(halves_a ? b : a, headroom));
        if constexpr (Kind == add) return third(coarse + fine);
        if constexpr (Kind == sub) return third(halves_a ? coarse - fine : fine - coarse);
        if constexpr (Kind == squared_difference) return third((coarse - fine) * (coarse - fine));
      };
    }
  }
};

/// The second input where the first, of bools, is true, and elsewhere the third.
struct Choice {
  static constexpr std::string_view name = "broadcast";

  Broadcast<3> broadcast;
  bool of_floats;  ///< or else of bytes

  [[nodiscard]] constexpr Needs needs() const { return broadcast.needs(); }

  template <simd::Target T>
  TYNE_INLINE void run(const Buffers& buffers) const {
    using Byte = std::uint8_t;
    using Bytes = typename T::Bytes;
    using Floats = typename T::Floats;
    const auto among_bytes = [](const Bytes& truth, const Bytes& a, const Bytes& b)
                                 TYNE_INLINE_LAMBDA { return b ^ ((a ^ b) & (Bytes(0) - truth)); };
    const auto one_float = [](const auto& truth, const Floats& a, const Floats& b) TYNE_INLINE_LAMBDA {
      return T::where(simd::is_less, Floats(0.0F), T::to_floats(truth), a, b);
    };
    const auto among_floats = [&](const Bytes& truth, const auto& a, const auto& b)
                                  TYNE_INLINE_LAMBDA { return each_vector(one_float, T::widen(truth), a, b); };
    if (of_floats) return broadcast.run<T, float, Byte, float, float>(buffers, among_floats);
    broadcast.run<T, Byte, Byte, Byte, Byte>(buffers, among_bytes);
  }
};

}  // namespace tyne::kernels
