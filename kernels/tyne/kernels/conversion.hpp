// From one way of storing values to another.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "tyne/kernels/steps.hpp"
#include "tyne/kernels/sweep.hpp"

namespace tyne::kernels {

struct FloatsToCodes {
  static constexpr std::string_view name = "quantize";

  std::ptrdiff_t size;
  float scale;
  CodeFormat format;

  [[nodiscard]] constexpr Needs needs() const { return {.lead = 0, .work = Needs::work_per_byte * size * 4}; }

  template <simd::Target T>
  TYNE_INLINE void run(const Buffers& buffers) const {
    const typename T::Floats divisor(scale);
    const auto steps = [&](const auto& real) TYNE_INLINE_LAMBDA { return nearest_steps<T>(T::divide(real, divisor)); };
    with_lane(format, [&]<class E>() TYNE_INLINE_LAMBDA {
      const StepCoder<T, E> coder(format);
      sweep_part<T, E, float>(
          buffers, size, [&](const auto& reals) TYNE_INLINE_LAMBDA { return coder.encode(each_vector(steps, reals)); });
    });
  }
};

struct CodesToFloats {
  static constexpr std::string_view name = "dequantize";

  std::ptrdiff_t size;
  float scale;
  CodeFormat format;

  [[nodiscard]] constexpr Needs needs() const { return {.work = Needs::work_per_byte * size * 4}; }

  template <simd::Target T>
  TYNE_INLINE void run(const Buffers& buffers) const {
    const typename T::Floats factor(scale);
    const auto real = [&](const auto& steps) TYNE_INLINE_LAMBDA { return T::to_floats(steps) * factor; };
    with_lane(format, [&]<class E>() TYNE_INLINE_LAMBDA {
      const StepCoder<T, E> coder(format);
      sweep_part<T, float, E>(
          buffers, size, [&](const auto& codes) TYNE_INLINE_LAMBDA { return each_vector(real, coder.decode(codes)); });
    });
  }
};

struct HalvesToFloats {
  static constexpr std::string_view name = "widen";

  std::ptrdiff_t size;
  DataType type;  ///< float16 or bfloat16

  template <simd::Target T>
  TYNE_INLINE void run(const Buffers& buffers) const {
    const bool truncated = type == DataType::bfloat16;
    const auto real = [=](const typename T::Ints& bits)
                          TYNE_INLINE_LAMBDA { return truncated ? T::from_bits(bits << 16) : from_float16<T>(bits); };
    sweep<T>([&](const auto& halves) TYNE_INLINE_LAMBDA { return each_vector(real, T::widen_shorts(halves)); }, size,
             buffers.out<float>(), Run<std::int16_t>{buffers.in<std::int16_t>()});
  }

 private:
  /// Never meets a subnormal float, which is slow on some processors and zero on others.
  template <simd::Target T>
  TYNE_INLINE static typename T::Floats from_float16(const typename T::Ints& bits) {
    using Floats = typename T::Floats;
    using Ints = typename T::Ints;
    const Ints magnitude = bits & Ints(0x7FFF);
    const Floats count = T::to_floats(magnitude);
    const Ints rebias((127 - 15) << 23);
    const Ints normal = (magnitude << 13) + rebias;
    const Floats large =
        T::where(simd::is_less, count, Floats(0x7C00p0F), T::from_bits(normal), T::from_bits(normal + rebias));
    const Floats value = T::where(simd::is_less, count, Floats(0x400p0F), count * Floats(0x1p-24F), large);
    return T::from_bits(T::to_bits(value) ^ ((bits ^ magnitude) << 16));
  }
};

/// From codes to codes, with a multiplier for each side of zero. One of the types has 16 bits, or else a table serves.
struct Slopes {
  static constexpr std::string_view name = "rescale";

  std::ptrdiff_t size;
  CodeFormat input;
  CodeFormat output;
  Multiplier above;
  Multiplier below;

  [[nodiscard]] constexpr Needs needs() const { return input.type == DataType::int16 ? Needs{.lead = 0} : Needs{}; }

  template <simd::Target T>
  TYNE_INLINE void run(const Buffers& buffers) const {
    if (input.type != DataType::int16) return convert<T, std::uint8_t, std::int16_t>(buffers);
    with_lane(output, [&]<class To>() TYNE_INLINE_LAMBDA { convert<T, std::int16_t, To>(buffers); });
  }

 private:
  template <simd::Target T, CodeLane From, CodeLane To>
  TYNE_INLINE void convert(const Buffers& buffers) const {
    using Ints = typename T::Ints;
    const StepCoder<T, From> from(input);
    const StepCoder<T, To> to(output);
    const Rescaler<T> positive(above);
    const Rescaler<T> negative(below);
    const bool bends = above.mantissa != below.mantissa || above.exponent != below.exponent;
    const auto rescaled = [&](const Ints& x) TYNE_INLINE_LAMBDA {
      return bends ? positive(T::max(x, Ints(0))) + negative(T::min(x, Ints(0))) : positive(x);
    };
    sweep<T>([&](const auto& codes) TYNE_INLINE_LAMBDA { return to.encode(each_vector(rescaled, from.decode(codes))); },
             size, buffers.out<To>(), Run<From>{buffers.in<From>()});
  }
};

}  // namespace tyne::kernels
