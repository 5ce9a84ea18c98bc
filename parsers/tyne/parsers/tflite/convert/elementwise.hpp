// Operators that work on each element.
#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "tyne/parsers/tflite/source.hpp"

namespace tyne::tflite::convert {

template <ops::BinaryKind Kind, class Table>
void clamped(Source& source) {
  const auto& table = source.attributes<Table>();
  ops::Binary op{Kind, source.activation(table.clamp())};
  if constexpr (requires { table.power_of_two(); }) {
    // The flag is set unless a table clears it, but a missing table has no flags.
    op.by_shifts =
        table.power_of_two() && source.operation().attributes() != nullptr && source.result().type == DataType::int16;
  }
  source.emit(op);
}

inline void add_n(Source& source) {
  const std::vector<ValueId> terms = source.inputs();
  if (terms.size() < 2) return source.refuse("needs two inputs or more, but has ", terms.size());
  ValueId sum = terms[0];
  for (std::size_t i = 1; i + 1 < terms.size(); ++i) sum = source.add(ops::Add{}, {sum, terms[i]}, source.result());
  source.emit(ops::Add{}, {sum, terms.back()});
}

/// Unlike broadcasting, the first version lines a list of conditions up with the first axis.
inline void select_rows(Source& source) {
  Shape condition = source.shape(0);
  if (condition.rank == 1) {
    while (condition.rank < source.shape(1).rank) condition.push_back(1);
  }
  source.emit(ops::Select{}, {source.reshape(source.input(0), condition), source.input(1), source.input(2)});
}

inline void cast(Source& source) {
  const bool has_codes = ops::holds_codes(source.info(source.input(0))) || ops::holds_codes(source.result());
  source.emit(ops::Cast{has_codes ? ops::Cast::Kind::codes : ops::Cast::Kind::values});
}

inline void fake_quant(Source& source) {
  const auto& table = source.attributes<format::FakeQuant>();
  source.emit(ops::Unary{.kind = ops::UnaryKind::fake_quant,
                         .grid = {table.low(), table.high(), table.bits(), table.narrow()}});
}

inline void gelu(Source& source) {
  source.emit(
      ops::Unary{source.attributes<format::Gelu>().approximate() ? ops::UnaryKind::gelu_tanh : ops::UnaryKind::gelu});
}

inline void leaky_relu(Source& source) {
  source.emit(ops::Unary{.kind = ops::UnaryKind::leaky_relu, .slope = source.attributes<format::Leak>().slope()});
}

template <ops::Operation auto Op>
constexpr Rule plain_rule(format::Builtin builtin) {
  return {builtin, ops::name_of(Op), plain<Op>};
}

inline constexpr auto elementwise_rules = [] {
  using enum format::Builtin;
  using ops::Binary;
  using ops::BinaryKind;
  using ops::Unary;
  using ops::UnaryKind;
  return std::to_array<Rule>({
      {ADD, "add", clamped<BinaryKind::add, format::Add>},
      {ADD_N, "add", add_n},
      {CAST, "cast cast_codes", cast},
      {DIV, "div", clamped<BinaryKind::div, format::Div>},
      {FAKE_QUANT, "fake_quant", fake_quant},
      {GELU, "gelu gelu_tanh", gelu},
      {LEAKY_RELU, "leaky_relu", leaky_relu},
      {MUL, "mul", clamped<BinaryKind::mul, format::Mul>},
      {SELECT, "select", select_rows},
      {SUB, "sub", clamped<BinaryKind::sub, format::Sub>},
      plain_rule<ops::Dequantize{}>(DEQUANTIZE),
      plain_rule<ops::Quantize{}>(QUANTIZE),
      plain_rule<ops::Select{}>(SELECT_V2),
      plain_rule<Unary{UnaryKind::relu}>(RELU),
      plain_rule<Unary{UnaryKind::relu, activation::relu6}>(RELU6),
      plain_rule<Unary{UnaryKind::relu, activation::relu_0_to_1}>(RELU_0_TO_1),
      plain_rule<Unary{UnaryKind::relu, activation::relu_n1_to_1}>(RELU_N1_TO_1),
      plain_rule<Unary{UnaryKind::abs}>(ABS),
      plain_rule<Unary{UnaryKind::ceil}>(CEIL),
      plain_rule<Unary{UnaryKind::cos}>(COS),
      plain_rule<Unary{UnaryKind::elu}>(ELU),
      plain_rule<Unary{UnaryKind::exp}>(EXP),
      plain_rule<Unary{UnaryKind::floor}>(FLOOR),
      plain_rule<Unary{UnaryKind::hard_swish}>(HARD_SWISH),
      plain_rule<Unary{UnaryKind::log}>(LOG),
      plain_rule<Unary{UnaryKind::logical_not}>(LOGICAL_NOT),
      plain_rule<Unary{UnaryKind::logistic}>(LOGISTIC),
      plain_rule<Unary{UnaryKind::neg}>(NEG),
      plain_rule<Unary{UnaryKind::round}>(ROUND),
      plain_rule<Unary{UnaryKind::rsqrt}>(RSQRT),
      plain_rule<Unary{UnaryKind::sign}>(SIGN),
      plain_rule<Unary{UnaryKind::sin}>(SIN),
      plain_rule<Unary{UnaryKind::sqrt}>(SQRT),
      plain_rule<Unary{UnaryKind::square}>(SQUARE),
      plain_rule<Unary{UnaryKind::tanh}>(TANH),
      plain_rule<Binary{BinaryKind::atan2}>(ATAN2),
      plain_rule<Binary{BinaryKind::bitwise_xor}>(BITWISE_XOR),
      plain_rule<Binary{BinaryKind::equal}>(EQUAL),
      plain_rule<Binary{BinaryKind::floor_div}>(FLOOR_DIV),
      plain_rule<Binary{BinaryKind::floor_mod}>(FLOOR_MOD),
      plain_rule<Binary{BinaryKind::greater}>(GREATER),
      plain_rule<Binary{BinaryKind::greater_equal}>(GREATER_EQUAL),
      plain_rule<Binary{BinaryKind::less}>(LESS),
      plain_rule<Binary{BinaryKind::less_equal}>(LESS_EQUAL),
      plain_rule<Binary{BinaryKind::logical_and}>(LOGICAL_AND),
      plain_rule<Binary{BinaryKind::logical_or}>(LOGICAL_OR),
      plain_rule<Binary{BinaryKind::maximum}>(MAXIMUM),
      plain_rule<Binary{BinaryKind::minimum}>(MINIMUM),
      plain_rule<Binary{BinaryKind::not_equal}>(NOT_EQUAL),
      plain_rule<Binary{BinaryKind::pow}>(POW),
      plain_rule<Binary{BinaryKind::prelu}>(PRELU),
      plain_rule<Binary{BinaryKind::right_shift}>(RIGHT_SHIFT),
      plain_rule<Binary{BinaryKind::squared_difference}>(SQUARED_DIFFERENCE),
  });
}();

}  // namespace tyne::tflite::convert
