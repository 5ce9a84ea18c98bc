// How a kernel's sums become stored values, and back.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string_view>

#include "tyne/simd/compiler.hpp"
#include "tyne/simd/fixed_point.hpp"
#include "tyne/simd/target.hpp"
#include "tyne/tensor/tensor_info.hpp"

namespace tyne::kernels {

template <simd::Lane E>
struct Coding;

template <>
struct Coding<float> {
  float low = -std::numeric_limits<float>::infinity();
  float high = std::numeric_limits<float>::infinity();
};

/// One kernel serves both 8-bit types: it flips the top bit of int8 codes and works on uint8.
template <>
struct Coding<std::uint8_t> {
  std::uint8_t flip = 0;
  std::uint8_t zero_point = 0;  ///< flipped, as are the bounds
  std::uint8_t low = 0;
  std::uint8_t high = 255;

  static constexpr Coding of(const TensorInfo& info, CodeRange range) {
    const int flip = info.type == DataType::int8 ? 128 : 0;
    const auto flipped = [=](int code) { return static_cast<std::uint8_t>(code + flip); };
    return {flipped(0), flipped(info.quantization.zero_point), flipped(range.low), flipped(range.high)};
  }
  static constexpr Coding of(const TensorInfo& info) { return of(info, code_range(info.type)); }
};

using Bounds = Coding<float>;
using Codes = Coding<std::uint8_t>;

/// A Coding in registers.
template <simd::Target T, simd::Lane E>
class Coder;

template <simd::Target T>
class Coder<T, float> {
 public:
  using Floats = typename T::Floats;

  TYNE_INLINE explicit Coder(Bounds bounds)
      : low_(bounds.low),
        high_(bounds.high),
        has_low_(bounds.low != Bounds{}.low),
        has_high_(bounds.high != Bounds{}.high) {}

  [[nodiscard]] TYNE_INLINE Floats encode(const Floats& values) const { return T::clamp(values, low_, high_); }

  /// A bound costs as much as a multiply-add, so a tile skips those that it does not have.
  template <std::size_t Count>
  TYNE_INLINE void encode_all(std::array<Floats, Count>& tile) const {
    if (has_low_) {
      TYNE_UNROLL
      for (Floats& values : tile) values = T::at_least(values, low_);
    }
    if (has_high_) {
      TYNE_UNROLL
      for (Floats& values : tile) values = T::at_most(values, high_);
    }
  }

 private:
  Floats low_;
  Floats high_;
  bool has_low_;
  bool has_high_;
};

template <simd::Target T>
class Coder<T, std::uint8_t> {
 public:
  using Bytes = typename T::Bytes;

  TYNE_INLINE explicit Coder(Codes codes)
      : flip_(codes.flip), low_(codes.low), high_(codes.high), zero_point_(codes.zero_point) {}

  /// Stored codes in their order as uint8.
  [[nodiscard]] TYNE_INLINE Bytes flip(const Bytes& codes) const { return codes ^ flip_; }

  /// Stored codes as steps from the zero point.
  [[nodiscard]] TYNE_INLINE simd::Widened<T> decode(const Bytes& codes) const {
    simd::Widened<T> steps = T::widen(flip(codes));
    TYNE_UNROLL
    for (auto& quarter : steps) quarter = quarter - typename T::Ints(zero_point_);
    return steps;
  }

  [[nodiscard]] TYNE_INLINE Bytes encode(const Bytes& flipped) const { return flip(T::clamp(flipped, low_, high_)); }
  [[nodiscard]] TYNE_INLINE Bytes encode(const simd::Widened<T>& steps) const {
    return encode(T::narrow(steps, zero_point_));
  }

 private:
  Bytes flip_;
  Bytes low_;
  Bytes high_;
  int zero_point_;
};

/// One Multiplier for all lanes.
template <simd::Target T>
class Rescaler {
 public:
  using Ints = typename T::Ints;

  TYNE_INLINE explicit Rescaler(Multiplier multiplier)
      : rescale_(Ints(multiplier.mantissa), Ints(multiplier.exponent)), amplifies_(multiplier.exponent >= 0) {}

  TYNE_INLINE Ints operator()(const Ints& x) const { return rescale_.apply(amplifies_ ? rescale_.amplify(x) : x); }

 private:
  typename T::Rescale rescale_;
  bool amplifies_;
};

/// What a generic loop computes. It holds its constants as plain data; `On<Target>` holds them in registers and does
/// the work.
template <class F>
concept Formula = simd::Lane<typename F::Element> && std::convertible_to<decltype(F::name), std::string_view>;

}  // namespace tyne::kernels
