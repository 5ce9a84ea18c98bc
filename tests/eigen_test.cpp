#include "tyne/eigen.hpp"

#include <vector>

#include "support/tensors.hpp"

namespace tyne::test {
namespace {

using Floats = std::vector<float>;
using RowMajor = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

template <class X>
using ViewOf = decltype(as_view(std::declval<X>()));
template <class X>
concept Views = requires { typename ViewOf<X>; };
template <class X>
concept MapsAsTensor = requires(X x) { as_eigen_tensor(x); };

static_assert(std::same_as<ViewOf<RowMajor&>, TensorView<float, dynamic, dynamic>>);
static_assert(std::same_as<ViewOf<Eigen::Map<const RowMajor>>, TensorView<const float, dynamic, dynamic>>);
static_assert(std::same_as<ViewOf<const Eigen::Array3i&>, TensorView<const int, 3>>);
static_assert(std::same_as<ViewOf<Eigen::Matrix2f&>, StridedView<float, 2, 2>>);
static_assert(std::same_as<ViewOf<Eigen::Ref<RowMajor>>, StridedView<float, dynamic, dynamic>>);
static_assert(
    std::same_as<ViewOf<Eigen::TensorFixedSize<float, Eigen::Sizes<2, 3>, Eigen::RowMajor>&>, TensorView<float, 2, 3>>);
static_assert(!std::convertible_to<ViewOf<Eigen::Matrix2f&>, TensorView<const float, 2, 2>>);
static_assert(!Views<Eigen::MatrixXf> && !Views<Eigen::Tensor<float, 2>> && !Views<Eigen::MatrixXd&>);
static_assert(!Views<decltype(Eigen::Matrix2f() * 2)> && !MapsAsTensor<StridedView<float, 2>>);

}  // namespace

TEST_CASE_TEMPLATE("a matrix keeps its indices in either storage order", Matrix, RowMajor, Eigen::MatrixXf) {
  Matrix matrix(2, 3);
  matrix << 1, 2, 3, 4, 5, 6;
  CHECK(&as_view(matrix)(1, 0) == &matrix(1, 0));
  CHECK(elements(as_view(matrix)) == Floats{1, 2, 3, 4, 5, 6});
  CHECK(elements(as_view(matrix.transpose())) == Floats{1, 4, 2, 5, 3, 6});
  CHECK(elements(as_view(matrix.rightCols(2))) == Floats{2, 3, 5, 6});
  CHECK(elements(as_view(matrix.row(1))) == Floats{4, 5, 6});
  CHECK(elements(as_view(matrix.diagonal())) == Floats{1, 5});

  as_view(matrix.col(1)) += as_view(matrix.array().col(0));
  CHECK(matrix(1, 1) == 9);
  CHECK((as_eigen(as_view(matrix)) == matrix));
}

TEST_CASE("tensors and slices become maps") {
  auto table = counting<float, 2, 3>(1);
  const Tensor<float, 3> weights{1, 0, -2};
  Tensor<float, dynamic> product(2);
  as_eigen(product) = as_eigen(table).lazyProduct(as_eigen(weights));
  CHECK(elements(product) == Floats{-5, -8});

  CHECK(&as_eigen(slice(table, reversed(), range(0, 3, 2)))(0, 1) == &table(1, 2));
  CHECK(&as_eigen(slice(table, all(), 1))(1) == &table(1, 1));
  CHECK(&as_eigen(slice(table, all(), range<1, 2>()))(1, 0) == &table(1, 1));
  CHECK(&as_eigen(slice(table, range<1, 2>(), reversed()))(0, 2) == &table(1, 0));
}

TEST_CASE_TEMPLATE("an Eigen tensor keeps its indices in either storage order", Cube, Eigen::Tensor<float, 3>,
                   Eigen::Tensor<float, 3, Eigen::RowMajor>) {
  Cube cube(2, 3, 4);
  CHECK(as_view(cube).shape() == Shape{2, 3, 4});
  CHECK(&as_view(cube)(1, 0, 2) == &cube(1, 0, 2));
  CHECK(&as_view(std::as_const(cube))(0, 2, 1) == &cube(0, 2, 1));
}

TEST_CASE("a dense tensor becomes a TensorMap") {
  auto cube = counting<float, 2, 3, 4>(0);
  auto mapped = as_eigen_tensor(cube);
  mapped(1, 0, 2) = -1;
  CHECK(cube(1, 0, 2) == -1);
  CHECK(as_view(as_eigen_tensor(std::as_const(cube))).data() == cube.data());
}

}  // namespace tyne::test
