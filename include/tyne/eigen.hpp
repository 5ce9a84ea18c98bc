// Eigen's matrices, arrays and tensors as views, and views as Eigen's maps. Nothing is copied.
#pragma once

#include <Eigen/Core>
#include <array>
#include <concepts>
#include <cstddef>
#include <type_traits>
#include <unsupported/Eigen/CXX11/Tensor>
#include <utility>

#include "tyne/tensor/views.hpp"

namespace tyne {

namespace eigen {

template <class X>
using Plain = std::remove_cvref_t<X>;

/// A Matrix, an Array, or a Map, Ref, Block or Transpose of one.
template <class X>
concept Matrix = requires(Plain<X> matrix) {
  []<class Derived>(const Eigen::DenseBase<Derived>&) {}(matrix);
  requires((Plain<X>::Flags& Eigen::DirectAccessBit) != 0);
} && Element<typename Plain<X>::Scalar>;

/// A Tensor, a TensorFixedSize, or a TensorMap.
template <class X>
concept Tensor = requires(Plain<X> tensor) {
  []<class Derived>(const Eigen::TensorBase<Derived, Eigen::ReadOnlyAccessors>&) {}(tensor);
  tensor.data();
  tensor.dimension(0);
} && Element<std::remove_const_t<typename Plain<X>::Scalar>>;

template <class X>
concept OwningMatrix = std::derived_from<Plain<X>, Eigen::PlainObjectBase<Plain<X>>>;

template <class X>
concept DenseMap =
    requires(Plain<X> map) { []<class Mapped, int Options>(const Eigen::Map<Mapped, Options>&) {}(map); };

template <class X>
concept TensorMap =
    requires(Plain<X> map) { []<class Mapped, int Options>(const Eigen::TensorMap<Mapped, Options>&) {}(map); };

/// Whether the type alone shows that the elements are dense and row-major.
template <Matrix X>
constexpr bool is_dense() {
  if (X::InnerStrideAtCompileTime != 1) return false;
  if (X::IsVectorAtCompileTime) return true;
  constexpr int row_stride = X::OuterStrideAtCompileTime;
  constexpr int columns = X::ColsAtCompileTime;
  return X::IsRowMajor && (OwningMatrix<X> || DenseMap<X> || (columns != Eigen::Dynamic && row_stride == columns));
}

template <class Sizes>
Sizes extents_from(std::integral auto... sizes) {
  expects((std::in_range<int>(sizes) && ...));
  return Sizes::from({static_cast<int>(sizes)...});
}

/// The first axis is the one whose elements are neighbours.
template <int... Dims>
auto column_major_strides(Extents<Dims...> extents) {
  std::array<std::ptrdiff_t, sizeof...(Dims)> strides{};
  std::ptrdiff_t stride = 1;
  for (std::size_t axis = 0; const int size : extents.sizes()) strides[axis++] = std::exchange(stride, stride * size);
  return strides;
}

template <class Dimensions, int Axis>
inline constexpr int tensor_dim = dynamic;
template <std::ptrdiff_t... Dims, int Axis>
inline constexpr int tensor_dim<Eigen::Sizes<Dims...>, Axis> = std::array{Dims...}[Axis];

template <class E, class Owner>
using ConstIf = std::conditional_t<std::is_const_v<E>, const Owner, Owner>;

static_assert(Eigen::Dynamic == dynamic);

}  // namespace eigen

/// A vector has rank 1 and anything else rank 2, with the same indices as in Eigen. It is a TensorView if its type
/// shows it to be dense and row-major, and otherwise a StridedView.
template <eigen::Matrix X>
  requires std::is_lvalue_reference_v<X> || (!eigen::OwningMatrix<X>)
auto as_view(X&& matrix) {
  using M = eigen::Plain<X>;
  const auto spread = [&] {
    if constexpr (M::IsVectorAtCompileTime) {
      const auto extents = eigen::extents_from<Extents<M::SizeAtCompileTime>>(matrix.size());
      return StridedView(matrix.data(), extents, {matrix.innerStride()});
    } else {
      using Sizes = Extents<M::RowsAtCompileTime, M::ColsAtCompileTime>;
      return StridedView(matrix.data(), eigen::extents_from<Sizes>(matrix.rows(), matrix.cols()),
                         {matrix.rowStride(), matrix.colStride()});
    }
  }();
  if constexpr (eigen::is_dense<M>()) {
    return TensorView(spread.origin(), spread.extents());
  } else {
    return spread;
  }
}

/// A TensorView if the tensor is row-major. Eigen's default is column-major, which gives a StridedView.
template <eigen::Tensor X>
  requires std::is_lvalue_reference_v<X> || eigen::TensorMap<X>
auto as_view(X&& tensor) {
  using T = eigen::Plain<X>;
  const auto extents = [&]<int... Axis>(std::integer_sequence<int, Axis...>) {
    using Sizes = Extents<eigen::tensor_dim<typename T::Dimensions, Axis>...>;
    return eigen::extents_from<Sizes>(tensor.dimension(Axis)...);
  }(std::make_integer_sequence<int, T::NumIndices>{});
  if constexpr (int{T::Layout} == int{Eigen::RowMajor} || T::NumIndices <= 1) {
    return TensorView(tensor.data(), extents);
  } else {
    return StridedView(tensor.data(), extents, eigen::column_major_strides(extents));
  }
}

/// An Eigen::Map of a column vector for rank 1, or of a matrix with the same indices for rank 2.
template <Viewable X>
  requires std::is_arithmetic_v<ElementOf<X>> && (ExtentsOf<X>::rank == 1 || ExtentsOf<X>::rank == 2)
auto as_eigen(X&& x) {
  constexpr bool is_vector = ExtentsOf<X>::rank == 1;
  constexpr int rows = ExtentsOf<X>::dims.front();
  constexpr int columns = is_vector ? 1 : ExtentsOf<X>::dims.back();
  // Eigen insists that a single column is column-major.
  constexpr bool row_major = columns != 1 || rows == 1;
  using Owner = Eigen::Matrix<ElementOf<X>, rows, columns, row_major ? Eigen::RowMajor : Eigen::ColMajor>;
  using Mapped = eigen::ConstIf<detail::Viewed<X>, Owner>;

  const auto view = detail::strided(as_view(x));
  const int height = view.extents().sizes().front();
  const int width = is_vector ? 1 : view.extents().sizes().back();
  if constexpr (detail::DenseView<decltype(as_view(x))>) {
    return Eigen::Map<Mapped>(view.origin(), height, width);
  } else {
    using Stride = Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>;
    const std::ptrdiff_t down = view.strides().front();
    const std::ptrdiff_t across = view.strides().back();
    return Eigen::Map<Mapped, Eigen::Unaligned, Stride>(view.origin(), height, width,
                                                        row_major ? Stride(down, across) : Stride(across, down));
  }
}

/// A row-major Eigen::TensorMap. It has no strides, so a StridedView is refused.
template <Viewable X>
  requires std::is_arithmetic_v<ElementOf<X>> && TypedTensor<std::remove_cvref_t<X>>
auto as_eigen_tensor(X&& x) {
  constexpr int rank = ExtentsOf<X>::rank;
  using Owner = Eigen::Tensor<ElementOf<X>, rank, Eigen::RowMajor>;
  Eigen::DSizes<Eigen::Index, rank> sizes;
  for (int axis = 0; const int size : x.extents().sizes()) sizes[axis++] = size;
  return Eigen::TensorMap<eigen::ConstIf<detail::Viewed<X>, Owner>>(x.data(), sizes);
}

}  // namespace tyne
