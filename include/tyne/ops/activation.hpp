// A clamp on an operator's result. The ReLUs are such clamps.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <limits>

#include "tyne/kernels/coding.hpp"
#include "tyne/tensor/tensor_info.hpp"

namespace tyne {

struct Activation {
  float low = -std::numeric_limits<float>::infinity();
  float high = std::numeric_limits<float>::infinity();

  /// NaN stays NaN.
  constexpr float operator()(float value) const { return std::min(std::max(value, low), high); }

  /// This clamp followed by `next`, as one.
  [[nodiscard]] constexpr Activation then(Activation next) const { return {next(low), next(high)}; }

  [[nodiscard]] constexpr CodeRange range(const TensorInfo& output) const {
    const CodeRange all = code_range(output.type);
    constexpr float unbounded = std::numeric_limits<float>::infinity();
    return {low == -unbounded ? all.low : quantize(low, output.quantization, all),
            high == unbounded ? all.high : quantize(high, output.quantization, all)};
  }

  [[nodiscard]] constexpr kernels::Bounds bounds() const { return {low, high}; }
  [[nodiscard]] constexpr kernels::Codes codes(const TensorInfo& output) const {
    return kernels::Codes::of(output, range(output));
  }

  friend constexpr bool operator==(const Activation&, const Activation&) = default;
};

namespace activation {
inline constexpr Activation none{};
inline constexpr Activation relu{.low = 0};
inline constexpr Activation relu6{.low = 0, .high = 6};
inline constexpr Activation relu_0_to_1{.low = 0, .high = 1};
inline constexpr Activation relu_n1_to_1{.low = -1, .high = 1};
}  // namespace activation

namespace ops {

/// An operator that clamps its result for free.
template <class Op>
concept Activated = std::same_as<decltype(Op::activation), Activation>;

/// Turns steps from the output's zero point into a clamped code.
class Encoder {
 public:
  constexpr Encoder(const TensorInfo& output, Activation activation)
      : zero_point_(output.quantization.zero_point), range_(activation.range(output)) {}

  constexpr std::int32_t operator()(std::int32_t steps) const {
    return range_.clamp(std::int64_t{steps} + zero_point_);
  }

 private:
  std::int32_t zero_point_;
  CodeRange range_;
};

}  // namespace ops

}  // namespace tyne
