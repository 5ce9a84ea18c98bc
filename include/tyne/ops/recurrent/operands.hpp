// Which of a recurrent layer's inputs holds which weights.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string_view>

#include "tyne/kernels/recurrent/cells.hpp"
#include "tyne/kernels/recurrent/weights.hpp"
#include "tyne/ops/call.hpp"

namespace tyne::ops::recurrent {

using kernels::CellKind;
using kernels::RecurrentWeights;
using kernels::Rows;

constexpr bool is_scale(float scale) { return scale > 0 && scale <= std::numeric_limits<float>::max(); }

/// On floats, weights are float32 or 8-bit, and a bias is float32. On int8 each use has its own type.
enum class Use : std::uint8_t { matrix, factors, bias };

constexpr Status check_weights(std::string_view role, Use use, const TensorInfo& weights, const TensorInfo& input) {
  constexpr std::array integers{DataType::int8, DataType::int16, DataType::int32};
  const bool on_floats = input.type == DataType::float32;
  const DataType wanted = on_floats ? DataType::float32 : integers[static_cast<std::size_t>(use)];
  if (weights.type != wanted && !(on_floats && use != Use::bias && is_8_bit(weights.type))) {
    return fail("on ", input, " the ", role, " must be ", wanted, ", not ", weights);
  }
  if (weights.type == DataType::float32 || use == Use::bias) return {};
  const Quantization& steps = weights.quantization;
  const bool has_offset = steps.zero_point != 0 || std::any_of(steps.zero_points.begin(), steps.zero_points.end(),
                                                               [](std::int32_t zero) { return zero != 0; });
  if (!steps || (steps.per_axis() && steps.axis != 0) || has_offset) {
    return fail("the ", role, ", ", weights, ", must have one scale or a scale for each row, and no zero point");
  }
  return {};
}

/// The activations are float32, or int8 with one scale.
constexpr Status check_activations(const TensorInfo& input, const TensorInfo& output) {
  if (input.type != DataType::float32 && input.type != DataType::int8) {
    return fail(input.type, " is not supported, only float32 and int8");
  }
  return check_arithmetic(input, output);
}

/// One kind of weights.
struct Role {
  std::string_view name;
  kernels::GateRows RecurrentWeights::* member;
  Use use;
  unsigned gates;  ///< a bit for each that has such weights
};

/// The roles follow the activations in the order of `roles`. The inputs may end before any bias.
struct Layout {
  CellKind kind;
  bool separate_gates;
  bool coupled_gates;
  bool peephole;
  bool layer_norm;
  bool projection;

  [[nodiscard]] constexpr unsigned gates() const {
    if (kind == CellKind::lstm) return coupled_gates ? 0b1110 : 0b1111;
    return kind == CellKind::gru ? 0b111 : 0b1;
  }

  [[nodiscard]] constexpr std::array<Role, 8> roles() const {
    using W = RecurrentWeights;
    return {{{"input weights", &W::input, Use::matrix, gates()},
             {"recurrent weights", &W::recurrent, Use::matrix, gates()},
             {"peephole weights", &W::peephole, Use::factors, peephole ? gates() & 0b1011 : 0},
             {"gain", &W::gain, Use::factors, layer_norm ? gates() : 0},
             {"projection", &W::projection, Use::matrix, projection ? 1U : 0},
             {"bias", &W::bias, Use::bias, gates()},
             {"recurrent bias", &W::recurrent_bias, Use::bias, kind == CellKind::gru ? gates() : 0},
             {"projection's bias", &W::projection_bias, Use::bias, projection ? 1U : 0}}};
  }

  /// How many inputs hold a role, and how many gates each of them holds.
  [[nodiscard]] constexpr int tensors(const Role& role) const {
    return separate_gates || role.gates == 0 ? std::popcount(role.gates) : 1;
  }
  [[nodiscard]] constexpr int gates_per_tensor(const Role& role) const {
    return separate_gates ? 1 : std::popcount(role.gates);
  }

  /// Calls `body(role, position)` for each role that has begun within `count` inputs. Returns where the last ends.
  constexpr std::size_t for_each_role(std::size_t count, std::invocable<const Role&, std::size_t> auto&& body) const {
    std::size_t position = 1;
    for (const Role& role : roles()) {
      if (role.gates == 0 || (role.use == Use::bias && position >= count)) continue;
      body(role, position);
      position += tensors(role);
    }
    return position;
  }

  [[nodiscard]] constexpr int units(Inputs inputs) const { return inputs[1].shape[0] / gates_per_tensor(roles()[0]); }

  /// The size of the hidden state.
  [[nodiscard]] constexpr int outputs(Inputs inputs) const {
    return projection ? projection_of(inputs).shape[0] : units(inputs);
  }

  [[nodiscard]] constexpr Status check(Inputs inputs) const {
    const std::size_t count = accepted_count(inputs.size());
    if (count != inputs.size())
      return fail("cannot have ", inputs.size(), " inputs; with these options, ", count, " fit");
    const Shape& first = inputs[1].shape;
    if (const int gates = gates_per_tensor(roles()[0]); first.rank != 2 || first[0] % gates != 0) {
      return fail("the input weights must be [", gates, "*units,features], but are ", first);
    }
    if (projection) TYNE_TRY(check_rank("projection", projection_of(inputs), 2));
    Status status;
    for_each_role(count, [&](const Role& role, std::size_t position) {
      for (const TensorInfo& weights : inputs.subspan(position, tensors(role))) {
        if (status) status = check_role(role, weights, inputs);
      }
    });
    return status;
  }

  TYNE_WHEN_USED
  [[nodiscard]] RecurrentWeights weights(const Call& call) const {
    RecurrentWeights found{};
    for_each_role(call.inputs.size(), [&](const Role& role, std::size_t position) {
      for (int gate = 0, index = 0; gate < kernels::most_gates; ++gate) {
        if ((role.gates >> gate & 1) == 0) continue;
        const std::size_t input = separate_gates ? position + index : position;
        (found.*role.member)[gate] = {&call.inputs[input], call.data[input],
                                      separate_gates ? 0 : index * units(call.inputs)};
        ++index;
      }
    });
    return found;
  }

 private:
  /// It is the last input that cannot be left out.
  [[nodiscard]] constexpr const TensorInfo& projection_of(Inputs inputs) const { return inputs[accepted_count(0) - 1]; }

  /// The least number of inputs from `count` that ends a role, or else the most that there can be.
  [[nodiscard]] constexpr std::size_t accepted_count(std::size_t count) const {
    return for_each_role(count, [](const Role& /*role*/, std::size_t /*position*/) {});
  }

  [[nodiscard]] constexpr Status check_role(const Role& role, const TensorInfo& weights, Inputs inputs) const {
    using W = RecurrentWeights;
    TYNE_TRY(check_weights(role.name, role.use, weights, inputs[0]));
    const int cells = units(inputs);
    const int hidden = outputs(inputs);
    Shape wanted{role.member == &W::projection_bias ? hidden : cells * gates_per_tensor(role)};
    if (role.member == &W::projection) wanted = {hidden, cells};
    if (role.member == &W::input) wanted.push_back(inputs[0].shape.back());
    const bool is_diagonal = weights.shape.rank == 1 && hidden == cells && inputs[0].type == DataType::float32;
    if (role.member == &W::recurrent && !is_diagonal) wanted.push_back(hidden);
    if (weights.shape == wanted) return {};
    return fail("for the input ", inputs[0].shape, " and ", cells, " units, the ", role.name, " must be ", wanted,
                ", not ", weights.shape);
  }
};

}  // namespace tyne::ops::recurrent
