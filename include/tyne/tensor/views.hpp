// One way to see the elements of whatever holds them.
#pragma once

#include <concepts>
#include <span>
#include <type_traits>
#include <utility>

#include "tyne/tensor/stop.hpp"
#include "tyne/tensor/strided_view.hpp"
#include "tyne/tensor/tensor.hpp"

namespace tyne {

namespace detail {

template <template <class, int...> class Kind, class E, int... Dims>
Kind<E, Dims...> with_extents(Extents<Dims...>);

/// `Kind` is Tensor or one of the views.
template <template <class, int...> class Kind, class E, class Sizes>
using WithExtents = decltype(with_extents<Kind, E>(std::declval<Sizes>()));

template <class X>
concept DenseView = requires(X view) { []<class E, int... Dims>(const TensorView<E, Dims...>&) {}(view); };

template <class X>
concept View = DenseView<X> || (Expression<X> && requires(X view) { view.origin(); });

template <class X>
concept Owner = Expression<X> && requires(X tensor) { tensor.view(); };

}  // namespace detail

/// A view, or a tensor that is no temporary: its elements outlive the statement.
template <class X>
concept Viewable = detail::View<X> || (detail::Owner<X> && std::is_lvalue_reference_v<X>);

template <Viewable X>
constexpr auto as_view(X&& x) {
  if constexpr (detail::View<X>) {
    return x;
  } else {
    return x.view();
  }
}

/// Sees an array, a vector or a span with a shape, which must hold exactly its elements.
template <int... Dims, class Buffer>
  requires(sizeof...(Dims) > 0) && requires(Buffer&& buffer) {
    std::span<std::remove_pointer_t<decltype(std::data(buffer))>>(std::forward<Buffer>(buffer));
    requires std::is_lvalue_reference_v<Buffer> || std::ranges::enable_borrowed_range<std::remove_cv_t<Buffer>>;
  }
constexpr auto as_view(Buffer&& buffer, std::integral auto... dynamic_extents) {
  const Extents<Dims...> extents(dynamic_extents...);
  if (std::ssize(buffer) != extents.size()) {
    detail::stop("a buffer of ", std::ssize(buffer), " elements cannot have the shape ", extents.shape());
  }
  return TensorView(std::data(buffer), extents);
}

namespace detail {

template <class E, int... Dims>
constexpr StridedView<E, Dims...> strided(TensorView<E, Dims...> view) {
  return view;
}

template <class E, int... Dims>
constexpr StridedView<E, Dims...> strided(StridedView<E, Dims...> view) {
  return view;
}

/// The element type, which is const if they are read-only.
template <Viewable X>
using Viewed = std::remove_pointer_t<decltype(strided(as_view(std::declval<X>())).origin())>;

}  // namespace detail

template <class X>
concept Writable = Viewable<X> && !std::is_const_v<detail::Viewed<X>>;

}  // namespace tyne
