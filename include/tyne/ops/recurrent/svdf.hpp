// A convolution over a stream, factored into filters over the features and filters over time.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <string_view>

#include "tyne/kernels/recurrent/svdf.hpp"
#include "tyne/ops/call.hpp"
#include "tyne/ops/recurrent/numbers.hpp"
#include "tyne/ops/recurrent/operands.hpp"

namespace tyne::ops {

/// The inputs are one step, [batch, features]; the feature weights, [units * rank, features]; the time
/// weights, [units * rank, memory], oldest first; and an optional bias, [units]. A unit's filters are neighbours.
struct Svdf {
  static constexpr std::string_view name = "svdf";
  static constexpr Arity arity{3, 4};
  static constexpr bool stateful = true;
  static constexpr bool has_weights = true;

  int rank = 1;
  Nonlinearity activation = Nonlinearity::none;
  bool asymmetric_input = false;  ///< floats get a zero point when they are quantised for 8-bit weights
  float memory_scale = 0;         ///< on int8, of the 16-bit values that the time weights meet

  constexpr void describe(auto&& field) const {
    field("rank", rank);
    field("activation", activation);
    field("asymmetric_input", asymmetric_input);
    field("memory_scale", memory_scale);
  }

  TYNE_WHEN_USED
  constexpr Status infer(Inputs inputs, Outputs outputs) const {
    TYNE_TRY(check_types(inputs, outputs[0]));
    const Shape& input = inputs[0].shape;
    const Shape& features = inputs[1].shape;
    const Shape& time = inputs[2].shape;
    TYNE_TRY(check_rank("input", inputs[0], 2));
    if (rank < 1 || features.rank != 2 || features[0] % rank != 0 || features[1] != input[1]) {
      return fail("for the input ", input, " the feature weights must be [units*", rank, ",", input[1], "], not ",
                  features);
    }
    if (time.rank != 2 || time[0] != features[0]) {
      return fail("the feature weights ", features, " need time weights [", features[0], ",memory], not ", time);
    }
    const int units = features[0] / rank;
    if (inputs.size() > 3 && inputs[3].shape != Shape{units}) {
      return fail("the bias must be [", units, "], not ", inputs[3].shape);
    }
    outputs[0].shape = {input[0], units};
    // The state.
    return check_size({DataType::float32, {input[0], time[0], time[1]}});
  }

  static constexpr std::int64_t multiply_adds(const Site& site) {
    return site.input().shape[0] * (std::int64_t{site.inputs[1].size()} + site.inputs[2].size());
  }

  /// The scratch is a sum for each filter, and a vector of codes. The state is each filter's latest sums.
  static constexpr kernels::Needs reference_needs(const Site& site) {
    const std::size_t sum = site.is_float() ? sizeof(float) : sizeof(std::int16_t);
    return {.scratch_bytes = sum * site.inputs[1].shape[0] + site.input().shape[1],
            .state_bytes = sum * site.input().shape[0] * site.inputs[2].size()};
  }

  TYNE_WHEN_USED
  TYNE_INLINE void reference(const Call& call) const {
    if (call.is_float()) return on_reals(call);
    on_codes(call);
  }

  TYNE_WHEN_USED
  [[nodiscard]] constexpr kernels::Kernel kernel(const Site& site, const simd::Traits& target) const {
    const kernels::Svdf chosen = plan(site, target);
    if (!site.constant_parameters || !kernels::has_vector_form(activation) || !chosen.fits()) return {};
    return chosen;
  }

  TYNE_WHEN_USED
  void pack(const Call& call, const simd::Traits& target, std::byte* packed) const {
    plan(call, target)
        .pack(rows(call, 1), rows(call, 2), rows(call, 3), call.input().quantization, memory_scale, packed);
  }

 private:
  using Rows = kernels::Rows;

  static Rows rows(const Call& call, std::size_t input) {
    return input < call.inputs.size() ? Rows{&call.inputs[input], call.data[input]} : Rows{};
  }

