// Functions of one value: a formula for floats, a table for 8 bits, and a table with interpolation for 16.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "tyne/kernels/steps.hpp"
#include "tyne/kernels/sweep.hpp"
#include "tyne/simd/exponential.hpp"
#include "tyne/simd/sigmoid.hpp"

namespace tyne::kernels {

/// FloatFunction has those up to `tanh`.
enum class UnaryKind : std::uint8_t {
  abs,
  ceil,
  elu,
  exp,
  fake_quant,
  floor,
  gelu,
  gelu_tanh,
  hard_swish,
  leaky_relu,
  log,
  logistic,
  neg,
  relu,
  round,
  rsqrt,
  sign,
  sqrt,
  square,
  swish,
  tanh,
  cos,
  sin,
  logical_not,
};

/// The tanh form of GELU is x * logistic(2 * gain * (x + cubic * x^3)).
inline constexpr float gelu_gain = 0.7978846F;
inline constexpr float gelu_cubic = 0.044715F;

struct FloatFunction {
  static constexpr std::string_view name = "function";

  UnaryKind kind;
  std::ptrdiff_t size;
  Bounds bounds;  ///< of relu and fake_quant
  float factor;   ///< leaky_relu's slope, or fake_quant's step

  [[nodiscard]] constexpr Needs needs() const { return Needs::elementwise(size * 4); }

  template <simd::Target T>
  TYNE_INLINE void run(const Buffers& buffers) const {
    simd::with_constant<UnaryKind::tanh>(kind, [&]<UnaryKind Kind>() TYNE_INLINE_LAMBDA { run_as<T, Kind>(buffers); });
  }

  template <simd::Target T, UnaryKind Kind>
  TYNE_INLINE void run_as(const Buffers& buffers) const {
    // The copy tells the compiler that no store changes the constants.
    sweep_part<T, float>(buffers, size, [copy = *this](const typename T::Floats& x) TYNE_INLINE_LAMBDA {
      return copy.value<T, Kind>(x);
    });
  }

  template <simd::Target T, UnaryKind Kind>
  [[nodiscard]] TYNE_INLINE typename T::Floats value(const typename T::Floats& x) const {
    using enum UnaryKind;
    using Floats = typename T::Floats;
    using simd::is_less;
    const Floats zero(0.0F);
    const Floats one(1.0F);
    if constexpr (Kind == abs) return T::abs(x);
    if constexpr (Kind == ceil) return T::round(x) + T::where(is_less, T::round(x), x, one, Floats(-0.0F));
    if constexpr (Kind == elu) return simd::elu<T>(x);
    if constexpr (Kind == exp) return T::exp(x);
    if constexpr (Kind == floor) return T::round(x) - T::where(is_less, x, T::round(x), one, zero);
    if constexpr (Kind == gelu) return simd::gelu<T>(x);
    if constexpr (Kind == hard_swish) return x * Floats(1.0F / 6) * T::clamp(x + Floats(3.0F), zero, Floats(6.0F));
    if constexpr (Kind == leaky_relu) return T::where(is_less, x, zero, x * Floats(factor), x);
    if constexpr (Kind == log) return T::log(x);
    if constexpr (Kind == logistic) return simd::logistic<T>(x);
    if constexpr (Kind == neg) return Floats(-0.0F) - x;
    if constexpr (Kind == relu) return T::clamp(x, Floats(bounds.low), Floats(bounds.high));
    if constexpr (Kind == round) return T::round(x);
    if constexpr (Kind == rsqrt) return T::divide(one, T::sqrt(x));
    if constexpr (Kind == sign) return T::where(is_less, zero, x, one, T::where(is_less, x, zero, Floats(-1.0F), x));
    if constexpr (Kind == sqrt) return T::sqrt(x);
    if constexpr (Kind == square) return x * x;
    if constexpr (Kind == swish) return simd::logistic<T>(x, x);
    if constexpr (Kind == tanh) return simd::tanh<T>(x);
    if constexpr (Kind == gelu_tanh) {
      return simd::logistic<T>(x * simd::polynomial<T>(x * x, 2 * gelu_gain, 2 * gelu_gain * gelu_cubic), x);
    }
    if constexpr (Kind == fake_quant) {
      const Floats low(bounds.low);
      const Floats steps = (T::min(T::max(low, x), Floats(bounds.high)) - low) * Floats(1 / factor);
      return T::multiply_add(low, T::to_floats(nearest_steps<T>(steps)), Floats(factor));
    }
  }
};

/// Any function of an 8-bit value. The packed data is its result for each stored byte.
struct Lookup {
  static constexpr std::string_view name = "lookup";

