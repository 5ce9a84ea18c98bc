// Quantize and dequantize.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "tyne/ops/call.hpp"
#include "tyne/ops/unary.hpp"

namespace tyne::ops {

constexpr bool holds_codes(const TensorInfo& info) {
  return (is_8_bit(info.type) || info.type == DataType::int16) && static_cast<bool>(info.quantization);
}

/// Calls `function.operator()<T>()` for a type that `holds_codes`.
void with_code(DataType type, auto&& function) {
  if (type == DataType::int16) return function.template operator()<std::int16_t>();
  return with_8_bit(type, function);
}

/// From float32, or from codes of another type or scale.
struct Quantize {
  static constexpr std::string_view name = "quantize";
  static constexpr Arity arity{};

  static constexpr Status infer(Inputs inputs, Outputs outputs) {
    const TensorInfo& input = inputs[0];
    outputs[0].shape = input.shape;
    const bool requantizes =
        holds_codes(input) && input.quantization.per_tensor() && outputs[0].quantization.per_tensor();
    if (!holds_codes(outputs[0]) || (input.type != DataType::float32 && !requantizes)) {
      return fail("cannot go from ", input, " to ", outputs[0], " with these scales");
    }
    return {};
  }

  TYNE_WHEN_USED
  static void reference(const Call& call) {
    const std::ptrdiff_t size = call.input().size();
    with_code(call.output().type, [&]<class To> {
      To* const output = call.out<To>();
      if (call.is_float()) {
        const CodeRange range = code_range(call.output().type);
        for (std::ptrdiff_t i = 0; i < size; ++i) {
          output[i] = static_cast<To>(quantize(call.in<float>()[i], call.output().quantization_at(i), range));
        }
        return;
      }
      const Requantizer requantize(call);
      with_code(call.input().type, [&]<class From> {
        for (std::ptrdiff_t i = 0; i < size; ++i) output[i] = static_cast<To>(requantize(call.in<From>()[i]));
      });
    });
  }

  TYNE_WHEN_USED
  static constexpr kernels::Kernel kernel(const Site& site, const simd::Traits& /*target*/) {
    const TensorInfo& output = site.output();
    if (!is_8_bit(output.type) || output.quantization.per_axis()) return {};
    if (site.is_float())
      return kernels::FloatsToCodes{output.size(), output.quantization.scale, kernels::Codes::of(output)};
    if (is_8_bit(site.input().type)) return kernels::Lookup{output.size()};
    return {};
  }

  TYNE_WHEN_USED
  static void pack(const Call& call, const simd::Traits& /*target*/, std::byte* packed) {
    pack_table(call.input().type, Requantizer(call), packed);
  }

 private:
  class Requantizer {
   public:
    explicit Requantizer(const Site& site)
        : zero_point_(site.input().quantization.zero_point),
          multiplier_(Multiplier::from(double{site.input().quantization.scale} / site.output().quantization.scale)),
          encode_(site.output(), activation::none) {}

    std::int32_t operator()(std::int32_t code) const { return encode_(rescale(code - zero_point_, multiplier_)); }

   private:
    std::int32_t zero_point_;
    Multiplier multiplier_;
    Encoder encode_;
  };
};

/// To float32, from codes or from 16-bit floats.
struct Dequantize {
  static constexpr std::string_view name = "dequantize";
  static constexpr Arity arity{};

  static constexpr Status infer(Inputs inputs, Outputs outputs) {
    const TensorInfo& input = inputs[0];
    outputs[0].shape = input.shape;
    const bool is_half = input.type == DataType::float16 || input.type == DataType::bfloat16;
    if (outputs[0].type != DataType::float32 || (!holds_codes(input) && !is_half)) {
      return fail("cannot go from ", input, " to ", outputs[0]);
    }
    return {};
  }

  TYNE_WHEN_USED
  static void reference(const Call& call) {
    const std::ptrdiff_t size = call.input().size();
    with_storage(call.input().type, [&]<class From> {
      for (std::ptrdiff_t i = 0; i < size; ++i) {
        if constexpr (Code<From>) {
          call.out<float>()[i] = dequantize(call.in<From>()[i], call.input().quantization_at(i));
        } else if constexpr (OneOf<From, Float16, BFloat16>) {
          call.out<float>()[i] = static_cast<float>(call.in<From>()[i]);
        }
      }
    });
  }

  TYNE_WHEN_USED
  static constexpr kernels::Kernel kernel(const Site& site, const simd::Traits& /*target*/) {
    const TensorInfo& input = site.input();
    if (!is_8_bit(input.type) || input.quantization.per_axis()) return {};
    return kernels::CodesToFloats{input.size(), input.quantization.scale, kernels::Codes::of(input)};
  }
};

}  // namespace tyne::ops
