// Softmax and its logarithm along the last axis.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <span>
#include <string_view>

#include "tyne/kernels/softmax_math.hpp"
#include "tyne/ops/along_axes.hpp"
#include "tyne/ops/call.hpp"

namespace tyne::ops {

/// 8-bit codes may have int16 shares. Logarithms are of floats and 8-bit codes.
struct Softmax {
  static constexpr Arity arity{};

  enum class Kind : std::uint8_t { shares, logarithms };

  float beta = 1;  ///< multiplies the input
  Kind kind = Kind::shares;

  [[nodiscard]] constexpr std::string_view name() const { return kind == Kind::shares ? "softmax" : "log_softmax"; }

  void describe(auto&& field) const { field("beta", beta); }

  /// The only quantisation that shares have, when they are of their input's type.
  static constexpr Quantization output_quantization(DataType type) {
    return type == DataType::int16 ? Quantization{1.0F / 32768} : Quantization{1.0F / 256, code_range(type).low};
  }
  /// That of the int16 shares of 8-bit codes.
  static constexpr Quantization wide_quantization() { return {1.0F / 65536, -32768}; }
  static constexpr Quantization log_quantization(DataType type) { return {1.0F / 16, code_range(type).high}; }

  TYNE_WHEN_USED
  constexpr Status infer(Inputs inputs, Outputs outputs) const {
    const TensorInfo& input = inputs[0];
    const bool widens = kind == Kind::shares && is_8_bit(input.type) && outputs[0].type == DataType::int16;
    TYNE_TRY(kind == Kind::shares ? check_floats_or_codes(input, widens ? input : outputs[0])
                                  : check_arithmetic(input, outputs[0]));
    if (input.shape.rank == 0) return fail("the input has no axis");
    if (!(beta >= 0 && beta <= std::numeric_limits<float>::max())) return fail("beta is negative or not finite");
    outputs[0].shape = input.shape;
    if (input.type == DataType::float32) return {};
    if (kind == Kind::logarithms) return check_fixed(outputs[0], log_quantization(input.type));
    return check_fixed(outputs[0], widens ? wide_quantization() : output_quantization(input.type));
  }

  TYNE_WHEN_USED
  void reference(const Call& call) const {
    const int length = call.input().shape.back();
    with_floats_or_codes(call.input().type, [&]<class T> {
      for (std::ptrdiff_t first = 0; first < call.input().size(); first += length) {
        normalise(call, std::span(call.in<T>() + first, length), first);
      }
    });
  }

  TYNE_WHEN_USED
  [[nodiscard]] constexpr kernels::Kernel kernel(const Site& site, const simd::Traits& /*target*/) const {
    const auto [rows, length, run] = AroundAxis::of(site.input().shape, -1);
    if (site.is_float()) {
      using enum kernels::NormalizeRows::Kind;
      return kernels::NormalizeRows{kind == Kind::shares ? softmax : log_softmax, rows, length, beta};
    }
    if (form(site) == Form::int16) return kernels::CodeSoftmax{Form::int16, rows, length, {}, to_exp_steps(site)};
    const TensorInfo& narrow = form(site) == Form::wide_shares ? site.input() : site.output();
    return kernels::CodeSoftmax{form(site), rows, length, kernels::Codes::of(narrow)};
  }

  TYNE_WHEN_USED
  TYNE_INLINE void pack(const Call& call, const simd::Traits& /*target*/, std::byte* packed) const {
    const auto append = [&](int count, auto&& entry_at) TYNE_INLINE_LAMBDA {
      for (int index = 0; index < count; ++index) {
        const auto entry = entry_at(index);
        packed = static_cast<std::byte*>(std::memcpy(packed, &entry, sizeof entry)) + sizeof entry;
      }
    };
    if (call.input().type == DataType::int16) {
      append(kernels::softmax_knots, exp_knot);
      append(kernels::softmax_knots, inverse_knot);
      return;
    }
    const float scale = call.input().quantization.scale;
    append(kernels::CodeSoftmax::distances, [&](int distance) { return exponential(scale, distance); });
    if (kind == Kind::logarithms) {
      append(kernels::CodeSoftmax::distances, [&](int distance) { return exponent(scale, distance); });
    }
  }

 private:
  using Form = kernels::CodeSoftmax::Form;
  static constexpr std::int32_t negligible = std::numeric_limits<std::int32_t>::min();

