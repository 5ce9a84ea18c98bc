// Average and max pooling of NHWC images. Padding takes no part, and codes keep their meaning.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string_view>

#include "tyne/ops/activation.hpp"
#include "tyne/ops/call.hpp"
#include "tyne/ops/sliding.hpp"

namespace tyne::ops {

enum class Pooling : std::uint8_t { average, max };

template <Pooling pooling>
struct Pool2d {
  static constexpr std::string_view name = pooling == Pooling::max ? "max_pool" : "average_pool";
  static constexpr Arity arity{};

  Size2d size{};
  Size2d stride = size;
  Padding padding{};
  Activation activation{};

  void describe(auto&& field) const {
    field("size", size);
    field("stride", stride);
    field("padding", padding);
    field("activation", activation);
  }

  constexpr Status infer(Inputs inputs, Outputs outputs) const {
    TYNE_TRY(check_rank("input", inputs[0], 4));
    TYNE_TRY(check_arithmetic(inputs[0], outputs[0]));
    TYNE_TRY(sliding().check(inputs[0].shape));
    if (std::max(padding.top, padding.bottom) >= size.height || std::max(padding.left, padding.right) >= size.width) {
      return fail("the padding must be smaller than the window");
    }
    outputs[0].shape = sliding().output_shape(inputs[0].shape, inputs[0].shape[3]);
    return {};
  }

  void reference(const Call& call) const {
    const kernels::Window window = sliding().window(call.input().shape);
    const int channels = call.input().shape[3];
    with_arithmetic(call.input().type, [&]<class T> {
      for_each_output(window, [&](int batch, int out_y, int out_x, std::ptrdiff_t pixel) {
        const kernels::Interval ys = window.y.covered(out_y);
        const kernels::Interval xs = window.x.covered(out_x);
        for (int channel = 0; channel < channels; ++channel) {
          using Sum = std::conditional_t<std::same_as<T, float>, float, std::int64_t>;
          Sum sum = 0;
          Sum largest =
              std::same_as<T, float> ? -std::numeric_limits<Sum>::infinity() : std::numeric_limits<Sum>::min();
          for (int y = ys.first; y < ys.last; ++y) {
            for (int x = xs.first; x < xs.last; ++x) {
              const Sum value{call.in<T>()[input_pixel(window, batch, y, x) * channels + channel]};
              sum += value;
              largest = std::max(largest, value);
            }
          }
          const Sum result = pooling == Pooling::max ? largest : average(sum, ys.size() * xs.size());
          call.out<T>()[pixel * channels + channel] = static_cast<T>(activate(result, call.output()));
        }
      });
    });
  }

  [[nodiscard]] constexpr kernels::Kernel kernel(const Site& site, const simd::Traits& /*target*/) const {
    const auto pool = [&]<class Reducer>(Reducer reducer) {
      return kernels::Pool<Reducer>{sliding().window(site.input().shape), site.input().shape[3], reducer};
    };
    if constexpr (pooling == Pooling::max) {
      if (site.is_float()) return pool(kernels::Maximum<float>{activation.bounds()});
      return pool(kernels::Maximum<std::uint8_t>{activation.codes(site.output())});
    } else {
      if (site.is_float()) return pool(kernels::FloatAverage{activation.bounds()});
      if (std::int64_t{size.height} * size.width > kernels::CodeAverage::max_count) return {};
      kernels::Codes codes = activation.codes(site.output());
      codes.zero_point = codes.flip;
      return pool(kernels::CodeAverage{codes});
    }
  }

 private:
  [[nodiscard]] constexpr Sliding sliding() const { return {size, stride, {}, padding}; }

  static float average(float sum, int count) { return sum / static_cast<float>(count); }
  static std::int64_t average(std::int64_t sum, int count) { return (sum + (sum > 0 ? count : -count) / 2) / count; }

  [[nodiscard]] float activate(float value, const TensorInfo& /*output*/) const { return activation(value); }
  [[nodiscard]] std::int32_t activate(std::int64_t code, const TensorInfo& output) const {
    return activation.range(output).clamp(code);
  }
};

using AveragePool2d = Pool2d<Pooling::average>;
using MaxPool2d = Pool2d<Pooling::max>;

}  // namespace tyne::ops
