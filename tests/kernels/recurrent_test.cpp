// The recurrent kernels on random layers of awkward sizes, on every target, against the reference.
#include "support/recurrent.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "support/checks.hpp"
#include "support/harness.hpp"
#include "support/random.hpp"

namespace tyne::test {
namespace {

using Kind = ops::Recurrent::Kind;
using enum DataType;

void check_tuned(const Example& example) {
  CHECK(run_everywhere(example.op, example.inputs, example.output, 1, example.tolerance).tuned);
}

void check_random_cells(Kind kind, DataType values, DataType matrices) {
  for (int seed = 0; seed < 80; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    Shape input{random.between(1, 3)};
    if (!random.one_in(3)) input.push_back(random.between(1, 3));
    input.push_back(random.awkward());
    ops::Recurrent op{.kind = kind,
                      .time_major = random.one_in(2),
                      .backward = random.one_in(2),
                      .separate_gates = random.one_in(2),
                      .asymmetric_input = random.one_in(2),
                      .cell_clip = kind == Kind::lstm ? random.pick({0.0F, 0.5F, 10.0F}) : 0,
                      .cell_bits = random.between(0, 6)};
    if (kind == Kind::rnn)
      op.activation = random.pick({Nonlinearity::tanh, Nonlinearity::relu6, Nonlinearity::logistic});
    if (random.one_in(2)) {
      op.state_scale = random.power_of_two(-8, -6);
      op.state_zero_point = random.between(-128, 127);
    }
    check_tuned(recurrent_layer(random, op, random.tensor(random.info(values, input)), matrices));
  }
}

void check_random_svdfs(DataType values, DataType matrices) {
  for (int seed = 0; seed < 80; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    const ops::Svdf op{.rank = random.between(1, 3),
                       .activation = values == float32 && random.one_in(2) ? Nonlinearity::relu : Nonlinearity::none,
                       .asymmetric_input = random.one_in(2),
                       .memory_scale = random.power_of_two(-15, -9)};
    const Shape input{random.between(1, 3), random.awkward()};
    check_tuned(svdf_layer(random, op, random.tensor(random.info(values, input)), matrices));
  }
}

}  // namespace

TEST_SUITE("kernels") {
  TEST_CASE("float lstm") { check_random_cells(Kind::lstm, float32, float32); }
  TEST_CASE("float gru") { check_random_cells(Kind::gru, float32, float32); }
  TEST_CASE("float rnn") { check_random_cells(Kind::rnn, float32, float32); }
  TEST_CASE("float svdf") { check_random_svdfs(float32, float32); }
  TEST_CASE("hybrid lstm") { check_random_cells(Kind::lstm, float32, int8); }
  TEST_CASE("hybrid gru") { check_random_cells(Kind::gru, float32, int8); }
  TEST_CASE("hybrid rnn") { check_random_cells(Kind::rnn, float32, int8); }
  TEST_CASE("hybrid svdf") { check_random_svdfs(float32, int8); }
  TEST_CASE("int8 lstm") { check_random_cells(Kind::lstm, int8, int8); }
  TEST_CASE("int8 svdf") { check_random_svdfs(int8, int8); }

  TEST_CASE("int8 recurrent layers saturate alike at any scale") {
    for (int seed = 0; seed < 80; ++seed) {
      CAPTURE(seed);
      Random random(seed);
      const auto any_scale = [&] {
        return random.one_in(4) ? random.power_of_two(-120, 120) : random.power_of_two(-30, 20);
      };
      const AnyTensor x = random.tensor({int8, {2, random.between(1, 9)}, {any_scale(), random.between(-128, 127)}});
      check_tuned(recurrent_layer(random, {.hidden_scale = any_scale(), .state_scale = any_scale()}, x, int8));
      check_tuned(svdf_layer(random, {.rank = 3, .memory_scale = any_scale()}, x, int8));
    }
  }

  TEST_CASE("an infinite input saturates the gates, whatever the padding of the units") {
    const AnyTensor x = tensor_of<float>({1, 3, 1}, {1, std::numeric_limits<float>::infinity(), -1});
    for (int seed = 0; seed < 8; ++seed) {
      Random random(seed);
      const Example example = recurrent_layer(random, {}, x, float32);
      for (const float value : values_of<float>(result_of(example.op, example.inputs))) CHECK(std::abs(value) <= 1);
    }
  }
}

TEST_CASE("the 16-bit gate functions are within a few steps of the real ones") {
  double worst_logistic = 0;
  double worst_tanh = 0;
  for (int x = -32768; x < 32768; ++x) {
    const double logistic = 32768 / (1 + std::exp(-x / 4096.0));
    worst_logistic = std::max(worst_logistic, std::abs(kernels::gate_math::logistic(x) - logistic));
    for (int bits = 0; bits <= kernels::gate_math::Cell::most_bits; ++bits) {
      const double tanh = 32768 * std::tanh(std::ldexp(x, bits - 15));
      worst_tanh = std::max(worst_tanh, std::abs(kernels::gate_math::tanh(x, bits) - tanh));
    }
  }
  CHECK(worst_logistic < 8);
  CHECK(worst_tanh < 16);
}

}  // namespace tyne::test