  [[nodiscard]] constexpr Form form(const Site& site) const {
    if (kind == Kind::logarithms) return Form::logarithms;
    if (site.input().type == DataType::int16) return Form::int16;
    return site.output().type == DataType::int16 ? Form::wide_shares : Form::shares;
  }

  /// In Q5, for a code that is `distance` below its row's largest.
  [[nodiscard]] std::int32_t exponent(float scale, int distance) const {
    constexpr int q5_one = 1 << 26;
    const double steps_to_q5 = double{beta} * scale * q5_one;
    const Multiplier multiplier = Multiplier::from(std::min<double>(steps_to_q5, kernels::q0_one));
    const std::int64_t largest_distance = std::int64_t{31} * q5_one >> std::max<int>(multiplier.exponent, 0);
    return distance > largest_distance ? negligible : rescale(-distance, multiplier);
  }

  /// In Q0.
  [[nodiscard]] std::int32_t exponential(float scale, int distance) const {
    const std::int32_t x = exponent(scale, distance);
    return x == negligible ? 0 : kernels::exp_of_negative(x);
  }

  [[nodiscard]] constexpr Multiplier to_exp_steps(const Site& site) const {
    // From 10, one step is already the end of the table.
    const double exact = double{site.input().quantization.scale} * beta;
    return Multiplier::from(static_cast<float>(std::min(exact, 16.0)) / (10.0 / 65535));
  }

  /// In steps of 2^-15. A knot makes up for half of the error midway to the next.
  static std::int16_t knot(int index, double first, double last, std::invocable<double> auto&& function) {
    constexpr int intervals = kernels::softmax_knots - 1;
    const auto height = [&](double at) { return function(first + at * (last - first) / intervals) * 32768; };
    const double own = std::round(height(index));
    const double error =
        index == intervals ? 0 : std::round((height(index + 1) + own) / 2) - std::round(height(index + 0.5));
    return static_cast<std::int16_t>(std::min(own - std::round(error / 2), 32767.0));
  }
  static std::int16_t exp_knot(int index) {
    return knot(index, -10, 0, [](double x) { return std::exp(x); });
  }
  static std::int16_t inverse_knot(int index) {
    return knot(index, 1, 2, [](double x) { return 1 / x; });
  }

  TYNE_WHEN_USED
  void normalise(const Call& call, std::span<const float> row, std::ptrdiff_t first) const {
    const float largest = *std::max_element(row.begin(), row.end());
    double sum = 0;
    for (const float x : row) sum += std::exp((x - largest) * beta);
    for (float* output = call.out<float>() + first; const float x : row) {
      const float exponent = (x - largest) * beta;
      *output++ = static_cast<float>(kind == Kind::shares ? std::exp(exponent) / sum : exponent - std::log(sum));
    }
  }

  TYNE_WHEN_USED
  void normalise(const Call& call, std::span<const std::int16_t> row, std::ptrdiff_t first) const {
    kernels::int16_softmax(row.data(), call.out<std::int16_t>() + first, static_cast<int>(row.size()),
                           to_exp_steps(call), exp_knot, inverse_knot);
  }

  template <OneOf<std::int8_t, std::uint8_t> T>
  void normalise(const Call& call, std::span<const T> row, std::ptrdiff_t first) const {
    const float scale = call.input().quantization.scale;
    const T largest = *std::max_element(row.begin(), row.end());
    std::int64_t sum = 0;
    for (const T code : row) sum += kernels::softmax_term(exponential(scale, largest - code));
    const CodeRange range = code_range(call.input().type);
    const auto write = [&]<class Output>(Output* output, auto&& code_at) {
      for (const T code : row) output[first++] = static_cast<Output>(code_at(largest - code));
    };
    if (form(call) == Form::logarithms) {
      write(call.out<T>(), [&, log_sum = kernels::log_of_sum(sum)](int distance) {
        return range.high - kernels::log_share_depth(exponent(scale, distance), log_sum);
      });
    } else if (form(call) == Form::wide_shares) {
      write(call.out<std::int16_t>(), [&, factor = kernels::softmax_normaliser<16>(sum)](int distance) {
        return kernels::wide_share(exponential(scale, distance), factor);
      });
    } else {
      write(call.out<T>(), [&, factor = kernels::softmax_normaliser<8>(sum)](int distance) {
        return range.clamp(range.low + rescale(exponential(scale, distance), factor));
      });
    }
  }
};

}  // namespace tyne::ops
