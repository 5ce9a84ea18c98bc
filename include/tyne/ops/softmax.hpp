// Softmax along the last axis.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <span>
#include <string_view>

#include "tyne/kernels/softmax_math.hpp"
#include "tyne/ops/call.hpp"

namespace tyne::ops {

struct Softmax {
  static constexpr std::string_view name = "softmax";
  static constexpr Arity arity{};

  float beta = 1;  ///< multiplies the input

  void describe(auto&& field) const { field("beta", beta); }

  /// The only quantisation that an 8-bit result has.
  static constexpr Quantization output_quantization(DataType type) { return {1.0F / 256, code_range(type).low}; }

  constexpr Status infer(Inputs inputs, Outputs outputs) const {
    TYNE_TRY(check_arithmetic(inputs[0], outputs[0]));
    if (inputs[0].shape.rank == 0) return fail("the input has no axis");
    if (!(beta >= 0 && beta <= std::numeric_limits<float>::max())) return fail("beta is negative or not finite");
    const Quantization& given = outputs[0].quantization;
    const Quantization fixed = output_quantization(outputs[0].type);
    // Older converters write 1/255.
    const bool is_fixed = given.zero_point == fixed.zero_point && given.scale > 1.0F / 257 && given.scale < 1.0F / 254;
    if (is_8_bit(outputs[0].type) && !is_fixed) {
      return fail("the output must have scale 1/256 and zero point ", fixed.zero_point);
    }
    outputs[0].shape = inputs[0].shape;
    return {};
  }

  TYNE_WHEN_USED
  void reference(const Call& call) const {
    const int length = call.input().shape.back();
    with_arithmetic(call.input().type, [&]<class T> {
      for (std::ptrdiff_t first = 0; first < call.input().size(); first += length) {
        normalise(call, std::span(call.in<T>() + first, length), call.out<T>() + first);
      }
    });
  }

  TYNE_WHEN_USED
  [[nodiscard]] constexpr kernels::Kernel kernel(const Site& site, const simd::Traits& /*target*/) const {
    const int length = site.input().shape.back();
    const std::ptrdiff_t rows = site.input().size() / length;
    if (site.is_float()) return kernels::FloatSoftmax{rows, length, beta};
    return kernels::CodeSoftmax{rows, length, kernels::Codes::of(site.input()), kernels::Codes::of(site.output())};
  }

  void pack(const Call& call, const simd::Traits& /*target*/, std::byte* packed) const {
    for (int distance = 0; distance < 256; ++distance) {
      const std::int32_t entry = exponential(call, distance);
      std::memcpy(packed + distance * sizeof entry, &entry, sizeof entry);
    }
  }

 private:
  /// In Q0, for a code that is `distance` below its row's largest.
  [[nodiscard]] std::int32_t exponential(const Site& site, int distance) const {
    constexpr int q5_one = 1 << 26;
    const double steps_to_q5 = double{beta} * site.input().quantization.scale * q5_one;
    const Multiplier multiplier = Multiplier::from(std::min<double>(steps_to_q5, kernels::q0_one));
    const std::int64_t largest_distance = std::int64_t{31} * q5_one >> std::max<int>(multiplier.exponent, 0);
    return distance > largest_distance ? 0 : kernels::exp_of_negative(rescale(-distance, multiplier));
  }

  void normalise(const Site& /*site*/, std::span<const float> row, float* output) const {
    const float largest = *std::max_element(row.begin(), row.end());
    double sum = 0;
    for (std::size_t i = 0; i < row.size(); ++i) {
      output[i] = std::exp((row[i] - largest) * beta);
      sum += output[i];
    }
    for (std::size_t i = 0; i < row.size(); ++i) output[i] /= static_cast<float>(sum);
  }

  template <Code T>
  void normalise(const Site& site, std::span<const T> row, T* output) const {
    const T largest = *std::max_element(row.begin(), row.end());
    std::int64_t sum = 0;
    for (const T code : row) sum += kernels::softmax_term(exponential(site, largest - code));
    const Multiplier normaliser = kernels::softmax_normaliser(sum);
    const CodeRange range = code_range(site.output().type);
    for (const T code : row) {
      *output++ = static_cast<T>(range.clamp(range.low + rescale(exponential(site, largest - code), normaliser)));
    }
  }
};

}  // namespace tyne::ops
