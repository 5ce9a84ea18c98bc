#include <cmath>
#include <cstdint>
#include <limits>
#include <vector>

#include "support/allocations.hpp"
#include "support/tensors.hpp"

namespace tyne::test {
namespace {

using Floats = std::vector<float>;
constexpr int lanes = lazy::lanes;

template <class X, int Axis>
concept SumsAlong = requires(X x) { sum(x, along<Axis>); };
static_assert(SumsAlong<Tensor<float, 2>, -1> && !SumsAlong<Tensor<float, 2>, 1> && !SumsAlong<Tensor<float, 2>, -2>);
static_assert(!SumsAlong<Tensor<QInt8<1.0F>, 2>, 0>);

}  // namespace

TEST_CASE("reductions of everything ignore the lanes past the end") {
  for (int size = 1; size <= 9 * lanes + 1; ++size) {
    const auto x = counting<float, dynamic>(1, size);
    CHECK(sum(x + 1) == size * (size + 3) / 2);
    CHECK(mean(x) == (size + 1) / 2.0);
    CHECK(min(x) == 1);
    CHECK(max(-slice(x, reversed())) == -1);
  }
  CHECK(sum(counting<float, 3, 1>(1) * counting<float, 4>(1)) == 60);
  CHECK(sum(Tensor<float>{3}) == 3);
}

TEST_CASE("reductions of other types, of nothing and of NaN") {
  const Tensor<std::int8_t, 3> bytes{100, 127, 101};
  CHECK(sum(bytes) == 328);
  CHECK(min(bytes) == 100);
  CHECK(mean(slice(bytes, range<0, 2>())) == 113.5F);
  CHECK(sum(map([](std::int8_t x) { return x > 100; }, bytes)) == 2);
  CHECK(sum(Tensor<Float16, 2>{Float16(2048), Float16(1)}) == 2049);

  const Tensor<float, dynamic, 2> empty(0);
  CHECK(elements(sum(empty, along<0>)) == Floats{0, 0});
  CHECK(std::isnan(mean(empty)));
  CHECK(max(empty) == -std::numeric_limits<float>::infinity());
  CHECK(max(Tensor<float, 2>{std::numeric_limits<float>::quiet_NaN(), 2}) == 2);
}

TEST_CASE("reductions along each axis") {
  for (const int size : {1, 2 * lanes - 1, lanes + 1}) {
    const auto x = counting<float, 2, dynamic, dynamic>(1, size, size);
    const auto sums = evaluate(sum(x, along<0>));
    const auto highest = evaluate(max(x, along<1>));
    const auto means = evaluate(mean(x * 2, along<-1>));
    REQUIRE(means.shape() == Shape{2, size});
    for (int i = 0; i < size; ++i) {
      for (int j = 0; j < size; ++j) CHECK(sums(i, j) == x(0, i, j) + x(1, i, j));
      CHECK(highest(1, i) == x(1, size - 1, i));
      CHECK(means(1, i) == x(1, i, 0) + x(1, i, size - 1));
    }
  }
  const auto table = counting<std::int32_t, 2, 3>(1);
  static_assert(std::same_as<decltype(evaluate(sum(table, keeping<1>))), Tensor<std::int64_t, 2, 1>>);
  CHECK(evaluate(max(min(table, along<1>), along<0>))() == 4);
  CHECK(elements(mean(counting<std::int32_t, 2, 3>(1), along<0>)) == Floats{2.5F, 3.5F, 4.5F});
}

TEST_CASE("a tensor may be assigned an expression of its own reductions") {
  auto table = counting<float, dynamic, dynamic>(1, 2, 2);
  table -= mean(table, along<0>);
  CHECK(elements(table) == Floats{-1, -1, 1, 1});
  table = table + sum(table, along<1>);
  CHECK(elements(table) == Floats{-3, 1, -1, 3});

  auto wide = counting<float, dynamic, dynamic>(1, 2, 2 * lanes + 1);
  CHECK(allocations_in([&] { wide -= min(wide, keeping<1>); }) == 0);
  CHECK(elements(slice(wide, 1)) == elements(counting<float, 2 * lanes + 1>(0)));
}

}  // namespace tyne::test
