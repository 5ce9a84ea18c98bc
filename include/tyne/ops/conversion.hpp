// From one element type to another.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "tyne/ops/call.hpp"
#include "tyne/ops/code_functions.hpp"
#include "tyne/ops/domain.hpp"

namespace tyne::ops {

constexpr bool is_half(DataType type) { return type == DataType::float16 || type == DataType::bfloat16; }

/// From float32, or from codes of another type or scale. Between codes, int32 may have a scale too.
struct Quantize {
  static constexpr std::string_view name = "quantize";
  static constexpr Arity arity{};

  static constexpr Status infer(Inputs inputs, Outputs outputs) {
    const TensorInfo& input = inputs[0];
    outputs[0].shape = input.shape;
    const auto has_one_scale = [](const TensorInfo& info) {
      return (holds_codes(info) || info.type == DataType::int32) && info.quantization.per_tensor();
    };
    if (input.type == DataType::float32 ? holds_codes(outputs[0]) : has_one_scale(input) && has_one_scale(outputs[0]))
      return {};
    return fail("cannot go from ", input, " to ", outputs[0], " with these scales");
  }

  TYNE_WHEN_USED
  static void reference(const Call& call) {
    const TensorInfo& input = call.input();
    const TensorInfo& output = call.output();
    const auto fill = [&](const auto& code_at) {
      for (std::ptrdiff_t i = 0, size = input.size(); i < size; ++i)
        set_integer(call.out<void>(), output.type, i, code_at(i));
    };
    if (call.is_float()) {
      return fill([&](std::ptrdiff_t i) {
        return quantize(call.in<float>()[i], output.quantization_at(i), code_range(output.type));
      });
    }
    fill([&, straight = line(call)](std::ptrdiff_t i) {
      return sloped_code(straight, static_cast<std::int32_t>(integer_at(call.in<void>(), input.type, i)));
    });
  }

  TYNE_WHEN_USED
  static constexpr kernels::Kernel kernel(const Site& site, const simd::Traits& /*target*/) {
    const TensorInfo& input = site.input();
    const TensorInfo& output = site.output();
    if (input.type == DataType::int32 || output.type == DataType::int32 || output.quantization.per_axis()) return {};
    if (site.is_float())
      return kernels::FloatsToCodes{output.size(), output.quantization.scale, kernels::CodeFormat::of(output)};
    if (is_8_bit(input.type) && is_8_bit(output.type)) return kernels::Lookup{output.size()};
    return line(site);
  }

  TYNE_WHEN_USED
  static void pack(const Call& call, const simd::Traits& /*target*/, std::byte* packed) {
    pack_table(
        call.input().type, [straight = line(call)](std::int32_t code) { return sloped_code(straight, code); }, packed);
  }

 private:
  static constexpr kernels::Slopes line(const Site& site) {
    const double ratio = double{site.input().quantization.scale} / site.output().quantization.scale;
    return slopes(site, ratio, ratio);
  }
};

/// To float32, from codes or from 16-bit floats.
struct Dequantize {
  static constexpr std::string_view name = "dequantize";
  static constexpr Arity arity{};

  static constexpr Status infer(Inputs inputs, Outputs outputs) {
    const TensorInfo& input = inputs[0];
    outputs[0].shape = input.shape;
    if (outputs[0].type != DataType::float32 || (!holds_codes(input) && !is_half(input.type))) {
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
    if (is_half(input.type)) return kernels::HalvesToFloats{input.size(), input.type};
    if (input.quantization.per_axis()) return {};
    return kernels::CodesToFloats{input.size(), input.quantization.scale, kernels::CodeFormat::of(input)};
  }
};

/// Between any two types. Integers wrap; a float is rounded towards zero and saturates; all but zero is true.
struct Cast {
  enum class Kind : std::uint8_t {
    values,  ///< refuses a quantised tensor, whose codes are not its values
    codes,   ///< takes codes for integers
  };
  static constexpr Arity arity{};

  Kind kind = Kind::values;

  [[nodiscard]] constexpr std::string_view name() const { return kind == Kind::codes ? "cast_codes" : "cast"; }

  constexpr Status infer(Inputs inputs, Outputs outputs) const {
    outputs[0].shape = inputs[0].shape;
    if (kind == Kind::values && (holds_codes(inputs[0]) || holds_codes(outputs[0]))) {
      return fail("would ignore a scale: use quantize or dequantize for the values, or cast_codes for the codes");
    }
    return {};
  }

  TYNE_WHEN_USED
  static void reference(const Call& call) {
    with_storage(call.input().type, [&]<class From> {
      with_storage(call.output().type, [&]<class To> {
        std::transform(call.in<From>(), call.in<From>() + call.input().size(), call.out<To>(), convert<To, From>);
      });
    });
  }

  TYNE_WHEN_USED
  static constexpr kernels::Kernel kernel(const Site& site, const simd::Traits& /*target*/) {
    const TensorInfo& input = site.input();
    if (site.output().type != DataType::float32) return {};
    if (is_half(input.type)) return kernels::HalvesToFloats{input.size(), input.type};
    if (size_of(input.type) > 2) return {};
    const DataType stored = input.type == DataType::boolean ? DataType::uint8 : input.type;
    return kernels::CodesToFloats{input.size(), 1, kernels::CodeFormat::of({stored})};
  }

 private:
  template <Storage To, Storage From>
  static To convert(From x) {
    if constexpr (std::same_as<To, From>) {
      return x;
    } else if constexpr (std::integral<From> && std::integral<To>) {
      return static_cast<To>(x);
    } else if constexpr (std::integral<To> && !std::same_as<To, bool>) {
      return saturate_to<To>(static_cast<float>(x));
    } else {
      return static_cast<To>(static_cast<float>(x));
    }
  }
};

}  // namespace tyne::ops
