#include <array>
#include <cstdint>
#include <limits>
#include <random>
#include <span>
#include <sstream>
#include <vector>

#include "support/allocations.hpp"
#include "support/tensors.hpp"

namespace tyne::test {
namespace {

using Floats = std::vector<float>;
constexpr int lanes = lazy::lanes;

template <class X>
concept Slices = requires { slice(std::declval<X>(), 0); };
template <class X>
concept Views = requires { as_view<2>(std::declval<X>()); };

constexpr std::array scales{1.0F, 0.25F};
static_assert(Slices<Tensor<float, 2>&> && Slices<TensorView<float, 2>> && !Slices<Tensor<float, 2>>);
static_assert(!Slices<Tensor<PerAxis<std::int8_t, scales>, 2>&>);
static_assert(Views<Floats&> && Views<std::span<float>> && !Views<Floats>);
static_assert(!TypedTensor<StridedView<float, 2>>);

std::string printed(const Expression auto& x) {
  std::ostringstream stream;
  stream << x;
  return stream.str();
}

}  // namespace

TEST_CASE("a slice keeps what the compiler can know") {
  static constexpr Tensor<float, 3, 4> table{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};
  static_assert(std::same_as<decltype(slice(table, 1)), TensorView<const float, 4>>);
  static_assert(std::same_as<decltype(slice(table, range(0, 2))), TensorView<const float, dynamic, 4>>);
  static_assert(std::same_as<decltype(slice(table, all(), range<0, 3, 2>())), StridedView<const float, 3, 2>>);
  static_assert(slice(table, reversed(), 1)(0) == 9 && slice(table, 2, 3)() == 11);

  CHECK(elements(slice(table, range<1, 3>(), range(3, -1, -2))) == Floats{7, 5, 11, 9});
  CHECK(elements(slice(slice(table, reversed(), range(1, 4)), 0, range(1, 3))) == Floats{10, 11});
  CHECK(slice(table, range(3, 3), reversed()).shape() == Shape{0, 4});
}

TEST_CASE("a slice outside its tensor stops the program") {
  const Tensor<float, dynamic, 4> table(3);
  check_stops("3:4:1 is outside axis 0 of [3,4]", [&] { slice(table, 3); });
  check_stops("-1:0:1 is outside axis 1", [&] { slice(table, 0, -1); });
  check_stops("0:4:1 is outside axis 0", [&] { slice(table, range<0, 4>()); });
  check_stops("2:1:1 is outside", [&] { slice(table, range(2, 1)); });
  check_stops("1:1:0 is outside", [&] { slice(table, range(1, 1, 0)); });
  check_stops("is outside axis 0", [&] { slice(table, std::numeric_limits<std::int64_t>::max()); });
}

TEST_CASE("assigning to a writable view writes elements, and a read-only view is pointed elsewhere") {
  Floats buffer{1, 2, 3, 4, 5, 6};
  const auto table = as_view<dynamic, 3>(buffer, 2);
  slice(table, 0) = slice(table, 1);
  slice(table, all(), 0) = slice(table, all(), 2);
  slice(table, 1, range(1, 3)) = 0;
  CHECK(buffer == Floats{6, 5, 6, 6, 0, 0});

  TensorView<const float, 3> row = slice(table, 0);
  row = slice(table, 1);
  CHECK(row.data() == &buffer[3]);
  check_stops("a buffer of 6 elements cannot have the shape [4,2]", [&] { as_view<4, 2>(buffer); });
}

TEST_CASE("shifted and reversed operands are read before they are written") {
  for (const int size : {1, lanes - 1, lanes + 1, 9 * lanes + 3}) {
    const auto before = counting<float, dynamic>(1, size + 2);
    auto x = before;
    const auto part = [&](int first) { return slice(x, range(first, first + size)); };
    CHECK(allocations_in([&] { part(0) = part(0) + part(1); }) == 0);
    for (int i = 0; i < size; ++i) CHECK(x(i) == before(i) + before(i + 1));

    x = before;
    CHECK(allocations_in([&] { part(2) = part(0) + part(1); }) == 0);
    for (int i = 0; i < size; ++i) CHECK(x(i + 2) == before(i) + before(i + 1));

    x = before;
    part(1) = part(0) + part(2);
    for (int i = 0; i < size; ++i) CHECK(x(i + 1) == before(i) + before(i + 2));

    x = before;
    x -= slice(x, reversed());
    for (int i = 0; i < size + 2; ++i) CHECK(x(i) == before(i) - before(size + 1 - i));
  }
}

TEST_CASE("with constant extents a hazard needs no heap") {
  auto x = counting<float, 100>(0);
  auto table = counting<float, 3, 2>(1);
  CHECK(allocations_in([&] {
          slice(x, range<1, 100>()) = slice(x, range<0, 99>());
          slice(x, range<1, 4>()) = slice(x, range<0, 3>());
          table -= slice(table, 0);
        }) == 0);
  for (int i = 0; i < 100; ++i) CHECK(x(i) == std::max(i < 4 ? i - 2 : i - 1, 0));
  CHECK(elements(table) == Floats{0, 0, 2, 2, 4, 4});
}

TEST_CASE("a large hazard stays off the stack") {
  constexpr int size = 4'000'000;
  Floats buffer(size);
  buffer.back() = 1;
  as_view<size>(buffer) = slice(as_view<size>(buffer), reversed());
  CHECK(buffer.front() == 1);
  CHECK(buffer.back() == 0);
}

TEST_CASE("parts that interleave need no copy") {
  auto table = counting<float, dynamic, dynamic>(0, 2, 4);
  CHECK(allocations_in([&] {
          slice(table, all(), 1) = slice(table, all(), 0);
          slice(table, all(), range(2, 4)) += slice(table, all(), range(0, 2));
          slice(table, reversed(), reversed()) *= 2;
        }) == 0);
  CHECK(elements(table) == Floats{0, 0, 4, 6, 8, 8, 20, 22});
}

TEST_CASE("any two parts of one tensor assign as if the source were copied first") {
  constexpr int side = 12;
  std::mt19937 random(1);
  const auto below = [&](int limit) { return static_cast<int>(random() % limit); };
  const auto any_range = [&](int count) {
    const int step = count > 6 ? 1 : 1 + below(2);
    const int reach = (count - 1) * step;
    const int low = below(side - reach);
    return below(4) == 0 ? range(low + reach, low - 1, -step) : range(low, low + reach + 1, step);
  };
  const auto before = counting<float, side, side>(0);
  for (int trial = 0; trial < 5000; ++trial) {
    const std::array counts{1 + below(side), 1 + below(side)};
    const std::array to{any_range(counts[0]), any_range(counts[1])};
    const std::array from{any_range(below(5) == 0 ? 1 : counts[0]), any_range(below(5) == 0 ? 1 : counts[1])};
    auto expected = before;
    auto actual = before;
    slice(expected, to[0], to[1]) = slice(before, from[0], from[1]);
    slice(actual, to[0], to[1]) = slice(actual, from[0], from[1]);
    REQUIRE(actual == expected);
  }
}

TEST_CASE("a cast may widen in place") {
  std::array<float, 64> buffer{};
  const TensorView<std::uint8_t, 64> bytes(reinterpret_cast<std::uint8_t*>(buffer.data()));
  assign(bytes, counting<std::uint8_t, 64>(1));
  as_view<64>(buffer) = cast<float>(bytes);
  CHECK(buffer == counting<float, 64>(1).values);
}

TEST_CASE("printing") {
  CHECK(printed(Tensor<float, 2, 2>{1, -2.5F, 30, 4} * 1) == "[[   1 -2.5]\n [  30    4]]");
  CHECK(printed(counting<std::int8_t, 2, 1, 2>(65)) == "[[[65 66]]\n\n [[67 68]]]");
  CHECK(printed(counting<std::int32_t, 1001>(0)) == "[   0    1    2 ...  998  999 1000]");
  CHECK(printed(Tensor<QInt8<0.5F, 1>, 1>{{{{4}}}}) == "[1.5]");
  CHECK(printed(Tensor<bool>{true}) == "true");
  CHECK(printed(Tensor<float, dynamic>(0)) == "[]");
}

}  // namespace tyne::test
