// Sums, means, products and extremes over any axes, and running sums along one.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>

#include "tyne/kernels/conv/requantize.hpp"
#include "tyne/ops/along_axes.hpp"
#include "tyne/ops/call.hpp"

namespace tyne::ops {

enum class Reduction : std::uint8_t { mean, sum, product, max, min, any, all };

/// Floats are summed as doubles, and integers wrap.
template <class T>
using Accumulator = std::conditional_t<std::same_as<T, float>, double, std::uint64_t>;

/// Codes saturate, plain integers wrap, and their mean rounds towards zero. An extreme passes over NaN.
struct Reduce {
  static constexpr Arity arity{};

  Axes axes{};             ///< they may repeat
  bool keep_dims = false;  ///< the axes stay, with extent 1
  Reduction kind = Reduction::mean;

  [[nodiscard]] constexpr std::string_view name() const {
    constexpr std::array<std::string_view, 7> names{"mean",       "sum",        "reduce_product", "reduce_max",
                                                    "reduce_min", "reduce_any", "reduce_all"};
    return names[static_cast<std::size_t>(kind)];
  }

  void describe(auto&& field) const {
    field("axes", axes);
    field("keep_dims", keep_dims);
  }

  TYNE_WHEN_USED
  constexpr Status infer(Inputs inputs, Outputs outputs) const {
    const Shape& input = inputs[0].shape;
    TYNE_TRY(check_types(inputs[0], outputs[0]));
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
  TYNE_INLINE void reference(const Call& call) const {
    switch (kind) {
      case Reduction::mean:
      case Reduction::sum: return with_ordered(call.input().type, [&]<class T> { add<T>(call); });
      case Reduction::product: return with_ordered(call.input().type, [&]<class T> { multiply<T>(call); });
      default: return with_ordered(call.input().type, [&]<class T> { pick<T>(call); });
    }
  }

  TYNE_WHEN_USED
  [[nodiscard]] constexpr kernels::Kernel kernel(const Site& site, const simd::Traits& /*target*/) const {
    const TensorInfo& input = site.input();
    if (kind == Reduction::product || input.type == DataType::int32 || input.type == DataType::int64) return {};
    const kernels::Statistic wanted = statistic(site);
    if (!wanted.can_count(count(site))) return {};

    // Neighbouring axes join in runs that are kept and reduced in turn.
    std::array runs{1, 1, 1, 1, 1};
    for (int axis = input.shape.rank - 1, run = 4; axis >= 0; --axis) {
      if (input.shape[axis] == 1) continue;
      if (reduces(axis, input.shape) != (run % 2 == 1)) --run;
      if (run < 0) return {};
      runs[run] *= input.shape[axis];
    }
    const auto [batches, outer, between, inner, channels] = runs;
    if (channels == 1) return kernels::ReduceRows{batches, outer, between, inner, wanted};
    const kernels::Window window{.batches = batches,
                                 .y = {.input = outer, .taps = outer},
                                 .x = {.input = between * inner, .output = between, .taps = inner, .stride = inner}};
    return kernels::Pool{window, channels, wanted};
  }

 private:
  using Rounding = kernels::Requantizer::Rounding;

  [[nodiscard]] constexpr bool adds() const { return kind == Reduction::mean || kind == Reduction::sum; }
  [[nodiscard]] constexpr bool picks_largest() const { return kind == Reduction::max || kind == Reduction::any; }

  TYNE_WHEN_USED
  constexpr Status check_types(const TensorInfo& input, const TensorInfo& output) const {
    using enum DataType;
    if (kind == Reduction::any || kind == Reduction::all) TYNE_TRY(check_type_among(input, {boolean}));
    TYNE_TRY(check_ordered(input));
    TYNE_TRY(check_same_type(input, output));
    if (!adds() && kind != Reduction::product) {
      if (input.quantization != output.quantization) return fail("the output must be quantised as the input is");
      return {};
    }
    TYNE_TRY(check_type_among(input, {float32, int8, uint8, int16, int32, int64}));
    const bool is_plain = input.type == int32 || input.type == int64 || (!adds() && !input.quantization);
    return is_plain ? Status{} : check_floats_or_codes(input, output);
  }

  [[nodiscard]] constexpr bool reduces(int axis, const Shape& input) const {
    return std::any_of(axes.begin(), axes.end(), [&](int given) { return from_start(given, input) == axis; });
  }

  static constexpr std::int64_t count(const Site& site) { return site.input().size() / site.output().size(); }

  static constexpr kernels::Requantizer requantizer(const Site& site, Rounding rounding) {
    const TensorInfo& output = site.output();
    return {.rounding = rounding, .zero_point = output.quantization.zero_point, .range = code_range(output.type)};
  }

  /// For a mean, the count divides the rounded multiplier, in integers.
  [[nodiscard]] constexpr Multiplier multiplier(const Site& site) const {
    const Multiplier scales =
        Multiplier::from(double{site.input().quantization.scale} / site.output().quantization.scale);
    if (kind == Reduction::sum) return scales;
    const int shift = std::min<int>(kernels::bits_of(count(site)) - 1, 31 + scales.exponent);
    return {static_cast<std::int32_t>((std::int64_t{scales.mantissa} << shift) / count(site)), scales.exponent - shift};
  }

  [[nodiscard]] constexpr kernels::Statistic statistic(const Site& site) const {
    using Kind = kernels::Statistic::Kind;
    const auto input = kernels::CodeFormat::of(site.input());
    if (input.type == DataType::boolean) return {picks_largest() ? Kind::max : Kind::min, {input.type, 0, {0, 1}}};
    if (!adds()) return {picks_largest() ? Kind::max : Kind::min, input};
    if (site.is_float()) return {kind == Reduction::mean ? Kind::average : Kind::sum, input};
    const auto output = kernels::CodeFormat::of(site.output());
    if (kind == Reduction::mean || input.type == DataType::uint8)
      return {Kind::sum, input, output, {}, multiplier(site)};
    // TensorFlow Lite's reference kernel is wrong for signed sums, so they follow its optimised one.
    const float scale = site.input().quantization.scale / site.output().quantization.scale;
    const float bias = static_cast<float>(-input.zero_point) * scale * static_cast<float>(count(site));
    return {.kind = Kind::float_sum, .input = {input.type}, .output = output, .scale = scale, .bias = bias};
  }

  /// Gives each output `finish` of the total that `step(total, value)` builds from its inputs, in their order.
  template <Storage T, class Total>
  void fold(const Call& call, Total start, std::invocable<Total, T> auto&& step,
            std::invocable<Total> auto&& finish) const {
    const Shape& shape = call.input().shape;
    kernels::LoopNest<1> kept;
    kernels::LoopNest<1> reduced;
    for (int axis = 0; axis < shape.rank; ++axis) {
      (reduces(axis, shape) ? reduced : kept).push(shape[axis], {shape.stride(axis)});
    }
    T* output = call.out<T>();
    kept.for_each([&](const auto& first) {
      Total total = start;
      reduced.for_each([&](const auto& at) { total = step(total, call.in<T>()[first[0] + at[0]]); });
      *output++ = static_cast<T>(finish(total));
    });
  }

  template <Storage T>
  void pick(const Call& call) const {
    const auto better = [&](T best, T value) {
      return picks_largest() ? std::max(best, value) : std::min(best, value);
    };
    fold<T>(call, picks_largest() ? least<T> : greatest<T>, better, [](T best) { return best; });
  }

  template <Storage T>
  void add(const Call& call) const {
    using Sum = Accumulator<T>;
    const auto plus = [](Sum sum, T value) { return sum + static_cast<Sum>(value); };
    const std::int64_t terms = count(call);
    if constexpr (Code<T>) {
      const kernels::Requantizer encode = requantizer(call, Rounding::twice);
      const kernels::Statistic wanted = statistic(call);
      fold<T>(call, Sum{}, plus, [&](Sum wrapped) {
        const std::int64_t sum = static_cast<std::int64_t>(wrapped) - terms * wanted.input.zero_point;
        if (wanted.kind == kernels::Statistic::Kind::sum) return encode(sum, wanted.multiplier);
        return encode.encode(round_to_steps(unfused(static_cast<float>(sum) * wanted.scale) + unfused(wanted.bias)));
      });
    } else {
      using Signed = std::conditional_t<std::same_as<T, float>, double, std::int64_t>;
      const auto divisor = static_cast<Signed>(kind == Reduction::mean ? terms : 1);
      fold<T>(call, Sum{}, plus, [&](Sum sum) { return static_cast<Signed>(sum) / divisor; });
    }
  }

  template <Storage T>
  void multiply(const Call& call) const {
    if constexpr (Code<T>) {
      if (call.input().quantization) return multiply_codes<T>(call);
    }
    using Product = std::conditional_t<std::same_as<T, float>, float, std::uint64_t>;
    fold<T>(
        call, Product{1}, [](Product product, T value) { return product * static_cast<Product>(value); },
        [](Product product) { return static_cast<Accumulator<T>>(product); });
  }

  /// To stay in 32 bits, the product is rescaled once for each factor, by an equal part of the whole multiplier.
  template <Code T>
  void multiply_codes(const Call& call) const {
    const Quantization& input = call.input().quantization;
    const double part = std::pow(double{call.output().quantization.scale}, 1 / static_cast<double>(count(call)));
    const Multiplier factor = Multiplier::from(input.scale / part);
    const kernels::Requantizer shrink{.rounding = Rounding::once, .range = code_range(DataType::int32)};
    const kernels::Requantizer encode = requantizer(call, Rounding::once);
    struct Product {
      std::int64_t steps = 1;
      bool is_empty = true;
    };
    const auto times = [&](Product product, T code) {
      const std::int64_t steps = product.steps * (code - input.zero_point);
      return Product{product.is_empty ? steps : shrink(steps, factor), false};
    };
    fold<T>(call, Product{}, times, [&](Product product) { return encode(product.steps, factor); });
  }
};

/// Integers wrap.
struct CumulativeSum {
  static constexpr std::string_view name = "cumulative_sum";
  static constexpr Arity arity{};

