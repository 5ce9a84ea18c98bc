// Functions of one value.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <optional>
#include <string_view>

#include "tyne/ops/activation.hpp"
#include "tyne/ops/call.hpp"
#include "tyne/ops/code_functions.hpp"
#include "tyne/ops/domain.hpp"
#include "tyne/ops/grid.hpp"

namespace tyne::ops {

using kernels::UnaryKind;

// Here and below, a value that is rounded from double is the same with every C library.
inline float logistic_of(float x) { return 1 / (1 + static_cast<float>(std::exp(-double{x}))); }

struct Unary {
  using Kind = UnaryKind;
  static constexpr Arity arity{};

  Kind kind = Kind::relu;
  Activation clamp = activation::relu;  ///< of relu
  float slope = 0.2F;                   ///< of leaky_relu
  Grid grid{};                          ///< of fake_quant

  static constexpr std::array<Signature, 24> signatures{{
      {"abs", domain::reals | domain::integers},
      {"ceil", domain::floats},
      {"elu", domain::reals},
      {"exp", domain::reals},
      {"fake_quant", domain::floats},
      {"floor", domain::floats},
      {"gelu", domain::reals},
      {"gelu_tanh", domain::reals},
      {"hard_swish", domain::reals},
      {"leaky_relu", domain::reals},
      {"log", domain::reals},
      {"logistic", domain::reals},
      {"neg", domain::reals | domain::integers},
      {"relu", domain::reals},
      {"round", domain::floats},
      {"rsqrt", domain::reals},
      {"sign", domain::floats | domain::integers},
      {"sqrt", domain::reals},
      {"square", domain::reals | domain::integers},
      {"swish", domain::floats},
      {"tanh", domain::reals},
      {"cos", domain::reals},
      {"sin", domain::reals},
      {"logical_not", domain::bools},
  }};

  [[nodiscard]] constexpr Signature signature() const { return signatures[static_cast<std::size_t>(kind)]; }
  [[nodiscard]] constexpr std::string_view name() const { return signature().name; }

  void describe(auto&& field) const {
    if (kind == Kind::relu) field("", clamp);
    if (kind == Kind::leaky_relu) field("", slope);
    if (kind != Kind::fake_quant) return;
    field("low", grid.low);
    field("high", grid.high);
    field("bits", grid.bits);
    field("narrow_range", grid.narrow_range);
  }

  constexpr Status infer(Inputs inputs, Outputs outputs) const {
    outputs[0].shape = inputs[0].shape;
    TYNE_TRY(check_domain(inputs[0], inputs[0], signature()));
    TYNE_TRY(check_same_type(inputs[0], outputs[0]));
    TYNE_TRY(check_domain(outputs[0], inputs[0], signature()));
    if (kind == Kind::leaky_relu && !(slope >= -most && slope <= most)) return fail("the slope is not finite");
    return kind == Kind::fake_quant ? grid.check() : Status{};
  }

  TYNE_WHEN_USED
  TYNE_INLINE void reference(const Call& call) const {
    simd::with_constant<Kind::logical_not>(kind, [&]<Kind K>() TYNE_INLINE_LAMBDA { reference_as<K>(call); });
  }

  TYNE_WHEN_USED
  [[nodiscard]] constexpr kernels::Kernel kernel(const Site& site, const simd::Traits& /*target*/) const {
    const std::ptrdiff_t size = site.input().size();
    const unsigned own = domain_of(site.input(), signature());
    if (own == domain::bytes) return kernels::Lookup{size};
    if (own == domain::shorts && is_sloped(kind)) return lines(site);
    if (own == domain::shorts) return curve(site);
    if (own != domain::floats || kind > Kind::tanh) return {};
    if (kind == Kind::fake_quant) return kernels::FloatFunction{kind, size, grid.ends().bounds(), grid.step()};
    return kernels::FloatFunction{kind, size, clamp.bounds(), slope};
  }

  TYNE_WHEN_USED
  TYNE_INLINE void pack(const Call& call, const simd::Traits& /*target*/, std::byte* packed) const {
    simd::with_constant<Kind::sin>(kind, [&]<Kind K>() TYNE_INLINE_LAMBDA {
      if constexpr (Unary{K}.signature().takes(domain::codes)) {
        // Apart, so that a typed network links only the one for its type.
        if (is_8_bit(call.input().type)) return pack_table(call.input().type, on_bytes<K>(call), packed);
        if constexpr (!is_sloped(K)) pack_knots<K>(call, packed);
      }
    });
  }

