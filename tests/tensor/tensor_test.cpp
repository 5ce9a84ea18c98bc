#include "tyne/tensor/tensor.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>

#include "support/checks.hpp"

namespace tyne::test {

TEST_CASE("a tensor with constant extents is its elements and nothing more") {
  constexpr Tensor<std::int32_t, 2, 3> matrix{1, 2, 3, 4, 5, 6};
  static_assert(sizeof matrix == 24 && matrix(1, 0) == 4 && matrix.shape() == Shape{2, 3});
  static_assert(sizeof(TensorView<float, 2, 3>) == sizeof(float*));
  constexpr Tensor<float> scalar{2.5F};
  static_assert(scalar() == 2.5F && scalar.shape().rank == 0);

  Tensor<std::int64_t, 2, 1, 2, 1, 2, 3> deep{};
  deep(1, 0, 1, 0, 0, 2) = 7;
  CHECK(deep.values[20] == 7);
}

TEST_CASE("a shape is the range of its extents") {
  CHECK(std::ranges::size(Shape{2, 3}) == 2);
  CHECK(std::ranges::equal(Shape{2, 3}, std::array{2, 3}));
}

TEST_CASE("extents can be left to run time") {
  Tensor<bool, dynamic, 3, dynamic> mask(2, 4);
  mask(1, 2, 3) = true;
  CHECK(mask.shape() == Shape{2, 3, 4});
  CHECK(std::ranges::count(mask, true) == 1);

  auto copy = mask;
  copy(1, 2, 3) = false;
  CHECK(mask.data()[23]);
}

TEST_CASE("a view writes to the buffer under it") {
  std::array<float, 6> buffer{};
  const TensorView<float, dynamic, 2> view(buffer.data(), 3);
  view(2, 1) = 5;
  const TensorView<const float, dynamic, 2> read_only = view;
  CHECK(buffer[5] == 5);
  CHECK(read_only(2, 1) == 5);
}

TEST_CASE("a quantised element knows its real value, and is no integer") {
  using Q = QInt8<0.5F, -10>;
  static_assert(sizeof(Q) == 1 && !std::convertible_to<Q, int> && !std::convertible_to<int, Q>);
  static_assert(Q::from(1.25F).code == -7 && Q::from(-1.25F).code == -13 && static_cast<float>(Q{-7}) == 1.5F);
  CHECK(Q::from(1e30F).code == 127);
  CHECK(Q::from(std::numeric_limits<float>::quiet_NaN()).code == -128);
  CHECK(QInt16<0.25F>::from(-9000).code == -32768);
  CHECK(QUInt8<1.0F, 3>::from(0.49999997F).code == 3);
}

constexpr std::array column_scales{1.0F, 0.25F};

TEST_CASE("any typed tensor can be seen without its type") {
  const Tensor<PerAxis<std::int8_t, column_scales, 1>, 2, 2> weights{{{{4}, {4}, {-8}, {-8}}}};
  const AnyView view = weights;
  CHECK(to_text(view.info()) == "int8[2,2]");
  CHECK(view.real(1) == 1);
  CHECK(view.real(2) == -8);
  CHECK(values_of<std::int8_t>(AnyTensor(view)) == std::vector<std::int8_t>{4, 4, -8, -8});
  check_refused(view.values<float>(), "int8[2,2], not float32");
  CHECK(AnyView(Tensor<BFloat16, 1>{BFloat16(1.5F)}).real(0) == 1.5);
}

TEST_CASE("impossible tensors are refused") {
  check_refused(check_size({DataType::float32, {65536, 65536, 65536, 65536, 65536}}), "over the limit");
  check_refused(check_size({DataType::float32, {3, -1}}), "extent below 1");
  check_refused(check_quantization({DataType::uint8, {1}, {1, -1}}), "zero point, -1");
  check_refused(check_quantization({DataType::int8, {1}, {-1}}), "negative");
  check_refused(check_quantization({DataType::int8, {3}, {.scales = column_scales}}), "2 scales along axis 0");
}

TEST_CASE("numbers in messages") {
  CHECK(to_text(0, " ", std::numeric_limits<std::int64_t>::min(), " ", std::numeric_limits<std::uint64_t>::max()) ==
        "0 -9223372036854775808 18446744073709551615");
}

}  // namespace tyne::test