  [[nodiscard]] constexpr Status check_types(Inputs inputs, const TensorInfo& output) const {
    using recurrent::check_weights, recurrent::Use;
    TYNE_TRY(recurrent::check_activations(inputs[0], output));
    TYNE_TRY(check_weights("feature weights", Use::matrix, inputs[1], inputs[0]));
    TYNE_TRY(check_weights("time weights", Use::factors, inputs[2], inputs[0]));
    if (inputs.size() > 3) TYNE_TRY(check_weights("bias", Use::bias, inputs[3], inputs[0]));
    if (output.type == DataType::float32) return {};
    if (activation != Nonlinearity::none) return fail("on int8 there is no activation but the output's range");
    if (!inputs[2].quantization.per_tensor()) return fail("on int8 the time weights need one scale");
    if (!recurrent::is_scale(memory_scale)) return fail("on int8 the memory needs a scale");
    return {};
  }

  [[nodiscard]] constexpr Multiplier to_output(const Site& site) const {
    return Multiplier::from(memory_scale * site.inputs[2].quantization.scale / site.output().quantization.scale);
  }

  [[nodiscard]] constexpr kernels::Svdf plan(const Site& site, const simd::Traits& target) const {
    const Shape& input = site.input().shape;
    return {.features = {kernels::number_format(site.input(), site.inputs[1]), target.operand, target.lanes, rank,
                         site.output().shape[1], input[1]},
            .batches = input[0],
            .memory = site.inputs[2].shape[1],
            .activation = activation,
            .asymmetric = asymmetric_input,
            .multiplier = site.is_float() ? Multiplier{} : to_output(site),
            .zero_point = static_cast<int>(site.output().quantization.zero_point)};
  }

  /// Adds each batch's new sums to its history, and calls `result(unit, history)` with each unit's part of it.
  template <recurrent::Numbers N>
  void for_each_unit(const Call& call, const N& numbers, auto&& result) const {
    using Sum = typename N::Sum;
    using Value = typename N::Value;
    const Quantization& steps = call.input().quantization;
    const std::span<Sum> newest(reinterpret_cast<Sum*>(call.scratch), call.inputs[1].shape[0]);
    const std::ptrdiff_t memory = call.inputs[2].shape[1];
    auto* history = reinterpret_cast<Sum*>(call.state);
    auto* output = call.out<Value>();
    for (std::ptrdiff_t batch = 0; batch < call.input().shape[0]; ++batch) {
      const Value* const input = call.in<Value>() + batch * call.input().shape[1];
      std::fill(newest.begin(), newest.end(), Sum{0});
      numbers.add_product(newest, 0, rows(call, 1), {}, {input, steps.scale, steps.zero_point});
      for (int unit = 0; unit < call.output().shape[1]; ++unit) {
        const Sum* const own = history;
        for (int filter = unit * rank; filter < (unit + 1) * rank; ++filter, history += memory) {
          *std::copy(history + 1, history + memory, history) = newest[filter];
        }
        *output++ = result(unit, std::span<const Sum>(own, history));
      }
    }
  }

  TYNE_WHEN_USED
  void on_reals(const Call& call) const {
    const Rows time = rows(call, 2);
    const int memory = time.columns();
    auto* const codes = reinterpret_cast<std::int8_t*>(call.scratch + sizeof(float) * call.inputs[1].shape[0]);
    const recurrent::Reals<> reals{.activation = activation, .asymmetric = asymmetric_input, .codes = codes};
    for_each_unit(call, reals, [&](int unit, std::span<const float> history) {
      auto sum = rows(call, 3).or_zero<float>(unit);
      for (int i = 0; i < std::ssize(history); ++i) sum += history[i] * time.real(unit * rank + i / memory, i % memory);
      return reals.activate(sum);
    });
  }

  TYNE_WHEN_USED
  void on_codes(const Call& call) const {
    const Multiplier multiplier = to_output(call);
    const recurrent::Integers<> integers{.sum_scales = {memory_scale}};
    for_each_unit(call, integers, [&](int unit, std::span<const std::int16_t> history) {
      const std::int64_t bias = rows(call, 3).or_zero<std::int32_t>(unit);
      const auto* const weights = rows(call, 2).at<std::int16_t>(unit * rank);
      return kernels::encode_wide_sum(std::inner_product(history.begin(), history.end(), weights, bias), multiplier,
                                      call.output().quantization.zero_point);
    });
  }
};

}  // namespace tyne::ops