 private:
  static constexpr float most = std::numeric_limits<float>::max();

  static constexpr bool is_sloped(Kind function) {
    return function == Kind::relu || function == Kind::leaky_relu || function == Kind::abs || function == Kind::neg;
  }

  template <Kind K>
  void reference_as(const Call& call) const {
    constexpr Signature own = Unary{K}.signature();
    const DataType type = call.input().type;
    const std::ptrdiff_t size = call.input().size();
    if constexpr (own.takes(domain::floats)) {
      if (call.is_float()) {
        for (std::ptrdiff_t i = 0; i < size; ++i) call.out<float>()[i] = on_float<K>(call.in<float>()[i]);
        return;
      }
    }
    const auto apply = [&](const auto& function) {
      for (std::ptrdiff_t i = 0; i < size; ++i) {
        set_integer(call.out<void>(), type, i, function(integer_at(call.in<void>(), type, i)));
      }
    };
    if constexpr (own.takes(domain::codes)) {
      if (holds_codes(call.input())) return is_8_bit(type) ? apply(on_bytes<K>(call)) : apply(on_shorts<K>(call));
    }
    if constexpr (own.takes(domain::integers | domain::bools)) apply(on_integer<K>);
  }

  template <Kind K>
  void pack_knots(const Site& site, std::byte* packed) const {
    for (int knot = 0, count = curve(site).knots; knot < count; ++knot) {
      const auto value = static_cast<std::uint16_t>(height<K>(site, knot));
      std::memcpy(packed + knot * sizeof value, &value, sizeof value);
    }
  }

  template <Kind K>
  [[nodiscard]] float on_float(float x) const {
    const double wide = x;
    const auto narrow = [](double value) { return static_cast<float>(value); };
    if constexpr (K == Kind::abs) return std::fabs(x);
    if constexpr (K == Kind::ceil) return std::ceil(x);
    if constexpr (K == Kind::cos) return narrow(std::cos(wide));
    if constexpr (K == Kind::elu) return x < 0 ? narrow(std::expm1(wide)) : x;
    if constexpr (K == Kind::exp) return narrow(std::exp(wide));
    if constexpr (K == Kind::fake_quant) return grid(x);
    if constexpr (K == Kind::floor) return std::floor(x);
    if constexpr (K == Kind::gelu) return x / 2 * narrow(std::erfc(double{x * -0.70710678F}));
    if constexpr (K == Kind::gelu_tanh) return x * logistic_of(2 * gelu_angle(x));
    if constexpr (K == Kind::hard_swish) return x * activation::relu6(x + 3) / 6;
    if constexpr (K == Kind::leaky_relu) return x < 0 ? x * slope : x;
    if constexpr (K == Kind::log) return narrow(std::log(wide));
    if constexpr (K == Kind::logistic) return logistic_of(x);
    if constexpr (K == Kind::neg) return -x;
    if constexpr (K == Kind::relu) return clamp(x);
    if constexpr (K == Kind::round) return std::nearbyint(x);
    if constexpr (K == Kind::rsqrt) return 1 / std::sqrt(x);
    if constexpr (K == Kind::sign) return x < 0 || x > 0 ? std::copysign(1.0F, x) : x;
    if constexpr (K == Kind::sin) return narrow(std::sin(wide));
    if constexpr (K == Kind::sqrt) return std::sqrt(x);
    if constexpr (K == Kind::square) return x * x;
    if constexpr (K == Kind::swish) return x * logistic_of(x);
    if constexpr (K == Kind::tanh) return narrow(std::tanh(wide));
  }

  static float gelu_angle(float x) { return kernels::gelu_gain * (x + unfused(kernels::gelu_cubic * x * x * x)); }

