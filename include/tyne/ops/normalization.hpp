// Scales each value by the squares of its neighbours along the last axis.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "tyne/ops/activation.hpp"
#include "tyne/ops/along_axes.hpp"
#include "tyne/ops/call.hpp"
#include "tyne/simd/newton.hpp"

namespace tyne::ops {

struct Normalize {
  static constexpr Arity arity{};

  enum class Kind : std::uint8_t {
    l2,              ///< x / the length of its row, or 1e-6 if that is more; it has no attributes
    local_response,  ///< x / (bias + alpha * the sum of the squares within the radius)^beta, of floats only
  };

  int radius = 5;
  float bias = 1;
  float alpha = 1;
  float beta = 0.5F;
  Kind kind = Kind::l2;

  [[nodiscard]] constexpr std::string_view name() const {
    return kind == Kind::l2 ? "l2_normalize" : "local_response_normalize";
  }

  void describe(auto&& field) const {
    if (kind == Kind::l2) return;
    field("radius", radius);
    field("bias", bias);
    field("alpha", alpha);
    field("beta", beta);
  }

  /// The only quantisation that an 8-bit result has.
  static constexpr Quantization output_quantization(DataType type) { return {1.0F / 128, code_range(type).low + 128}; }

  TYNE_WHEN_USED
  constexpr Status infer(Inputs inputs, Outputs outputs) const {
    if (kind == Kind::local_response) TYNE_TRY(check_type_among(inputs[0], {DataType::float32}));
    TYNE_TRY(check_arithmetic(inputs[0], outputs[0]));
    if (inputs[0].shape.rank == 0) return fail("the input has no axis");
    if (radius < 0) return fail("the radius must not be negative, but is ", radius);
    outputs[0].shape = inputs[0].shape;
    return is_8_bit(inputs[0].type) ? check_fixed(outputs[0], output_quantization(inputs[0].type)) : Status{};
  }

  TYNE_WHEN_USED
  TYNE_INLINE void reference(const Call& call) const {
    if (kind == Kind::local_response) {
      return for_each_row<float>(call, [&](std::span<const float> row, float* output) { respond(row, output); });
    }
    with_arithmetic(call.input().type, [&]<class T> {
      for_each_row<T>(call, [&](std::span<const T> row, T* output) { to_unit_length(call, row, output); });
    });
  }

  TYNE_WHEN_USED
  [[nodiscard]] constexpr kernels::Kernel kernel(const Site& site, const simd::Traits& /*target*/) const {
    const auto [rows, length, run] = AroundAxis::of(site.input().shape, -1);
    if (!site.is_float()) return {};
    if (kind == Kind::l2) return kernels::NormalizeRows{kernels::NormalizeRows::Kind::l2, rows, length};
    if (!(bias > 0 && alpha >= 0) || length > kernels::NormalizeLocally::longest) return {};
    return kernels::NormalizeLocally{rows, length, std::min(radius, length - 1), bias, alpha, beta};
  }

 private:
  template <Storage T>
  static void for_each_row(const Call& call, std::invocable<std::span<const T>, T*> auto&& body) {
    const int length = call.input().shape.back();
    for (std::ptrdiff_t first = 0; first < call.input().size(); first += length) {
      body(std::span(call.in<T>() + first, length), call.out<T>() + first);
    }
  }

  static double sum_of_squares(std::span<const float> values) {
    double sum = 0;
    for (const double x : values) sum += x * x;
    return sum;
  }

  TYNE_WHEN_USED
  void respond(std::span<const float> row, float* output) const {
    for (std::size_t i = 0, reach = radius; i < row.size(); ++i) {
      const std::size_t first = i - std::min(i, reach);
      const double sum = sum_of_squares(row.subspan(first, std::min(i + reach + 1, row.size()) - first));
      output[i] = static_cast<float>(row[i] * std::pow(bias + alpha * sum, -double{beta}));
    }
  }

  TYNE_WHEN_USED
  static void to_unit_length(const Site& /*site*/, std::span<const float> row, float* output) {
    const double length = std::max<double>(std::sqrt(sum_of_squares(row)), kernels::NormalizeRows::least_norm);
    for (const float x : row) *output++ = static_cast<float>(x / length);
  }

  template <Code T>
  static void to_unit_length(const Site& site, std::span<const T> row, T* output) {
    const std::int32_t zero_point = site.input().quantization.zero_point;
    std::int64_t sum = 0;
    for (const T code : row) sum += (code - zero_point) * (code - zero_point);
    const int excess_fours = std::max(kernels::bits_of(sum) - 30, 0) / 2;
    Multiplier factor = reciprocal_root(static_cast<std::int32_t>(sum >> (2 * excess_fours)));
    // The two types round differently, as TensorFlow Lite puts their factor of 128 in different places.
    constexpr int early_bits = std::same_as<T, std::uint8_t> ? 7 : 0;
    factor.exponent += 7 - early_bits - excess_fours;
    const Encoder encode(site.output(), activation::none);
    for (const T code : row) *output++ = static_cast<T>(encode(rescale((code - zero_point) << early_bits, factor)));
  }
};

}  // namespace tyne::ops
