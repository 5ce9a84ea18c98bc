// Functions of one value: the ReLUs and the logistic function.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "tyne/ops/activation.hpp"
#include "tyne/ops/call.hpp"

namespace tyne::ops {

/// Writes the table of kernels::Lookup for a function from code to code.
void pack_table(DataType input, std::invocable<std::int32_t> auto&& function, std::byte* table) {
  const CodeRange codes = code_range(input);
  for (std::int32_t code = codes.low; code <= codes.high; ++code) {
    table[static_cast<std::uint8_t>(code)] = static_cast<std::byte>(function(code));
  }
}

template <class F>
concept UnaryFunction = requires(const F function, const Site& site) {
  { function.on_float(0.0F) } -> std::same_as<float>;
  { function.on_codes(site)(0) } -> std::same_as<std::int32_t>;
  { function.float_kernel(std::ptrdiff_t{1}) } -> std::convertible_to<kernels::Kernel>;
};

/// Runs a function over a tensor; on 8 bits, through a table.
template <UnaryFunction Function>
struct Unary {
  static constexpr std::string_view name = Function::name;
  static constexpr Arity arity{};

  Function function{};

  void describe(auto&& field) const {
    if constexpr (requires { function.clamp; }) field("", function.clamp);
    if constexpr (requires { function.slope; }) field("", function.slope);
  }

  static constexpr Status infer(Inputs inputs, Outputs outputs) {
    outputs[0].shape = inputs[0].shape;
    return check_arithmetic(inputs[0], outputs[0]);
  }

  void reference(const Call& call) const {
    with_arithmetic(call.input().type, [&]<class T> {
      const T* const input = call.in<T>();
      if constexpr (std::same_as<T, float>) {
        std::transform(input, input + call.input().size(), call.out<T>(),
                       [&](float x) { return function.on_float(x); });
      } else {
        const auto on_code = function.on_codes(call);
        std::transform(input, input + call.input().size(), call.out<T>(),
                       [&](T x) { return static_cast<T>(on_code(x)); });
      }
    });
  }

  [[nodiscard]] constexpr kernels::Kernel kernel(const Site& site, const simd::Traits& /*target*/) const {
    if (site.is_float()) return function.float_kernel(site.input().size());
    return kernels::Lookup{site.input().size()};
  }

  void pack(const Call& call, const simd::Traits& /*target*/, std::byte* packed) const {
    pack_table(call.input().type, function.on_codes(call), packed);
  }
};

namespace function {

/// ReLU, ReLU6 and any other clamp.
struct Relu {
  static constexpr std::string_view name = "relu";

  Activation clamp = activation::relu;

  [[nodiscard]] float on_float(float x) const { return clamp(x); }
  [[nodiscard]] auto on_codes(const Site& site) const {
    const Quantization& input = site.input().quantization;
    return [zero_point = input.zero_point, encode = Encoder(site.output(), clamp),
            multiplier = Multiplier::from(input.scale / site.output().quantization.scale)](std::int32_t code) {
      return encode(rescale(code - zero_point, multiplier));
    };
  }
  [[nodiscard]] constexpr kernels::Clamp float_kernel(std::ptrdiff_t size) const { return {size, clamp.bounds()}; }
};

struct LeakyRelu {
  static constexpr std::string_view name = "leaky_relu";

  float slope = 0.2F;

  [[nodiscard]] float on_float(float x) const { return x < 0 ? x * slope : x; }
  [[nodiscard]] auto on_codes(const Site& site) const {
    const Quantization& input = site.input().quantization;
    const float output_scale = site.output().quantization.scale;
    return [zero_point = input.zero_point, encode = Encoder(site.output(), activation::none),
            above = Multiplier::from(input.scale / output_scale),
            below = Multiplier::from(input.scale * slope / output_scale)](std::int32_t code) {
      return encode(rescale(code - zero_point, code >= zero_point ? above : below));
    };
  }
  [[nodiscard]] constexpr kernels::Leak float_kernel(std::ptrdiff_t size) const { return {size, slope}; }
};

struct Logistic {
  static constexpr std::string_view name = "logistic";

  // Rounded from double, the exponential is the same with every C library.
  static float on_float(float x) { return 1 / (1 + static_cast<float>(std::exp(-double{x}))); }
  static auto on_codes(const Site& site) {
    return [input = site.input().quantization, encode = Encoder(site.output(), activation::none),
            steps_per_unit = 1 / site.output().quantization.scale](std::int32_t code) {
      return encode(round_to_steps(unfused(on_float(dequantize(code, input)) * steps_per_unit)));
    };
  }
  static constexpr kernels::Sigmoid float_kernel(std::ptrdiff_t size) { return {size}; }
};

}  // namespace function

using Relu = Unary<function::Relu>;
using LeakyRelu = Unary<function::LeakyRelu>;
using Logistic = Unary<function::Logistic>;

/// The bounds, if the operator is a mere clamp.
constexpr std::optional<Activation> as_clamp(const Relu& op) { return op.function.clamp; }
constexpr std::optional<Activation> as_clamp(const Operation auto& /*op*/) { return std::nullopt; }

}  // namespace tyne::ops
