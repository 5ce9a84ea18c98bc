// The mean over some axes.
#pragma once

#include <algorithm>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "tyne/ops/activation.hpp"
#include "tyne/ops/call.hpp"

namespace tyne::ops {

struct Mean {
  static constexpr std::string_view name = "mean";
  static constexpr Arity arity{};

  Axes axes{};
  bool keep_dims = false;  ///< the axes stay, with extent 1

  void describe(auto&& field) const {
    field("axes", axes);
    field("keep_dims", keep_dims);
  }

  constexpr Status infer(Inputs inputs, Outputs outputs) const {
    const Shape& input = inputs[0].shape;
    TYNE_TRY(check_arithmetic(inputs[0], outputs[0]));
    for (const int axis : axes) TYNE_TRY(check_axis(axis, input));
    outputs[0].shape = {};
    for (int axis = 0; axis < input.rank; ++axis) {
      if (!reduces(axis, input)) {
        outputs[0].shape.push_back(input[axis]);
      } else if (keep_dims) {
        outputs[0].shape.push_back(1);
      }
    }
    return {};
  }

  TYNE_WHEN_USED
  void reference(const Call& call) const {
    const kernels::LoopNest<1> kept = loops(call.input().shape, false);
    const kernels::LoopNest<1> reduced = loops(call.input().shape, true);
    with_arithmetic(call.input().type, [&]<class T> {
      T* output = call.out<T>();
      kept.for_each([&](const auto& first) {
        std::conditional_t<std::same_as<T, float>, double, std::int64_t> sum = 0;
        reduced.for_each([&](const auto& at) { sum += call.in<T>()[first[0] + at[0]]; });
        *output++ = static_cast<T>(mean(call, sum));
      });
    });
  }

  /// Pooling covers one run of neighbouring axes with something after it to fill the lanes.
  TYNE_WHEN_USED
  [[nodiscard]] constexpr kernels::Kernel kernel(const Site& site, const simd::Traits& /*target*/) const {
    const kernels::LoopNest<1> reduced = loops(site.input().shape, true);
    const auto taps = static_cast<int>(reduced.row.extent);
    const auto channels = static_cast<int>(reduced.row.strides[0]);
    constexpr int most_summable = 1 << 22;
    if (reduced.outer_count > 0 || channels <= 1 || taps > most_summable) return {};
    const kernels::Window window{.batches = static_cast<int>(site.output().size() / channels),
                                 .x = {.input = taps, .taps = taps}};
    if (site.is_float()) return kernels::Pool<kernels::FloatAverage>{window, channels, {}};
    return kernels::Pool<kernels::RescaledSum>{
        window, channels, {kernels::Codes::of(site.input()), multiplier(site), kernels::Codes::of(site.output())}};
  }

 private:
  [[nodiscard]] constexpr bool reduces(int axis, const Shape& input) const {
    return std::any_of(axes.begin(), axes.end(), [&](int given) { return from_start(given, input) == axis; });
  }

  [[nodiscard]] constexpr kernels::LoopNest<1> loops(const Shape& input, bool over_reduced) const {
    kernels::LoopNest<1> nest;
    for (int axis = 0; axis < input.rank; ++axis) {
      if (reduces(axis, input) == over_reduced) nest.push(input[axis], {input.stride(axis)});
    }
    return nest;
  }

  static constexpr std::int64_t count(const Site& site) { return site.input().size() / site.output().size(); }

  /// The count divides the rounded multiplier, in integers.
  static constexpr Multiplier multiplier(const Site& site) {
    const Multiplier scales =
        Multiplier::from(double{site.input().quantization.scale} / site.output().quantization.scale);
    const int count_bits = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(count(site)))) - 1;
    const int shift = std::min<int>(count_bits, 31 + scales.exponent);
    return {static_cast<std::int32_t>((std::int64_t{scales.mantissa} << shift) / count(site)), scales.exponent - shift};
  }

  static double mean(const Site& site, double sum) { return sum / static_cast<double>(count(site)); }

  static std::int32_t mean(const Site& site, std::int64_t sum) {
    const std::int32_t steps = saturate_to_int32(sum - count(site) * site.input().quantization.zero_point);
    return Encoder(site.output(), activation::none)(rescale(steps, multiplier(site)));
  }
};

}  // namespace tyne::ops