  int axis = -1;
  bool exclusive = false;  ///< each sum leaves out its own element
  bool reverse = false;    ///< from the end of the axis

  void describe(auto&& field) const {
    field("axis", axis);
    field("exclusive", exclusive);
    field("reverse", reverse);
  }

  TYNE_WHEN_USED
  constexpr Status infer(Inputs inputs, Outputs outputs) const {
    TYNE_TRY(check_type_among(inputs[0], {DataType::float32, DataType::int32, DataType::int64}));
    TYNE_TRY(check_same_type(inputs[0], outputs[0]));
    outputs[0].shape = inputs[0].shape;
    return check_axis(axis, inputs[0].shape);
  }

  TYNE_WHEN_USED
  void reference(const Call& call) const {
    // Unsigned integers wrap, and may stand for signed ones.
    if (call.input().type == DataType::int32) return scan<std::uint32_t>(call);
    if (call.input().type == DataType::int64) return scan<std::uint64_t>(call);
    scan<float>(call);
  }

 private:
  template <class T>
  void scan(const Call& call) const {
    const auto [blocks, extent, run] = AroundAxis::of(call.input().shape, axis);
    const std::ptrdiff_t step = reverse ? -run : run;
    for (std::ptrdiff_t block = 0; block < blocks; ++block) {
      const std::ptrdiff_t start = (block * extent + (reverse ? extent - 1 : 0)) * run;
      const T* input = call.in<T>() + start;
      T* output = call.out<T>() + start;
      for (std::ptrdiff_t i = 0; i < run; ++i) output[i] = exclusive ? 0 : input[i];
      for (int index = 1; index < extent; ++index, input += step, output += step) {
        const T* const terms = exclusive ? input : input + step;
        for (std::ptrdiff_t i = 0; i < run; ++i) output[step + i] = output[i] + terms[i];
      }
    }
  }
};

}  // namespace tyne::ops