  template <Kind K>
  static std::int64_t on_integer(std::int64_t x) {
    if constexpr (K == Kind::abs) return x < 0 ? on_integer<Kind::neg>(x) : x;
    if constexpr (K == Kind::logical_not) return 1 - x;
    if constexpr (K == Kind::neg) return static_cast<std::int64_t>(0 - wrapping(x));
    if constexpr (K == Kind::sign) return std::clamp<std::int64_t>(x, -1, 1);
    if constexpr (K == Kind::square) return static_cast<std::int64_t>(wrapping(x) * wrapping(x));
  }

  /// What tables are made from. Outside a function's domain, they hold the code that it tends to.
  template <Kind K>
  [[nodiscard]] float tabulated(const TensorInfo& output, float x) const {
    const CodeRange codes = code_range(output.type);
    if (K == Kind::log && x <= 0) return dequantize(codes.low, output.quantization);
    if (K == Kind::rsqrt && x <= 0) return dequantize(codes.high, output.quantization);
    if (K == Kind::sqrt && x <= 0) return 0;
    if constexpr (K == Kind::gelu_tanh) return x / 2 * (1 + on_float<Kind::tanh>(gelu_angle(x)));
    return on_float<K>(x);
  }

  template <Kind K>
  [[nodiscard]] auto on_bytes(const Site& site) const {
    if constexpr (is_sloped(K)) {
      return [both = lines(site)](std::int32_t code) { return sloped_code(both, code); };
    } else {
      return [this, &site, encode = Encoder(site.output(), activation::none)](std::int32_t code) {
        return encode(steps_from_byte<K>(site, code));
      };
    }
  }

  template <Kind K>
  [[nodiscard]] auto on_shorts(const Site& site) const {
    if constexpr (is_sloped(K)) {
      return on_bytes<K>(site);
    } else {
      return [this, &site, line = curve(site)](std::int32_t code) {
        return interpolated_code(line, [&](int knot) { return height<K>(site, knot); }, code);
      };
    }
  }

  template <Kind K>
  [[nodiscard]] std::int32_t steps_from_byte(const Site& site, std::int32_t code) const {
    const Quantization& input = site.input().quantization;
    const float output_scale = site.output().quantization.scale;
    if constexpr (K == Kind::rsqrt) return rsqrt_steps(code - input.zero_point, input.scale, output_scale);
    if constexpr (K == Kind::hard_swish) {
      if (const auto steps = hard_swish_steps(code - input.zero_point, input.scale, output_scale)) return *steps;
    }
    return round_to_steps(unfused(tabulated<K>(site.output(), unfused(dequantize(code, input))) * (1 / output_scale)));
  }

  [[nodiscard]] constexpr kernels::Slopes lines(const Site& site) const {
    const float input = site.input().quantization.scale;
    const float output = site.output().quantization.scale;
    float below = kind == Kind::relu ? 1 : -1;
    if (kind == Kind::leaky_relu) below = slope;
    return slopes(site, (kind == Kind::neg ? -input : input) / output, input * below / output,
                  kind == Kind::relu ? clamp : activation::none);
  }

  [[nodiscard]] constexpr bool reads_sigmoid(const Site& site) const {
    return (kind == Kind::tanh || kind == Kind::logistic) && power_of_two(site.output().quantization.scale) == -15;
  }

  [[nodiscard]] constexpr kernels::Interpolation curve(const Site& site) const {
    return reads_sigmoid(site) ? sigmoid_line(site.input(), kind == Kind::tanh)
                               : kernels::Interpolation{site.input().size()};
  }

  template <Kind K>
  [[nodiscard]] std::int32_t height(const Site& site, int knot) const {
    if constexpr (K == Kind::tanh || K == Kind::logistic) {
      if (reads_sigmoid(site)) return sigmoid_height(knot);
    }
    return knot_height([&](float x) { return tabulated<K>(site.output(), x); }, site, knot);
  }
};

/// ReLU, ReLU6 and any other clamp.
struct Relu {
  Activation clamp = activation::relu;

  constexpr operator Unary() const { return {.kind = UnaryKind::relu, .clamp = clamp}; }
};

/// The bounds, if the operator is a mere clamp.
constexpr std::optional<Activation> as_clamp(const Unary& op) {
  return op.kind == UnaryKind::relu ? std::optional(op.clamp) : std::nullopt;
}
constexpr std::optional<Activation> as_clamp(const Operation auto& /*op*/) { return std::nullopt; }

}  // namespace tyne::ops
