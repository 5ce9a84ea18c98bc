#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <vector>

#include "support/allocations.hpp"
#include "support/tensors.hpp"

namespace tyne::test {
namespace {

using Floats = std::vector<float>;
using Ints = std::vector<std::int32_t>;
using Signal = Tensor<float, dynamic>;
using Q = QInt8<0.5F, -10>;
constexpr int lanes = lazy::lanes;

template <class A, class B>
concept Adds = requires(A a, B b) { a + b; };
template <class A, class B>
concept Assigns = requires(A a, B b) { assign(a, b); };
template <class X, class To>
concept Casts = requires(X x) { cast<To>(x); };
template <class X>
concept Rectifies = requires(X x) { relu(x); };

static_assert(Adds<Tensor<float, 2>, double> && Adds<int, Tensor<std::int8_t, 2>>);
static_assert(!Adds<Tensor<std::int32_t, 2>, float> && !Adds<Tensor<float, 2>, Tensor<std::int32_t, 2>>);
static_assert(!Adds<Tensor<Q, 2>, int> && !Adds<Tensor<Q, 2>, Tensor<Q, 2>> && !Adds<Tensor<bool, 2>, bool>);
static_assert(Assigns<Tensor<Q, 2>, Q> && !Assigns<Tensor<Q, 2>, int> && !Assigns<Tensor<Q, 2>, Tensor<float, 2>>);
static_assert(!Assigns<TensorView<const float, 2>, float> && !Assigns<const Tensor<float, 2>, float>);
static_assert(!Casts<Tensor<Q, 2>, std::int8_t> && !Casts<Tensor<std::int8_t, 2>, Q>);
static_assert(Rectifies<Tensor<float, 2>> && !Rectifies<Tensor<std::int32_t, 2>> && !Rectifies<float>);
static_assert(std::is_aggregate_v<Tensor<float, 2>> && std::is_trivially_copyable_v<Tensor<float, 2>>);

constexpr auto formula = [](auto a, auto b) {
  const auto total = a + b;
  return total * total - a / 4 + 2 * -b;
};

template <int Size>
void check_constant_size() {
  const auto a = counting<float, Size>(1);
  const auto b = counting<float, Size>(-7);
  Tensor<float, Size> result{};
  TensorView<float, Size> out = result.view();
  out = formula(a.view(), b.view());
  for (int i = 0; i < Size; ++i) CHECK(result(i) == formula(a(i), b(i)));
  assign_without_overlap(out, out - formula(a.view(), b.view()));
  CHECK(result == Tensor<float, Size>{});
}

void check_function(const auto& expression, const Signal& input, double (*reference)(double)) {
  const Signal result = expression;
  for (int i = 0; i < input.shape()[0]; ++i) CHECK(result(i) == doctest::Approx(reference(input(i))).epsilon(1e-6));
}

}  // namespace

TEST_CASE("an expression is right at every size, and writes nothing past its target") {
  for (int size = 0; size <= 9 * lanes + 1; ++size) {
    const auto a = counting<float, dynamic>(1, size);
    const auto b = counting<float, dynamic>(-7, size);
    Floats buffer(size + 1, 99);
    TensorView<float, dynamic> out(buffer.data(), size);
    CHECK(allocations_in([&] { out = formula(a.view(), b.view()); }) == 0);
    for (int i = 0; i < size; ++i) CHECK(out(i) == formula(a(i), b(i)));
    CHECK(buffer.back() == 99);
  }
  check_constant_size<1>();
  check_constant_size<2 * lanes - 1>();
  check_constant_size<lanes + 1>();
  check_constant_size<5 * lanes + 1>();
}

TEST_CASE("shapes broadcast as in NumPy") {
  const Tensor<float, 2, 1> column{10, 20};
  const auto row = counting<float, 3>(1);
  const Tensor<float, 2, 3> table = column + row;
  CHECK(elements(table) == Floats{11, 12, 13, 21, 22, 23});
  CHECK(elements(row * Tensor<float>{2}) == Floats{2, 4, 6});

  const auto deep = counting<float, dynamic, 1, dynamic>(0, 2, lanes + 1);
  const auto tall = counting<float, dynamic, dynamic>(1, 3, 1);
  const auto product = evaluate(deep * tall);
  REQUIRE(product.shape() == Shape{2, 3, lanes + 1});
  for (int i = 0; i < product.shape().size(); ++i) {
    CHECK(product.data()[i] == deep(i / (lanes + 1) / 3, 0, i % (lanes + 1)) * tall(i / (lanes + 1) % 3, 0));
  }
  static_assert(std::same_as<decltype(evaluate(tall + row)), Tensor<float, dynamic, 3>>);
}

TEST_CASE("dynamic shapes that clash stop the program") {
  Signal three(3);
  const Signal four(4);
  check_stops("the shapes [3] and [4] do not broadcast", [&] { three = three + four; });
  check_stops("the shape [4] does not broadcast to [3]", [&] { assign(three, four * 2); });
  check_stops("[4] does not broadcast to [3]", [&] { Tensor<float, 3>{} = four; });
  check_stops("[2,4] does not broadcast to [2,3]",
              [&] { Tensor<float, dynamic, 3>(2) = Tensor<float, 2, dynamic>(4); });
  check_stops("300 does not fit int8", [] { evaluate(Tensor<std::int8_t, 1>{} + 300); });
}

TEST_CASE("a dynamic tensor takes the extents of what it is assigned") {
  auto signal = counting<float, dynamic>(1, 4);
  signal = slice(signal, range(1, 3)) * 2;
  CHECK(elements(signal) == Floats{4, 6});
  CHECK(allocations_in([&] { signal = signal + 1; }) == 0);

  const Signal taken = std::move(signal);
  signal = taken * 2;
  CHECK(elements(signal) == Floats{10, 14});
  signal = 3;
  CHECK(elements(signal) == Floats{3, 3});
}

TEST_CASE("compound assignment") {
  auto table = counting<float, 2, 2>(1);
  table += Tensor<float, 2>{1, 2};
  table *= table;
  table -= 2;
  slice(table, all(), 1) /= 2;
  CHECK(elements(table) == Floats{2, 7, 14, 17});
}

TEST_CASE("maths functions") {
  const Signal x = counting<float, dynamic>(-8, 17) * 0.7F;
  const Signal positive = abs(x) + 0.01F;
  check_function(sqrt(positive), positive, [](double v) { return std::sqrt(v); });
  check_function(log(positive), positive, [](double v) { return std::log(v); });
  check_function(exp(x), x, [](double v) { return std::exp(v); });
  check_function(tanh(x), x, [](double v) { return std::tanh(v); });
  check_function(logistic(x), x, [](double v) { return 1 / (1 + std::exp(-v)); });
  check_function(abs(x) - square(x), x, [](double v) { return std::abs(v) - v * v; });
  check_function(relu(x) + min(1, x), x, [](double v) { return std::max(v, 0.0) + std::min(v, 1.0); });
  check_function(clamp(x, -1, 2), x, [](double v) { return std::clamp(v, -1.0, 2.0); });
  CHECK(std::signbit(evaluate(-Tensor<float>{0})()));
  CHECK(std::isnan(evaluate(relu(Tensor<float>{std::numeric_limits<float>::quiet_NaN()}))()));
}

TEST_CASE("division and square roots are correctly rounded") {
  auto x = counting<float, dynamic>(1, 100);
  x(0) = std::numeric_limits<float>::infinity();
  const Signal quotients = x / 7;
  const Signal roots = sqrt(x);
  for (int i = 0; i < 100; ++i) {
    CHECK(quotients(i) == x(i) / 7);
    CHECK(roots(i) == std::sqrt(x(i)));
  }
}

TEST_CASE("map calls its function once for each element") {
  const auto x = counting<float, lanes + 1>(1);
  const auto n = counting<std::int32_t, lanes + 1>(0);
  int calls = 0;
  const auto choose = [&](float value, std::int32_t index) {
    ++calls;
    return index % 2 == 0 ? value : 0.5;
  };
  const auto result = evaluate(map(choose, x * 2, n) + 1);
  CHECK(calls == lanes + 1);
  for (int i = 0; i <= lanes; ++i) CHECK(result(i) == (i % 2 == 0 ? 2 * x(i) + 1 : 1.5F));
}

TEST_CASE("integers wrap, and divide towards zero") {
  constexpr std::int32_t lowest = std::numeric_limits<std::int32_t>::min();
  const Tensor<std::int32_t, 3> n{-7, 7, lowest};
  CHECK(elements(n / Tensor<std::int32_t, 3>{2, -2, -1}) == Ints{-3, -3, lowest});
  CHECK(elements(abs(n) * 2 - 1) == Ints{13, 13, -1});
  CHECK(elements(clamp(n, -3, 5)) == Ints{-3, 5, -3});
  CHECK(evaluate(Tensor<std::uint8_t, 1>{200} + 100)(0) == 44);
  check_stops("division by zero", [&] { evaluate(1 / (n + 7)); });
}

TEST_CASE("casts") {
  const Tensor<float, 4> real{1.25F, -1.75F, 1e30F, std::numeric_limits<float>::quiet_NaN()};
  CHECK(elements(cast<std::int32_t>(real)) == Ints{1, -1, std::numeric_limits<std::int32_t>::max(), 0});
  const Tensor<Q, 4> codes = cast<Q>(real);
  CHECK(codes == Tensor<Q, 4>{{{{-7}, {-14}, {127}, {-128}}}});
  CHECK(elements(cast<float>(codes) * 2) == Floats{3, -4, 137, -118});

  const Tensor<Float16, 2> halves{Float16(4), Float16(9)};
  CHECK(elements(cast<float>(sqrt(halves) * 0.5 + halves)) == Floats{5, 10.5F});
}

TEST_CASE("an expression keeps its temporary operands") {
  const auto make = [] {
    const auto doubled = counting<float, dynamic>(1, 3) * 2;
    return map([offsets = Floats{100}](float x) { return x + offsets[0]; }, doubled + counting<float, 3>(10));
  };
  const auto expression = make();
  Tensor<float, 3> result{};
  CHECK(allocations_in([&] { result = expression; }) == 0);
  CHECK(elements(result) == Floats{112, 115, 118});
}

}  // namespace tyne::test
