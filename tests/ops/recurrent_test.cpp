// What the recurrent operators refuse, and values that can be worked out by hand.
#include <cstdint>
#include <limits>
#include <string_view>
#include <vector>

#include "support/checks.hpp"
#include "support/harness.hpp"

namespace tyne::test {
namespace {

using Kind = ops::Recurrent::Kind;
using Lstm = ops::Recurrent;
constexpr ops::Recurrent gru{.kind = Kind::gru};

TensorInfo floats(const Shape& shape) { return {DataType::float32, shape}; }
TensorInfo codes(const Shape& shape, int zero_point = 0) { return {DataType::int8, shape, {0.1F, zero_point}}; }
TensorInfo shorts(const Shape& shape) { return {DataType::int16, shape, {0.1F}}; }

}  // namespace

// The harness runs a stateful operator three times.

TEST_CASE("a plain RNN follows the order of its steps") {
  const std::vector operands{tensor_of<float>({2, 2, 1}, {1, 2, 3, 4}), tensor_of<float>({1, 1}, {1}),
                             tensor_of<float>({1, 1}, {1})};
  const auto running_sums = [&](bool time_major, bool backward) {
    return values_of<float>(result_of(ops::Recurrent{Kind::rnn, Nonlinearity::none, time_major, backward}, operands));
  };
  CHECK(running_sums(false, false) == std::vector<float>{7, 9, 17, 21});
  CHECK(running_sums(false, true) == std::vector<float>{9, 8, 21, 18});
  CHECK(running_sums(true, false) == std::vector<float>{9, 14, 12, 18});
}

TEST_CASE("the sign bit is 1 for negative sums") {
  const std::vector operands{tensor_of<float>({2, 1}, {-3, 3}), tensor_of<float>({1, 1}, {1}),
                             tensor_of<float>({1}, {1})};
  CHECK(values_of<float>(result_of(ops::Recurrent{Kind::rnn, Nonlinearity::sign_bit}, operands)) ==
        std::vector<float>{1, 0});
}

TEST_CASE("an LSTM without an activation is linear between its gates") {
  // Every gate is half open and the candidate is 8, so the cell is 4, 6 and then 7, which is clipped.
  const std::vector operands{tensor_of<float>({1, 1}, {8}), tensor_of<float>({4, 1}, {0, 0, 1, 0}),
                             tensor_of<float>({4, 1}, {0, 0, 0, 0})};
  CHECK(values_of<float>(result_of(Lstm{.activation = Nonlinearity::none}, operands))[0] == 3.5F);
  CHECK(values_of<float>(result_of(Lstm{.activation = Nonlinearity::none, .cell_clip = 6.5F}, operands))[0] == 3.25F);
}

TEST_CASE("an int8 SVDF sums beyond 32 bits") {
  const std::vector operands{tensor_of<std::int8_t>({1, 1}, {1}, {1}), tensor_of<std::int8_t>({1, 1}, {30}, {1}),
                             tensor_of<std::int16_t>({1, 3}, {30000, 30000, 30000}, {1 / 30000.0F})};
  CHECK(values_of<std::int8_t>(result_of(ops::Svdf{.memory_scale = 0.001F}, operands, {DataType::int8, {}, {1}}))[0] ==
        90);
}

TEST_CASE("recurrent layers refuse") {
  const TensorInfo input = floats({1, 5, 2});
  const TensorInfo weights = floats({12, 2});
  const TensorInfo recurrent = floats({12, 3});
  check_refused(infer(Lstm{}, {floats({2}), weights, recurrent}), "[batch,time,features], but is [2]");
  check_refused(infer(Lstm{}, {input, floats({10, 2}), recurrent}), "must be [4*units,features], but are [10,2]");
  check_refused(infer(gru, {input, weights, recurrent}),
                "gru: for the input [1,5,2] and 4 units, the recurrent weights must be [12,4], not [12,3]");
  check_refused(infer(Lstm{}, {input, floats({12, 4}), recurrent}), "the input weights must be [12,2], not [12,4]");
  check_refused(infer(Lstm{}, {input, weights, recurrent, floats({3})}), "the bias must be [12], not [3]");
  check_refused(infer(Lstm{}, {input, weights, recurrent, floats({12}), floats({12})}), "cannot have 5 inputs");
  check_refused(infer(Lstm{.separate_gates = true}, {input, weights, recurrent}), "with these options, 9 fit");
  check_refused(infer(Lstm{.peephole = true}, {input, weights, recurrent, floats({12})}),
                "peephole weights must be [9]");
  check_refused(infer(Lstm{.projection = true}, {input, weights, recurrent, floats({})}),
                "projection must have rank 2");
  check_refused(infer(Lstm{.projection = true}, {input, weights, floats({12}), floats({2, 3})}),
                "must be [12,2], not [12]");
  check_refused(infer(Lstm{}, {input, {DataType::int8, {12, 2}}, recurrent}), "must have one scale");
  check_refused(infer(Lstm{}, {input, codes({12, 2}, 1), recurrent}), "no zero point");
  check_refused(infer(Lstm{.cell_clip = -1}, {input, weights, recurrent}), "a clip must be positive");
  check_refused(infer(Lstm{.kind = Kind::rnn, .peephole = true}, {input, weights, recurrent}), "only an LSTM has");
  check_refused(infer(Lstm{}, {shorts({1, 2}), weights, recurrent}, shorts({})), "only float32 and int8");
}

TEST_CASE("int8 LSTMs refuse") {
  const std::vector operands{codes({1, 2}), codes({12, 2}), codes({12, 3})};
  const auto refuses = [&](const Lstm& op, std::string_view words) {
    check_refused(infer(op, operands, codes({})), words);
  };
  refuses({.activation = Nonlinearity::relu}, "must be tanh, not relu");
  refuses({.cell_bits = 7}, "0 to 6 integer bits, not 7");
  refuses({.layer_norm = true}, "needs a scale for gate 0");
  refuses({.hidden_scale = 1, .hidden_zero_point = 200}, "cannot hold its zero point");
  refuses({.state_scale = std::numeric_limits<float>::infinity()}, "not finite");
  check_refused(infer(Lstm{}, {codes({1, 2}), floats({12, 2}), codes({12, 3})}, codes({})),
                "must be int8, not float32");
}

TEST_CASE("SVDF layers refuse") {
  const TensorInfo input = floats({1, 2});
  check_refused(infer(ops::Svdf{0}, {input, floats({6, 2}), floats({6, 4})}), "must be [units*0,2]");
  check_refused(infer(ops::Svdf{4}, {input, floats({6, 2}), floats({6, 4})}), "must be [units*4,2], not [6,2]");
  check_refused(infer(ops::Svdf{}, {input, floats({6, 2}), floats({5, 4})}), "need time weights [6,memory], not [5,4]");
  check_refused(infer(ops::Svdf{2}, {input, floats({6, 2}), floats({6, 4}), floats({6})}), "must be [3], not [6]");
  check_refused(infer(ops::Svdf{}, {floats({1 << 20, 2}), floats({6, 2}), floats({6, 1 << 20})}), "over the limit");
  check_refused(infer(ops::Svdf{}, {codes({1, 2}), codes({6, 2}), shorts({6, 4})}, codes({})), "memory needs a scale");
}

TEST_CASE("delay lines refuse") {
  const TensorInfo input = floats({1, 5, 2});
  check_refused(infer(ops::DelayLine{1}, {floats({5, 2})}), "must have rank 3");
  check_refused(infer(ops::DelayLine{-1}, {input}), "cannot keep -1 frames");
  check_refused(infer(ops::DelayLine{std::numeric_limits<int>::max()}, {input}), "over the limit");
  check_refused(infer(ops::DelayLine{1}, {codes({1, 5, 2})}, codes({}, 1)), "cannot change the scale");
}

}  // namespace tyne::test
