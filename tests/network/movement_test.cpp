// Typed layers that move values, and variables.
#include <cstdint>
#include <vector>

#include "support/checks.hpp"
#include "tyne/tyne.hpp"

namespace tyne::test {
namespace {

constexpr Tensor<float, 2, 3> matrix{1, 2, 3, 4, 5, 6};
constexpr Tensor<float, 1> one{1};

void check_is(const AnyView& tensor, const Shape& shape, const std::vector<float>& values) {
  CHECK(to_text(tensor.info().shape) == to_text(shape));
  CHECK(values_of<float>(tensor) == values);
}

}  // namespace

TEST_CASE("movement layers give known values") {
  check_is(strided_slice<{.begin = {1, 2}, .size = {2, 2}, .step = {-1, -2}}>(matrix), {2, 2}, {6, 4, 3, 1});
  check_is(tile<{.repeats = {1, 2}}>(matrix), {2, 6}, {1, 2, 3, 1, 2, 3, 4, 5, 6, 4, 5, 6});
  check_is(mirror_pad<{.before = {0, 2}}>(matrix), {2, 5}, {3, 2, 1, 2, 3, 6, 5, 4, 5, 6});
  check_is(mirror_pad<{.after = {0, 2}, .repeat_edge = true}>(matrix), {2, 5}, {1, 2, 3, 3, 2, 4, 5, 6, 6, 5});
  check_is(gather<{.axis = 1}>(matrix, Tensor<std::int32_t, 2>{2, 0}), {2, 2}, {3, 1, 6, 4});
  check_is(gather_nd(matrix, Tensor<std::int64_t, 1, 2>{1, 1}), {1}, {5});
  check_is(scatter_nd<{.shape = {2, 3}}>(matrix, Tensor<std::int32_t, 2, 1>{1, 1}), {2, 3}, {0, 0, 0, 5, 7, 9});
  check_is(dynamic_slice<{.size = {2, 1}}>(matrix, Tensor<std::int32_t, 2>{0, 1}), {2, 1}, {2, 5});
  check_is(update_slice(matrix, Tensor<float, 1, 2>{8, 9}, Tensor<std::int32_t, 2>{0, 7}), {2, 3}, {1, 8, 9, 4, 5, 6});

  const Tensor<float, 1, 2, 2, 1> image{1, 2, 3, 4};
  check_is(resize_nearest<{.size = {1, 4}}>(image), {1, 1, 4, 1}, {1, 1, 2, 2});
  check_is(space_to_depth<{.block = {2, 1}}>(image), {1, 1, 2, 2}, {1, 3, 2, 4});
  check_is(space_to_batch<{.block = {1, 2}}>(image), {2, 2, 1, 1}, {1, 3, 2, 4});
  check_is(depth_to_space<{.block = {2, 1}}>(space_to_depth<{.block = {2, 1}}>(image)), image.shape(), {1, 2, 3, 4});
  check_is(batch_to_space<{.block = {1, 2}}>(space_to_batch<{.block = {1, 2}}>(image)), image.shape(), {1, 2, 3, 4});
}

TEST_CASE("a network keeps its first fault until a reset") {
  Network<[](auto row) { return gather(matrix, row); }, Tensor<std::int32_t, 1>> network;
  check_is(network(Tensor<std::int32_t, 1>{1}), {1, 3}, {4, 5, 6});
  CHECK_FALSE(network.fault());
  network(Tensor<std::int32_t, 1>{2});
  CHECK(to_text(network.fault()) == "an index is out of range: 2");
  network.reset();
  CHECK_FALSE(network.fault());
}

TEST_CASE("variables carry over until a reset") {
  constexpr auto fibonacci = [](auto x) {
    const auto older = recall(x, one);
    const auto newer = recall(x, one);
    remember(older, newer);
    remember(newer, older + newer * x);
    return older;
  };
  Network<fibonacci, Tensor<float, 1>> network;
  for (int round = 0; round < 2; ++round) {
    for (const float expected : {1, 1, 2, 3, 5, 8}) CHECK(network(one)(0) == expected);
    network.reset();
  }
}

}  // namespace tyne::test
