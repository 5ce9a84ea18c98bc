// Pooling of NHWC images. Padding takes no part, and codes keep their meaning.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string_view>

#include "tyne/ops/activation.hpp"
#include "tyne/ops/along_axes.hpp"
#include "tyne/ops/call.hpp"
#include "tyne/ops/sliding.hpp"

namespace tyne::ops {

enum class Pooling : std::uint8_t {
  max,
  average,  ///< of codes: ties round away from code zero
  l2,       ///< the root of the mean square, of floats only
};

struct Pool2d {
  static constexpr Arity arity{};

  Size2d size{};
  Size2d stride = size;
  Padding padding{};
  Activation activation{};
  Pooling kind = Pooling::max;

  [[nodiscard]] constexpr std::string_view name() const {
    constexpr std::array<std::string_view, 3> names{"max_pool", "average_pool", "l2_pool"};
    return names[static_cast<std::size_t>(kind)];
  }

  void describe(auto&& field) const {
    field("size", size);
    field("stride", stride);
    field("padding", padding);
    field("activation", activation);
  }

  constexpr Status infer(Inputs inputs, Outputs outputs) const {
    TYNE_TRY(check_rank("input", inputs[0], 4));
    if (kind == Pooling::l2) TYNE_TRY(check_type_among(inputs[0], {DataType::float32}));
    TYNE_TRY(check_floats_or_codes(inputs[0], outputs[0]));
    TYNE_TRY(sliding().check(inputs[0].shape));
    if (std::max(padding.top, padding.bottom) >= size.height || std::max(padding.left, padding.right) >= size.width) {
      return fail("the padding must be smaller than the window");
    }
    outputs[0].shape = sliding().output_shape(inputs[0].shape, inputs[0].shape[3]);
    return {};
  }

  TYNE_WHEN_USED
  void reference(const Call& call) const {
    const kernels::Window window = sliding().window(call.input().shape);
    const int channels = call.input().shape[3];
    with_floats_or_codes(call.input().type, [&]<class T> {
      for_each_output(window, [&](int batch, int out_y, int out_x, std::ptrdiff_t pixel) {
        const kernels::Interval ys = window.y.covered(out_y);
        const kernels::Interval xs = window.x.covered(out_x);
        for (int channel = 0; channel < channels; ++channel) {
          using Sum = std::conditional_t<std::same_as<T, float>, float, std::int64_t>;
          Sum total = kind == Pooling::max ? least<Sum> : 0;
          for (int y = ys.first; y < ys.last; ++y) {
            for (int x = xs.first; x < xs.last; ++x) {
              const Sum value{call.in<T>()[input_pixel(window, batch, y, x) * channels + channel]};
              total = add(total, value);
            }
          }
          const Sum result = kind == Pooling::max ? total : average(total, ys.size() * xs.size());
          call.out<T>()[pixel * channels + channel] = static_cast<T>(activate(result, call.output()));
        }
      });
    });
  }

  TYNE_WHEN_USED
  [[nodiscard]] constexpr kernels::Kernel kernel(const Site& site, const simd::Traits& /*target*/) const {
    using Kind = kernels::Statistic::Kind;
    constexpr std::array kinds{Kind::max, Kind::average, Kind::root_mean_square};
    const DataType type = site.input().type;
    const CodeRange range = site.is_float() ? CodeRange{} : activation.range(site.output());
    const kernels::Statistic statistic{
        kinds[static_cast<std::size_t>(kind)], {type}, {type, 0, range}, activation.bounds()};
    if (!statistic.can_count(std::int64_t{size.height} * size.width)) return {};
    return kernels::Pool{sliding().window(site.input().shape), site.input().shape[3], statistic};
  }

 private:
  [[nodiscard]] constexpr Sliding sliding() const { return {size, stride, {}, padding}; }

  template <OneOf<float, std::int64_t> Sum>
  [[nodiscard]] Sum add(Sum total, Sum value) const {
    if (kind == Pooling::max) return std::max(total, value);
    return total + (kind == Pooling::l2 ? value * value : value);
  }

  [[nodiscard]] float average(float sum, int count) const {
    const float mean = sum / static_cast<float>(count);
    return kind == Pooling::l2 ? std::sqrt(mean) : mean;
  }
  static std::int64_t average(std::int64_t sum, int count) { return (sum + (sum > 0 ? count : -count) / 2) / count; }

  [[nodiscard]] float activate(float value, const TensorInfo& /*output*/) const { return activation(value); }
  [[nodiscard]] std::int32_t activate(std::int64_t code, const TensorInfo& output) const {
    return activation.range(output).clamp(code);
  }
};

}  // namespace tyne::ops
