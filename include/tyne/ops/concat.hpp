// Joins tensors along an axis.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <span>
#include <string_view>

#include "tyne/ops/activation.hpp"
#include "tyne/ops/call.hpp"

namespace tyne::ops {

/// An 8-bit input with another scale or zero point than the output is converted on the way.
struct Concat {
  static constexpr std::string_view name = "concat";
  static constexpr Arity arity{1, std::numeric_limits<std::size_t>::max()};

  int axis = -1;

  void describe(auto&& field) const { field("axis", axis); }

  constexpr Status infer(Inputs inputs, Outputs outputs) const {
    TensorInfo& output = outputs[0];
    TYNE_TRY(check_axis(axis, inputs[0].shape));
    const int joined = from_start(axis, inputs[0].shape);
    std::int64_t total = 0;
    for (const TensorInfo& input : inputs) {
      TYNE_TRY(check_movable(input, output));
      if (input.quantization != output.quantization) {
        if (!is_8_bit(input.type)) return fail("cannot change the scale or the zero point of ", input);
        TYNE_TRY(check_arithmetic(input, output));
      }
      output.shape = inputs[0].shape;
      output.shape[joined] = input.shape[joined];
      if (input.shape != output.shape)
        return fail("cannot join ", inputs[0].shape, " and ", input.shape, " along axis ", axis);
      total += input.shape[joined];
    }
    const Result<int> extent = checked_extent(total);
    TYNE_TRY(extent);
    output.shape[joined] = *extent;
    return {};
  }

  TYNE_WHEN_USED
  void reference(const Call& call) const {
    const TensorInfo& output = call.output();
    const std::size_t rows = rows_of(call);
    auto* column = call.out<std::byte>();
    for (std::size_t index = 0; index < call.inputs.size(); ++index) {
      const TensorInfo& input = call.inputs[index];
      const std::size_t length = input.bytes() / rows;
      const std::size_t pitch = output.bytes() / rows;
      for (std::size_t row = 0; row < rows; ++row) {
        std::memcpy(column + row * pitch, call.in<std::byte>(index) + row * length, length);
        if (converts(input, output)) convert(column + row * pitch, length, input, output);
      }
      column += length;
    }
  }

  TYNE_WHEN_USED
  [[nodiscard]] constexpr kernels::Kernel kernel(const Site& site, const simd::Traits& /*target*/) const {
    return join(site);
  }

  TYNE_WHEN_USED
  void pack(const Call& call, const simd::Traits& /*target*/, std::byte* packed) const {
    const kernels::Join plan = join(call);
    for (int index = 0; index < plan.inputs; ++index) {
      const TensorInfo& input = call.inputs[index];
      reinterpret_cast<std::int32_t*>(packed)[index] = static_cast<std::int32_t>(input.bytes() / plan.rows);
      if (!plan.converts) continue;
      std::byte* const table = packed + plan.table_offset(index);
      for (int code = 0; code < 256; ++code) table[code] = static_cast<std::byte>(code);
      if (converts(input, call.output())) convert(table, 256, input, call.output());
    }
  }

 private:
  [[nodiscard]] constexpr kernels::Join join(const Site& site) const {
    bool any_converts = false;
    for (const TensorInfo& input : site.inputs) any_converts = any_converts || converts(input, site.output());
    return {rows_of(site), static_cast<std::ptrdiff_t>(site.output().bytes()) / rows_of(site),
            static_cast<int>(site.inputs.size()), any_converts};
  }

  [[nodiscard]] constexpr std::ptrdiff_t rows_of(const Site& site) const {
    return site.output().shape.product(0, from_start(axis, site.output().shape));
  }

  static constexpr bool converts(const TensorInfo& input, const TensorInfo& output) {
    return is_8_bit(input.type) && input.quantization != output.quantization;
  }

  /// In float, step for step as TensorFlow Lite does it.
  TYNE_WHEN_USED
  static void convert(void* codes, std::size_t count, const TensorInfo& from, const TensorInfo& to) {
    const float scale = from.quantization.scale * (1 / to.quantization.scale);
    const float offset = unfused(static_cast<float>(-from.quantization.zero_point) * scale);
    const Encoder encode(to, activation::none);
    with_8_bit(to.type, [&]<class T> {
      for (T& code : std::span(static_cast<T*>(codes), count)) {
        code = static_cast<T>(encode(round_to_steps(unfused(static_cast<float>(code) * scale) + offset)));
      }
    });
  }
};

}  // namespace tyne::ops
