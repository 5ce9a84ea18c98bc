// What a recurrent cell makes of its weighted sums, for one vector of units.
#pragma once

#include <array>
#include <concepts>
#include <cstdint>
#include <string_view>

#include "tyne/kernels/recurrent/nonlinearity.hpp"
#include "tyne/simd/sigmoid.hpp"

namespace tyne::kernels {

enum class CellKind : std::uint8_t { lstm, gru, rnn };

/// Of each unit. The recurrent weights of gate `g` add to sum `g`.
inline constexpr int cell_sums = 4;

template <simd::Target T>
using CellSums = std::array<typename T::Floats, cell_sums>;

/// `input_sum` names the sum that a gate's input weights add to. `activate` is applied to each gate's
/// sum. `step` then returns the new hidden state, and updates the one value that a unit carries along.
template <class C>
concept RecurrentCell = requires {
  { C::name } -> std::convertible_to<std::string_view>;
  { C::input_sum(C::gates - 1) } -> std::same_as<int>;
};

struct LstmCell {
  static constexpr std::string_view name = "lstm";
  static constexpr int gates = 4;
  static constexpr int candidate_gate = 2;

  float clip = 0;  ///< of the cell; zero for none

  TYNE_INLINE static constexpr int input_sum(int gate) { return gate; }

  template <simd::Target T>
  TYNE_INLINE static typename T::Floats activate(int gate, const typename T::Floats& sum) {
    return gate == candidate_gate ? simd::tanh<T>(sum) : simd::gate_logistic<T>(sum);
  }

  template <simd::Target T>
  TYNE_INLINE typename T::Floats step(const CellSums<T>& activated, typename T::Floats& cell) const {
    const auto& [input, forget, candidate, output] = activated;
    cell = T::multiply_add(forget * cell, input, candidate);
    if (clip > 0) cell = T::clamp(cell, typename T::Floats(-clip), typename T::Floats(clip));
    return output * simd::tanh<T>(cell);
  }
};

/// The reset gate scales only the recurrent part of the candidate, so its two parts stay apart until `step`.
struct GruCell {
  static constexpr std::string_view name = "gru";
  static constexpr int gates = 3;
  static constexpr int candidate_gate = 2;

  TYNE_INLINE static constexpr int input_sum(int gate) { return gate == candidate_gate ? gate + 1 : gate; }

  template <simd::Target T>
  TYNE_INLINE static typename T::Floats activate(int gate, const typename T::Floats& sum) {
    return gate == candidate_gate ? sum : simd::gate_logistic<T>(sum);
  }

  template <simd::Target T>
  TYNE_INLINE static typename T::Floats step(const CellSums<T>& activated, typename T::Floats& hidden) {
    const auto& [reset, update, from_hidden, from_input] = activated;
    const typename T::Floats candidate = simd::tanh<T>(T::multiply_add(from_input, reset, from_hidden));
    hidden = T::multiply_add(update * hidden, typename T::Floats(1.0F) - update, candidate);
    return hidden;
  }
};

struct RnnCell {
  static constexpr std::string_view name = "rnn";
  static constexpr int gates = 1;

  Nonlinearity activation;

  TYNE_INLINE static constexpr int input_sum(int gate) { return gate; }

  template <simd::Target T>
  [[nodiscard]] TYNE_INLINE typename T::Floats activate(int /*gate*/, const typename T::Floats& sum) const {
    return apply<T>(activation, sum);
  }

  template <simd::Target T>
  TYNE_INLINE static typename T::Floats step(const CellSums<T>& activated, typename T::Floats& /*carried*/) {
    return activated[0];
  }
};

}  // namespace tyne::kernels
