// A view whose elements need not be dense or row-major.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <type_traits>

#include "tyne/tensor/expression_base.hpp"
#include "tyne/tensor/tensor.hpp"

namespace tyne {

/// It has no `data()`, so that nothing can take it for a dense tensor. It assigns as a TensorView does.
template <class E, int... Dims>
  requires Element<std::remove_const_t<E>> && ValidDims<Dims...>
class StridedView : public ExpressionBase<StridedView<E, Dims...>, std::remove_const_t<E>> {
 public:
  /// In elements, and of either sign.
  using Strides = std::array<std::ptrdiff_t, sizeof...(Dims)>;

  constexpr StridedView(E* origin, Extents<Dims...> extents, const Strides& strides)
      : origin_(origin), extents_(extents), strides_(strides) {}
  constexpr StridedView(TensorView<E, Dims...> view)
      : StridedView(view.data(), view.extents(), view.extents().strides()) {}
  constexpr StridedView(const StridedView&) = default;

  constexpr StridedView& operator=(const StridedView&)
    requires std::is_const_v<E>
  = default;
  StridedView& operator=(const StridedView& source)  // NOLINT(*-unhandled-self-assignment): assign allows overlap
    requires(!std::is_const_v<E>)
  {
    assign(*this, source);
    return *this;
  }
  StridedView& operator=(const SourceOf<std::remove_const_t<E>> auto& source)
    requires(!std::is_const_v<E>)
  {
    assign(*this, source);
    return *this;
  }

  constexpr operator StridedView<const E, Dims...>() const
    requires(!std::is_const_v<E>)
  {
    return {origin_, extents_, strides_};
  }

  [[nodiscard]] constexpr Extents<Dims...> extents() const { return extents_; }
  [[nodiscard]] constexpr Strides strides() const { return strides_; }
  /// The element whose indices are all zero.
  [[nodiscard]] constexpr E* origin() const { return origin_; }

  template <std::integral... Index>
    requires(sizeof...(Index) == sizeof...(Dims))
  constexpr E& operator()(Index... index) const {
    [[maybe_unused]] std::size_t axis = 0;
    std::ptrdiff_t offset = 0;
    ((offset += strides_[axis++] * static_cast<std::ptrdiff_t>(index)), ...);
    return origin_[offset];
  }

 private:
  E* origin_;
  [[no_unique_address]] Extents<Dims...> extents_;
  Strides strides_;
};

}  // namespace tyne
