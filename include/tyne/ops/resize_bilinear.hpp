// Bilinear resizing of NHWC images. Codes keep their meaning.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "tyne/ops/along_axes.hpp"
#include "tyne/ops/call.hpp"
#include "tyne/ops/sliding.hpp"

namespace tyne::ops {

/// As in TensorFlow Lite, float32 and uint8 are blended in floats, and int8 and int16 at positions in steps of 1/1024.
struct ResizeBilinear {
  static constexpr std::string_view name = "resize_bilinear";
  static constexpr Arity arity{};

  Size2d size{};
  bool align_corners = false;       ///< the centres of the corner pixels stay in place
  bool half_pixel_centers = false;  ///< the image's edges do

  void describe(auto&& field) const {
    field("size", size);
    field("align_corners", align_corners);
    field("half_pixel_centers", half_pixel_centers);
  }

  TYNE_WHEN_USED
  constexpr Status infer(Inputs inputs, Outputs outputs) const {
    using enum DataType;
    TYNE_TRY(check_rank("input", inputs[0], 4));
    TYNE_TRY(check_type_among(inputs[0], {float32, int8, uint8, int16}));
    TYNE_TRY(check_movable(inputs[0], outputs[0]));
    if (align_corners && half_pixel_centers) return fail("align_corners and half_pixel_centers exclude each other");
    outputs[0].shape = {inputs[0].shape[0], size.height, size.width, inputs[0].shape[3]};
    return {};
  }

  TYNE_WHEN_USED
  void reference(const Call& call) const {
    const Shape& shape = call.input().shape;
    const Axis rows = axis(call, 1);
    const Axis columns = axis(call, 2);
    with_floats_or_codes(call.input().type, [&]<class T> {
      T* output = call.out<T>();
      for (std::ptrdiff_t row = 0; row < std::ptrdiff_t{shape[0]} * size.height; ++row) {
        const T* const image = call.in<T>() + row / size.height * shape.stride(0);
        const kernels::Blend y = rows.blend(static_cast<int>(row % size.height));
        for (int column = 0; column < size.width; ++column) {
          const kernels::Blend x = columns.blend(column);
          for (int channel = 0; channel < shape[3]; ++channel) {
            const auto at = [&](int in_y, int in_x) { return image[(in_y * shape[2] + in_x) * shape[3] + channel]; };
            *output++ = mix<T>({at(y.low, x.low), at(y.high, x.low), at(y.low, x.high), at(y.high, x.high)}, y.weight,
                               x.weight);
          }
        }
      }
    });
  }

  TYNE_WHEN_USED
  [[nodiscard]] constexpr kernels::Kernel kernel(const Site& site, const simd::Traits& /*target*/) const {
    using Arithmetic = kernels::Bilinear::Arithmetic;
    const Shape& input = site.input().shape;
    const std::ptrdiff_t longest =
        std::max({input.stride(1), site.output().shape.stride(1), std::ptrdiff_t{size.height}});
    if (site.input().type == DataType::int16 || longest > kernels::Bilinear::longest_row) return {};
    const bool is_signed = site.input().type == DataType::int8;
    Arithmetic arithmetic = is_signed ? Arithmetic::fixed_point : Arithmetic::four_products;
    if (axis(site, 1).has_short_weights() && axis(site, 2).has_short_weights()) arithmetic = Arithmetic::exact;
    return kernels::Bilinear{.batches = input[0],
                             .height = {input[1], size.height},
                             .width = {input[2], size.width},
                             .channels = input[3],
                             .arithmetic = site.is_float() ? Arithmetic::floats : arithmetic,
                             .is_signed = is_signed};
  }

  TYNE_WHEN_USED
  void pack(const Call& call, const simd::Traits& /*target*/, std::byte* packed) const {
    for (const int index : {1, 2}) {
      const Axis along = axis(call, index);
      for (int output = 0; output < call.output().shape[index]; ++output, packed += sizeof(kernels::Blend)) {
        const auto [low, high, weight] = along.blend(output);
        const int unit = index == 1 ? 1 : call.input().shape[3];
        const kernels::Blend blend{low * unit, high * unit, weight};
        std::memcpy(packed, &blend, sizeof blend);
      }
    }
  }

 private:
  static constexpr std::int64_t fixed_one = 1024;

  struct Axis {
    int inputs;
    double step;  ///< inputs for each output, rounded to a float or to fixed point
    bool is_fixed;
    bool is_centred;

    /// Multiples of 1/128, so that a code times two of them fits a float.
    [[nodiscard]] constexpr bool has_short_weights() const {
      return step * 64 == static_cast<double>(static_cast<std::int64_t>(step * 64));
    }

    [[nodiscard]] double position(int output) const {
      if (is_fixed) {
        const auto fixed = static_cast<std::int64_t>(step * fixed_one);
        const std::int64_t steps = output * fixed + (is_centred ? fixed / 2 - fixed_one / 2 : 0);
        return static_cast<double>(steps) / fixed_one;
      }
      const float offset = is_centred ? 0.5F : 0;
      return unfused((static_cast<float>(output) + offset) * static_cast<float>(step)) - offset;
    }

    [[nodiscard]] kernels::Blend blend(int output) const {
      const double at = position(output);
      const auto inside = [&](double index) { return static_cast<std::int32_t>(std::clamp(index, 0.0, inputs - 1.0)); };
      const std::int32_t low = inside(std::floor(at));
      // The error of a rounded step adds up, and can take the last positions beyond the image.
      return {low, inside(std::ceil(at)), at - low < 1 ? static_cast<float>(at - low) : 0};
    }
  };

  [[nodiscard]] constexpr Axis axis(const Site& site, int index) const {
    const int inputs = site.input().shape[index];
    const int outputs = site.output().shape[index];
    const int ends = align_corners && outputs > 1 ? 1 : 0;
    const bool is_fixed = site.input().type == DataType::int8 || site.input().type == DataType::int16;
    const std::int64_t fixed = (fixed_one * (inputs - ends) + (outputs - ends) / 2) / (outputs - ends);
    const double step = is_fixed ? static_cast<double>(fixed) / fixed_one
                                 : static_cast<float>(inputs - ends) / static_cast<float>(outputs - ends);
    return {inputs, step, is_fixed, half_pixel_centers};
  }

  /// The corners are the upper left, lower left, upper right and lower right.
  template <class T>
  static T mix(const std::array<T, 4>& corners, float down, float right) {
    // Doubles hold every fixed-point product exactly.
    using Real = std::conditional_t<OneOf<T, float, std::uint8_t>, float, double>;
    Real sum = 0;
    for (std::size_t corner = 0; corner < corners.size(); ++corner) {
      const Real y_weight = corner % 2 == 0 ? 1 - down : down;
      const Real x_weight = corner < 2 ? 1 - right : right;
      sum += unfused(static_cast<Real>(corners[corner]) * y_weight * x_weight);
    }
    if constexpr (Code<T>) sum += static_cast<Real>(sum < 0 ? -0.5 : 0.5);
    return static_cast<T>(sum);
  }
};

}  // namespace tyne::ops
