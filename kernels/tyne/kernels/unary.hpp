// Element-wise operations on one tensor.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "tyne/kernels/buffers.hpp"
#include "tyne/kernels/coding.hpp"
#include "tyne/simd/sigmoid.hpp"

namespace tyne::kernels {

/// Applies `function` to every vector. `from` and `to` may be the same.
template <simd::Target T, simd::Lane E>
TYNE_INLINE void map(const E* from, E* to, std::ptrdiff_t size, std::invocable<simd::Vector<T, E>> auto&& function) {
  constexpr int width = simd::width<T, E>;
  std::ptrdiff_t i = 0;
  for (; i + width <= size; i += width) T::store(to + i, function(T::load(from + i)));
  if (const int rest = static_cast<int>(size - i); rest > 0) T::store(to + i, function(T::load(from + i, rest)), rest);
}

struct Clamp {
  static constexpr std::string_view name = "clamp";

  std::ptrdiff_t size;
  Bounds bounds;

  static constexpr Needs needs() { return {.lead = 0}; }

  template <simd::Target T>
  TYNE_INLINE void run(const Buffers& buffers) const {
    const Coder<T, float> coder(bounds);
    map<T>(buffers.in<float>(), buffers.out<float>(), size,
           [&](const typename T::Floats& x) TYNE_INLINE_LAMBDA { return coder.encode(x); });
  }
};

struct Leak {
  static constexpr std::string_view name = "leak";

  std::ptrdiff_t size;
  float slope;

  static constexpr Needs needs() { return {.lead = 0}; }

  template <simd::Target T>
  TYNE_INLINE void run(const Buffers& buffers) const {
    using Floats = typename T::Floats;
    const Floats zero(0.0F);
    const Floats factor(slope);
    map<T>(buffers.in<float>(), buffers.out<float>(), size,
           [&](const Floats& x) TYNE_INLINE_LAMBDA { return T::max(x, zero) + T::min(x, zero) * factor; });
  }
};

struct Sigmoid {
  static constexpr std::string_view name = "sigmoid";

  std::ptrdiff_t size;

  static constexpr Needs needs() { return {.lead = 0}; }

  template <simd::Target T>
  TYNE_INLINE void run(const Buffers& buffers) const {
    map<T>(buffers.in<float>(), buffers.out<float>(), size,
           [](const typename T::Floats& x) TYNE_INLINE_LAMBDA { return simd::logistic<T>(x); });
  }
};

/// Any function of an 8-bit value. The packed data is its result for each stored byte.
struct Lookup {
  static constexpr std::string_view name = "lookup";

  std::ptrdiff_t size;

  static constexpr Needs needs() { return {.packed_bytes = 256, .lead = 0}; }

  template <simd::Target T>
  TYNE_INLINE void run(const Buffers& buffers) const {
    const auto* const table = reinterpret_cast<const std::uint8_t*>(buffers.packed);
    map<T>(buffers.in<std::uint8_t>(), buffers.out<std::uint8_t>(), size,
           [&](const typename T::Bytes& codes) TYNE_INLINE_LAMBDA { return T::lookup(codes, table); });
  }
};

struct FloatsToCodes {
  static constexpr std::string_view name = "quantize";

  std::ptrdiff_t size;
  float scale;
  Codes codes;

  static constexpr Needs needs() { return {.lead = 0}; }

  template <simd::Target T>
  TYNE_INLINE void run(const Buffers& buffers) const {
    using Floats = typename T::Floats;
    const Coder<T, std::uint8_t> coder(codes);
    const Floats divisor(scale);
    const auto* const input = buffers.in<float>();
    auto* const output = buffers.out<std::uint8_t>();
    const std::ptrdiff_t count = size;
    for (std::ptrdiff_t i = 0; i < count; i += simd::width<T, std::uint8_t>) {
      simd::Widened<T> steps;
      TYNE_UNROLL
      for (std::ptrdiff_t q = 0; q < 4; ++q) {
        const std::ptrdiff_t first = i + q * T::traits.lanes;
        // As round_to_steps does it.
        const Floats real = T::divide(load_before<T>(input + (first < count ? first : count), input + count), divisor);
        const Floats bounded = T::min(T::max(Floats(-saturating_steps), real), Floats(saturating_steps));
        const auto whole = T::truncate(bounded);
        const Floats fraction = bounded - T::to_floats(whole);
        steps[q] = whole + T::truncate(fraction + fraction);
      }
      store_before<T>(output + i, coder.encode(steps), output + count);
    }
  }
};

struct CodesToFloats {
  static constexpr std::string_view name = "dequantize";

  std::ptrdiff_t size;
  float scale;
  Codes codes;

  template <simd::Target T>
  TYNE_INLINE void run(const Buffers& buffers) const {
    const Coder<T, std::uint8_t> coder(codes);
    const typename T::Floats factor(scale);
    const auto* const input = buffers.in<std::uint8_t>();
    auto* const output = buffers.out<float>();
    const std::ptrdiff_t count = size;
    for (std::ptrdiff_t i = 0; i < count; i += simd::width<T, std::uint8_t>) {
      const simd::Widened<T> steps = coder.decode(load_before<T>(input + i, input + count));
      TYNE_UNROLL
      for (std::ptrdiff_t q = 0; q < 4; ++q) {
        const std::ptrdiff_t first = i + q * T::traits.lanes;
        if (first < count) store_before<T>(output + first, T::to_floats(steps[q]) * factor, output + count);
      }
    }
  }
};

}  // namespace tyne::kernels
