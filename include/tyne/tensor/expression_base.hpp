// What every expression offers that is not itself a dense tensor.
#pragma once

#include "tyne/simd/compiler.hpp"
#include "tyne/tensor/tensor.hpp"

namespace tyne {

template <class Self, Element E>
class ExpressionBase {
 public:
  using value_type = E;

  [[nodiscard]] constexpr Shape shape() const { return self().extents().shape(); }

  template <int... Dims>
  TYNE_INLINE operator Tensor<E, Dims...>() const {
    return evaluate_as<Tensor<E, Dims...>>(self());
  }

 private:
  friend Self;
  ExpressionBase() = default;

  [[nodiscard]] constexpr const Self& self() const { return static_cast<const Self&>(*this); }
};

}  // namespace tyne
