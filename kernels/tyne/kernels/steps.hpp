// Blocks of 8-bit and 16-bit codes as steps from their zero point, and back.
#pragma once

#include <array>
#include <concepts>
#include <cstdint>

#include "tyne/kernels/coding.hpp"
#include "tyne/kernels/sweep.hpp"

namespace tyne::kernels {

/// How a tensor's codes are stored, whichever their type.
struct CodeFormat {
  DataType type = DataType::int8;
  std::int32_t zero_point = 0;
  CodeRange range{};

  static constexpr CodeFormat of(const TensorInfo& info, CodeRange range) {
    return {info.type, info.quantization.zero_point, range};
  }
  static constexpr CodeFormat of(const TensorInfo& info) { return of(info, code_range(info.type)); }
};

/// Bytes serve both 8-bit types.
template <class E>
concept CodeLane = std::same_as<E, std::uint8_t> || std::same_as<E, std::int16_t>;

/// Calls `function.operator()<E>()` with the CodeLane of a format.
TYNE_INLINE void with_lane(const CodeFormat& format, auto&& function) {
  if (format.type == DataType::int16) return function.template operator()<std::int16_t>();
  function.template operator()<std::uint8_t>();
}

/// A CodeFormat in registers. `decode` takes a block and gives an array of Ints; `encode` does the reverse.
template <simd::Target T, CodeLane E>
class StepCoder;

template <simd::Target T>
class StepCoder<T, std::uint8_t> : public Coder<T, std::uint8_t> {
 public:
  TYNE_INLINE explicit StepCoder(const CodeFormat& format) : Coder<T, std::uint8_t>(flipped(format)) {}

 private:
  TYNE_INLINE static Codes flipped(const CodeFormat& format) {
    const int flip = format.type == DataType::int8 ? 128 : 0;
    const auto byte = [=](int code) TYNE_INLINE_LAMBDA { return static_cast<std::uint8_t>(code + flip); };
    return {byte(0), byte(format.zero_point), byte(format.range.low), byte(format.range.high)};
  }
};

template <simd::Target T>
class StepCoder<T, std::int16_t> {
 public:
  using Bytes = typename T::Bytes;
  using Ints = typename T::Ints;

  TYNE_INLINE explicit StepCoder(const CodeFormat& format)
      : zero_point_(format.zero_point),
        low_(format.range.low - format.zero_point),
        high_(format.range.high - format.zero_point) {}

  [[nodiscard]] TYNE_INLINE std::array<Ints, 2> decode(const Bytes& codes) const {
    const std::array<Ints, 2> wide = T::widen_shorts(codes);
    return {wide[0] - zero_point_, wide[1] - zero_point_};
  }
  [[nodiscard]] TYNE_INLINE simd::Widened<T> decode(const std::array<Bytes, 2>& codes) const {
    const std::array<Ints, 2> first = decode(codes[0]);
    const std::array<Ints, 2> second = decode(codes[1]);
    return {first[0], first[1], second[0], second[1]};
  }

  [[nodiscard]] TYNE_INLINE Bytes encode(const std::array<Ints, 2>& steps) const { return narrow(steps[0], steps[1]); }
  [[nodiscard]] TYNE_INLINE std::array<Bytes, 2> encode(const simd::Widened<T>& steps) const {
    return {narrow(steps[0], steps[1]), narrow(steps[2], steps[3])};
  }

 private:
  [[nodiscard]] TYNE_INLINE Bytes narrow(const Ints& first, const Ints& second) const {
    return T::narrow_shorts(T::clamp(first, low_, high_) + zero_point_, T::clamp(second, low_, high_) + zero_point_);
  }

  Ints zero_point_;
  Ints low_;
  Ints high_;
};

/// `function` of the first vector of each array, then of the second, and so on.
template <std::size_t Count, class... Vectors>
TYNE_INLINE auto each_vector(const auto& function, const std::array<Vectors, Count>&... arrays) {
  std::array<decltype(function(arrays[0]...)), Count> results;
  TYNE_UNROLL
  for (std::size_t v = 0; v < Count; ++v) results[v] = function(arrays[v]...);
  return results;
}

/// `round_to_steps` in every lane.
template <simd::Target T>
TYNE_INLINE typename T::Ints nearest_steps(const typename T::Floats& real) {
  using Floats = typename T::Floats;
  const Floats bounded = T::min(T::max(Floats(-saturating_steps), real), Floats(saturating_steps));
  const auto whole = T::truncate(bounded);
  const Floats fraction = bounded - T::to_floats(whole);
  return whole + T::truncate(fraction + fraction);
}

}  // namespace tyne::kernels
