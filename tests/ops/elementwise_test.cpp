// Known values, refusals and typed use of the element-wise operators.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <vector>

#include "support/checks.hpp"
#include "support/harness.hpp"
#include "tyne/tyne.hpp"

namespace tyne::test {
namespace {

using ops::Binary;
using ops::BinaryKind;
using ops::Unary;
using ops::UnaryKind;
using Floats = std::vector<float>;
using Codes = std::vector<std::int8_t>;
using Shorts = std::vector<std::int16_t>;
using Ints = std::vector<std::int32_t>;
using Longs = std::vector<std::int64_t>;

template <Storage T>
AnyTensor list(const std::vector<T>& values, Quantization quantization = {}) {
  return tensor_of<T>({static_cast<int>(values.size())}, values, quantization);
}

/// The result has the type and quantisation of the first input.
template <Storage T>
std::vector<T> of(const ops::Operator& op, const std::vector<AnyTensor>& inputs) {
  return values_of<T>(result_of(op, inputs, inputs[0].info()));
}

Ints truths(const AnyTensor& bools) {
  const std::vector<bool> values = values_of<bool>(bools);
  return {values.begin(), values.end()};
}

ops::Fault fault_of(const Binary& op, AnyTensor a, AnyTensor b) {
  AnyTensor output(a.info());
  const std::array inputs{a.info(), b.info()};
  const std::array data{a.data(), b.data(), output.data()};
  ops::Fault fault;
  op.reference({{inputs, {inputs.data(), 1}}, data.data(), nullptr, nullptr, &fault});
  return fault;
}

}  // namespace

TEST_CASE("rounding functions") {
  const AnyTensor x = list<float>({-2.5F, -0.5F, 0, 1.5F, 2.5F, 2.75F, 1e10F});
  CHECK(of<float>(Unary{UnaryKind::round}, {x}) == Floats{-2, 0, 0, 2, 2, 3, 1e10F});
  CHECK(of<float>(Unary{UnaryKind::floor}, {x}) == Floats{-3, -1, 0, 1, 2, 2, 1e10F});
  CHECK(of<float>(Unary{UnaryKind::ceil}, {x}) == Floats{-2, 0, 0, 2, 3, 3, 1e10F});
  CHECK(of<float>(Unary{UnaryKind::sign}, {x}) == Floats{-1, -1, 0, 1, 1, 1, 1});
  // The grid of -0.75 to 2.25 moves to -1, 0, 1 and 2.
  CHECK(of<float>(Unary{.kind = UnaryKind::fake_quant, .grid = {-0.75F, 2.25F, 2}}, {x}) ==
        Floats{-1, 0, 0, 2, 2, 2, 2});
}

TEST_CASE("the vector activations keep their digits, also where they are tiny") {
  for (const UnaryKind kind :
       {UnaryKind::elu, UnaryKind::gelu, UnaryKind::gelu_tanh, UnaryKind::hard_swish, UnaryKind::logistic}) {
    for (const float x : {-4.0F, -2.999F, -1.0F, -0.34F, -1e-3F, -1e-20F, 1e-9F, 0.7F, 3.0F, 40.0F}) {
      CAPTURE(x);
      CHECK(run_everywhere(Unary{kind}, {list<float>({x})}, {}, 1, x == -4 ? 3e-5F : 1e-5F).tuned);
    }
  }
  CHECK(of<float>(Unary{UnaryKind::gelu}, {list<float>({1})})[0] == doctest::Approx(0.8413447));
  CHECK(of<float>(Unary{UnaryKind::gelu_tanh}, {list<float>({1})})[0] == doctest::Approx(0.8411920));
}

TEST_CASE("tables saturate outside a function's domain and range") {
  const AnyTensor x = list<std::int8_t>({-4, 0, 4, 16, 127}, {0.25F});
  CHECK(of<std::int8_t>(Unary{UnaryKind::rsqrt}, {x}) == Codes{127, 127, 4, 2, 1});
  CHECK(of<std::int8_t>(Unary{UnaryKind::sqrt}, {x}) == Codes{0, 0, 4, 8, 23});
  CHECK(of<std::int8_t>(Unary{UnaryKind::log}, {x}) == Codes{-128, -128, 0, 6, 14});
  CHECK(of<std::int8_t>(Unary{UnaryKind::exp}, {x}) == Codes{1, 4, 11, 127, 127});
  CHECK(of<std::int8_t>(Unary{UnaryKind::hard_swish}, {x}) == Codes{-1, 0, 3, 16, 127});
  CHECK(of<std::int16_t>(Unary{UnaryKind::exp}, {list<std::int16_t>({-32768, 32767}, {0.01F})}) == Shorts{0, 32767});
}

TEST_CASE("16-bit tanh and logistic are within a few steps of the real functions") {
  const AnyTensor x = list<std::int16_t>({-32768, -4096, 0, 1000, 4096, 32767}, {0x1p-12F});
  const TensorInfo fractions{DataType::int16, {}, {0x1p-15F}};
  const AnyTensor tanh = result_of(Unary{UnaryKind::tanh}, {x}, fractions);
  const AnyTensor logistic = result_of(Unary{UnaryKind::logistic}, {x}, fractions);
  for (int i = 0; i < x.info().size(); ++i) {
    CHECK(std::abs(AnyView(tanh).real(i) - std::tanh(AnyView(x).real(i))) < 3 * 0x1p-15);
    CHECK(std::abs(AnyView(logistic).real(i) - 1 / (1 + std::exp(-AnyView(x).real(i)))) < 2 * 0x1p-15);
  }
}

TEST_CASE("integer division rounds towards zero, or downwards") {
  constexpr std::int64_t lowest = std::numeric_limits<std::int64_t>::min();
  const std::vector operands{list<std::int64_t>({7, -7, 7, -7, -8, lowest}), list<std::int64_t>({2, 2, -2, -2, 2, -1})};
  CHECK(of<std::int64_t>(Binary{BinaryKind::div}, operands) == Longs{3, -3, -3, 3, -4, lowest});
  CHECK(of<std::int64_t>(Binary{BinaryKind::floor_div}, operands) == Longs{3, -4, -4, 3, -4, lowest});
  CHECK(of<std::int64_t>(Binary{BinaryKind::floor_mod}, operands) == Longs{1, 1, -1, -1, 0, 0});
  CHECK(of<float>(Binary{BinaryKind::floor_mod}, {list<float>({-7.5F, 7.5F}), list<float>({2, -2})}) ==
        Floats{0.5F, -0.5F});
}

TEST_CASE("integers wrap before they are clamped") {
  constexpr std::int32_t highest = std::numeric_limits<std::int32_t>::max();
  const AnyTensor x = list<std::int32_t>({highest, -3, 9});
  const AnyTensor two = list<std::int32_t>({2});
  CHECK(of<std::int32_t>(ops::Mul{}, {x, two}) == Ints{-2, -6, 18});
  CHECK(of<std::int32_t>(ops::Mul{activation::relu6}, {x, two}) == Ints{0, 0, 6});
  CHECK(of<std::int32_t>(Binary{BinaryKind::pow}, {x, list<std::int32_t>({0, 3, 2})}) == Ints{1, -27, 81});
  CHECK(of<std::int32_t>(Binary{BinaryKind::right_shift}, {x, list<std::int32_t>({99, 1, -1})}) == Ints{0, -2, 9});
  CHECK(of<std::int32_t>(Unary{UnaryKind::abs}, {list<std::int32_t>({-highest - 1, -3})}) == Ints{-highest - 1, 3});
}

TEST_CASE("division by zero and negative integer exponents are reported") {
  const AnyTensor x = list<std::int32_t>({1, 2});
  for (const BinaryKind kind : {BinaryKind::div, BinaryKind::floor_div, BinaryKind::floor_mod}) {
    CHECK(fault_of({kind}, x, list<std::int32_t>({1, 0})).problem == "division by zero");
    CHECK_FALSE(fault_of({kind}, x, x));
  }
  const AnyTensor codes = list<std::uint8_t>({0, 9}, {1, 9});
  CHECK(fault_of({BinaryKind::div}, codes, codes).problem == "division by zero");
  CHECK(fault_of({BinaryKind::pow}, x, list<std::int32_t>({1, -5})).value == -5);
}

TEST_CASE("a sum by shifts rounds its finer term alone") {
  const std::vector terms{list<std::int16_t>({10, 10, 32767}, {1}), list<std::int16_t>({-2, 2, 400}, {0.25F})};
  CHECK(of<std::int16_t>(ops::Add{}, terms) == Shorts{10, 11, 32767});
  CHECK(of<std::int16_t>(ops::Add{.by_shifts = true}, terms) == Shorts{9, 11, 32767});
  CHECK(of<std::int16_t>(ops::Sub{.by_shifts = true}, terms) == Shorts{11, 9, 32667});
}

TEST_CASE("codes of different scales are compared by their values") {
  const std::vector bytes{list<std::int8_t>({2, 4, 6}, {0.5F}), list<std::int8_t>({12, 12, 12}, {1, 10})};
  CHECK(truths(result_of(Binary{BinaryKind::less_equal}, bytes, {DataType::boolean})) == Ints{1, 1, 0});
  CHECK(of<std::int8_t>(Binary{BinaryKind::maximum}, bytes) == Codes{4, 4, 6});
  const std::vector shorts{list<std::int16_t>({3, 4, 5}, {0x1p-20F}), list<std::int16_t>({2}, {0x1p-19F})};
  CHECK(truths(result_of(Binary{BinaryKind::equal}, shorts, {DataType::boolean})) == Ints{0, 1, 0});
}

TEST_CASE("casts saturate floats and wrap integers") {
  const AnyTensor floats = list<float>({-1e20F, -1.9F, 0, 0.5F, 300, std::nanf("")});
  CHECK(values_of<std::int8_t>(result_of(ops::Cast{}, {floats}, {DataType::int8})) == Codes{-128, -1, 0, 0, 127, 0});
  CHECK(truths(result_of(ops::Cast{}, {floats}, {DataType::boolean})) == Ints{1, 1, 0, 1, 1, 1});
  const AnyTensor ints = list<std::int32_t>({256, 383});
  CHECK(values_of<std::int8_t>(result_of(ops::Cast{}, {ints}, {DataType::int8})) == Codes{0, 127});
  CHECK(truths(result_of(ops::Cast{}, {ints}, {DataType::boolean})) == Ints{1, 1});
  CHECK(values_of<float>(result_of(ops::Cast{}, {result_of(ops::Cast{}, {ints}, {DataType::bfloat16})})) ==
        Floats{256, 384});
}

TEST_CASE("element-wise operators say what does not fit") {
  const TensorInfo floats{DataType::float32, {2}};
  const TensorInfo bools{DataType::boolean, {2}};
  const TensorInfo codes{DataType::int8, {2}, {1}};
  const TensorInfo plain{DataType::int8, {2}};
  const TensorInfo shorts{DataType::int16, {2}, {1}};
  check_refused(infer(Unary{UnaryKind::logical_not}, {floats}), "logical_not: float32 is not supported");
  check_refused(infer(Unary{UnaryKind::tanh}, {shorts}, {DataType::int16, {}, {1, 3}}), "needs a zero point of 0");
  check_refused(infer(Unary{.kind = UnaryKind::fake_quant, .grid = {.bits = 40}}, {floats}), "2 to 16 bits, not 40");
  check_refused(infer(Unary{.kind = UnaryKind::fake_quant, .grid = {1, 1}}, {floats}), "not empty");
  check_refused(infer(ops::Add{}, {codes, plain}, codes), "int8[2] needs one scale");
  check_refused(infer(ops::Add{}, {plain, plain}, codes), "int8[2] needs one scale");
  check_refused(infer(Binary{BinaryKind::squared_difference}, {shorts, shorts}, shorts), "quantised int16 is not");
  check_refused(infer(Binary{BinaryKind::pow}, {codes, codes}, codes), "quantised int8 is not supported");
  check_refused(infer(Binary{BinaryKind::less}, {floats, floats}), "gives bool, not float32");
  check_refused(infer(ops::Select{}, {floats, floats, floats}), "the condition must be bool");
  check_refused(infer(ops::Select{}, {bools, floats, {DataType::float32, {3}}}), "[2] and [3] do not broadcast");
  check_refused(infer(ops::Select{}, {bools, codes, codes}, {DataType::int8, {}, {2}}),
                "scale and zero point of the result");
  check_refused(infer(ops::Cast{}, {codes}), "use quantize or dequantize");
}

TEST_CASE("element-wise layers on symbols") {
  static constexpr Tensor<float, 1> two{2};
  constexpr auto definition = [](auto x) {
    const auto chosen = select(less(x, two), -x / two, sqrt(abs(x)) - two);
    return cast<std::int32_t>(relu(maximum(pow(chosen, two), floor(x))));
  };
  Network<definition, Tensor<float, 4>> network;
  CHECK(values_of<std::int32_t>(network(Tensor<float, 4>{-6, 1, 9, 100})) == Ints{9, 1, 9, 100});
  CHECK(std::ranges::none_of(network.steps, [](const Step& step) { return ops::name_of(step.op) == "relu"; }));
}

TEST_CASE("every layer records the operator of its name") {
  using Q = QInt16<0.5F>;
  Graph graph;
  const auto input = [&]<Element E> { return Symbol<E, 2>{&graph, must(graph.add_input(info_of<E>({2})))}; };
  const auto x = input.operator()<float>();
  const auto n = input.operator()<std::int32_t>();
  const auto b = input.operator()<bool>();
  const auto q = input.operator()<Q>();
  // In the order of their kinds. Codes are spelt as `tyne compile` spells them.
  const std::array unary{abs<Q>(q).id,
                         ceil(x).id,
                         elu(x).id,
                         exp(x).id,
                         fake_quant<{}>(x).id,
                         floor(x).id,
                         gelu(x).id,
                         gelu_tanh(x).id,
                         hard_swish(x).id,
                         leaky_relu<0.1F, Q>(q).id,
                         log(x).id,
                         logistic(q).id,
                         neg(n).id,
                         relu<{-1.0F, 1.0F}, Q>(q).id,
                         round(x).id,
                         rsqrt(x).id,
                         sign(n).id,
                         sqrt(x).id,
                         square(x).id,
                         swish(x).id,
                         tanh(q).id,
                         cos(x).id,
                         sin(x).id,
                         logical_not<bool>(b).id};
  const std::array binary{add<{.by_shifts = true}, Q>(q, q).id,
                          sub(x, x).id,
                          mul(n, n).id,
                          prelu(x, x).id,
                          maximum<{}, Q>(q, q).id,
                          minimum(x, x).id,
                          squared_difference(x, x).id,
                          div(x, x).id,
                          equal<bool>(q, q).id,
                          not_equal(b, b).id,
                          less(n, n).id,
                          less_equal(x, x).id,
                          greater(x, x).id,
                          greater_equal(x, x).id,
                          pow(x, x).id,
                          atan2(x, x).id,
                          floor_div(n, n).id,
                          floor_mod(x, x).id,
                          bitwise_xor(n, n).id,
                          right_shift(n, n).id,
                          logical_and(b, b).id,
                          logical_or(b, b).id};
  REQUIRE(unary.size() == Unary::signatures.size());
  REQUIRE(binary.size() == Binary::signatures.size());
  for (std::size_t i = 0; i < unary.size(); ++i)
    CHECK(std::get<Unary>(graph.nodes[i].op).kind == static_cast<UnaryKind>(i));
  for (std::size_t i = 0; i < binary.size(); ++i) {
    CHECK(std::get<Binary>(graph.nodes[unary.size() + i].op).kind == static_cast<BinaryKind>(i));
  }
}

TEST_CASE("on tensors, a function is lazy unless it has codes or names its output") {
  const Tensor<float, 2> x{-1, 4};
  static_assert(!FixedTensor<decltype(abs(x))> && !FixedTensor<decltype(relu(x))>);
  CHECK(values_of<float>(abs<float>(x)) == Floats{1, 4});
  CHECK(values_of<float>(relu<activation::relu_0_to_1>(x)) == Floats{0, 1});
  CHECK(values_of<float>(sub<{.activation = activation::relu}>(x, neg(x))) == Floats{0, 8});
  CHECK(values_of<float>(fake_quant<{.low = 0, .high = 3, .bits = 2}>(x)) == Floats{0, 3});

  const auto codes = quantize<QUInt8<0.5F, 10>>(x);
  const Tensor<QUInt8<1.0F / 128, 128>, 2> squashed = tanh(codes);
  CHECK(values_of<std::int32_t>(cast_codes<std::int32_t>(squashed)) == Ints{31, 255});
  CHECK(values_of<float>(dequantize(square(codes))) == Floats{1, 16});
}

}  // namespace tyne::test