  std::ptrdiff_t size;

  [[nodiscard]] constexpr Needs needs() const { return Needs::elementwise(size, 256); }

  template <simd::Target T>
  TYNE_INLINE void run(const Buffers& buffers) const {
    sweep_part<T, std::uint8_t>(buffers, size,
                                typename T::ByteTable(reinterpret_cast<const std::uint8_t*>(buffers.packed)));
  }
};

/// A smooth function of a 16-bit value, as straight lines between knots. The packed data is each knot's height as a
/// uint16, around 32768. A negative position reads the table backwards and upside down.
struct Interpolation {
  static constexpr std::string_view name = "interpolate";

  std::ptrdiff_t size;
  // A code's position is (code * multiplier + offset) >> shift.
  std::int32_t multiplier = 1;
  std::int32_t offset = 32768;
  std::int32_t shift = 0;
  std::int32_t fraction_bits = 7;  ///< of a position
  std::int32_t knots = 513;
  std::int32_t output_shift = 7;
  std::int32_t centre = 0;  ///< the result for a height of 32768

  /// Codes are clamped to this, which keeps their positions from overflowing.
  [[nodiscard]] TYNE_INLINE constexpr std::int32_t code_limit() const { return multiplier < 32768 ? 32768 : 4096; }
  [[nodiscard]] TYNE_INLINE constexpr std::int32_t last_position() const { return ((knots - 1) << fraction_bits) - 1; }
  /// Takes away the middle height, and rounds.
  [[nodiscard]] TYNE_INLINE constexpr std::int32_t bias() const {
    return (1 << (output_shift - 1)) - (32768 << fraction_bits);
  }

  [[nodiscard]] constexpr Needs needs() const { return Needs::elementwise(size * 2, knots * sizeof(std::uint16_t)); }

  template <simd::Target T>
  TYNE_INLINE void run(const Buffers& buffers) const {
    using Ints = typename T::Ints;
    const auto* const heights = reinterpret_cast<const std::uint16_t*>(buffers.packed);
    const auto value = [heights, line = *this](const Ints& code) TYNE_INLINE_LAMBDA {
      const Ints bounded = T::clamp(code, Ints(-line.code_limit()), Ints(line.code_limit()));
      const Ints position = T::shift_right(bounded * Ints(line.multiplier) + Ints(line.offset), Ints(line.shift));
      const Ints sign = T::shift_right(position, Ints(31));
      const Ints distance = T::min((position ^ sign) - sign, Ints(line.last_position()));
      const Ints pair = T::lookup_pairs(T::shift_right(distance, Ints(line.fraction_bits)), heights);
      const Ints left = pair & Ints(0xFFFF);
      const Ints rise = (T::shift_right(pair, Ints(16)) & Ints(0xFFFF)) - left;
      const Ints fraction = distance & Ints((1 << line.fraction_bits) - 1);
      const Ints height = T::shift_left(left, Ints(line.fraction_bits)) + fraction * rise;
      const Ints rounded = T::shift_right(height + Ints(line.bias()), Ints(line.output_shift));
      return (rounded ^ sign) - sign + Ints(line.centre);
    };
    const auto values = [&](const typename T::Bytes& codes) TYNE_INLINE_LAMBDA {
      const auto results = each_vector(value, T::widen_shorts(codes));
      return T::narrow_shorts(results[0], results[1]);
    };
    sweep_part<T, std::int16_t>(buffers, size, values);
  }
};

}  // namespace tyne::kernels
