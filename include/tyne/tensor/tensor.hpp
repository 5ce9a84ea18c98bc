// Tensors whose element type and rank are known to the compiler. All are dense and row-major.
// Assigning an expression, or anything to a view, needs expressions.hpp.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <type_traits>
#include <utility>

#include "tyne/simd/compiler.hpp"
#include "tyne/tensor/element.hpp"
#include "tyne/tensor/expression_concepts.hpp"
#include "tyne/tensor/extents.hpp"
#include "tyne/tensor/heap_array.hpp"
#include "tyne/tensor/tensor_info.hpp"

namespace tyne {

/// Someone else's elements, seen with a shape. `E` is const for a read-only view.
template <class E, int... Dims>
  requires Element<std::remove_const_t<E>> && ValidDims<Dims...>
class TensorView {
 public:
  using value_type = std::remove_const_t<E>;

  constexpr TensorView(E* data, Extents<Dims...> extents) : data_(data), extents_(extents) {}
  constexpr explicit TensorView(E* data, std::integral auto... dynamic_extents)
      : data_(data), extents_(dynamic_extents...) {}
  constexpr TensorView(const TensorView&) = default;

  /// A read-only view is pointed elsewhere. A writable one always has its elements written.
  constexpr TensorView& operator=(const TensorView&)
    requires std::is_const_v<E>
  = default;
  TensorView& operator=(const TensorView& source)  // NOLINT(*-unhandled-self-assignment): assign allows overlap
    requires(!std::is_const_v<E>)
  {
    assign(*this, source);
    return *this;
  }
  TYNE_INLINE TensorView& operator=(const SourceOf<value_type> auto& source)
    requires(!std::is_const_v<E>)
  {
    assign(*this, source);
    return *this;
  }

  constexpr operator TensorView<const E, Dims...>() const
    requires(!std::is_const_v<E>)
  {
    return {data_, extents_};
  }

  [[nodiscard]] constexpr Extents<Dims...> extents() const { return extents_; }
  [[nodiscard]] constexpr Shape shape() const { return extents_.shape(); }
  [[nodiscard]] constexpr E* data() const { return data_; }
  [[nodiscard]] constexpr E* begin() const { return data_; }
  [[nodiscard]] constexpr E* end() const { return data_ + extents_.size(); }
  constexpr E& operator()(std::integral auto... index) const { return data_[extents_.offset(index...)]; }

 private:
  E* data_;
  [[no_unique_address]] Extents<Dims...> extents_;
};

/// Owns its elements. With constant extents it is an aggregate, like std::array, and can sit in flash.
template <Element E, int... Dims>
  requires ValidDims<Dims...>
struct Tensor {
  using value_type = E;

  std::array<E, (std::size_t{1} * ... * Dims)> values;

  TYNE_INLINE Tensor& operator=(const SourceOf<E> auto& source) {
    assign(*this, source);
    return *this;
  }

  [[nodiscard]] static constexpr Extents<Dims...> extents() { return Extents<Dims...>(); }
  [[nodiscard]] static constexpr Shape shape() { return {Dims...}; }
  [[nodiscard]] constexpr auto view() { return TensorView<E, Dims...>(data()); }
  [[nodiscard]] constexpr auto view() const { return TensorView<const E, Dims...>(data()); }
  constexpr operator TensorView<const E, Dims...>() const { return view(); }
  [[nodiscard]] constexpr E* data() { return values.data(); }
  [[nodiscard]] constexpr const E* data() const { return values.data(); }
  [[nodiscard]] constexpr E* begin() { return data(); }
  [[nodiscard]] constexpr const E* begin() const { return data(); }
  [[nodiscard]] constexpr E* end() { return view().end(); }
  [[nodiscard]] constexpr const E* end() const { return view().end(); }
  constexpr E& operator()(std::integral auto... index) { return view()(index...); }
  constexpr const E& operator()(std::integral auto... index) const { return view()(index...); }

  friend constexpr bool operator==(const Tensor&, const Tensor&) = default;
};

/// With a dynamic extent the elements are on the heap, and start as zeros.
template <Element E, int... Dims>
  requires ValidDims<Dims...> && (!ConstantDims<Dims...>)
struct Tensor<E, Dims...> {
  using value_type = E;

  explicit Tensor(Extents<Dims...> extents) : extents_(extents), values_(allocate()) {}
  explicit Tensor(std::integral auto... dynamic_extents) : Tensor(Extents<Dims...>(dynamic_extents...)) {}
  Tensor(const Tensor& other) : Tensor(other.extents_) { std::copy(other.begin(), other.end(), begin()); }
  Tensor(Tensor&& other) noexcept : extents_(other.give_up_extents()), values_(std::move(other.values_)) {}
  Tensor& operator=(const Tensor& other) {
    if (this != &other) *this = Tensor(other);
    return *this;
  }
  Tensor& operator=(Tensor&& other) noexcept {
    extents_ = other.give_up_extents();
    values_ = std::move(other.values_);
    return *this;
  }
  ~Tensor() = default;

  /// As in a copy, a source of the same rank brings its dynamic extents. Any other is broadcast.
  TYNE_INLINE Tensor& operator=(const SourceOf<E> auto& source) {
    assign_resizing(*this, source);
    return *this;
  }

  [[nodiscard]] Extents<Dims...> extents() const { return extents_; }
  [[nodiscard]] Shape shape() const { return extents_.shape(); }
  [[nodiscard]] auto view() { return TensorView<E, Dims...>(data(), extents_); }
  [[nodiscard]] auto view() const { return TensorView<const E, Dims...>(data(), extents_); }
  operator TensorView<const E, Dims...>() const { return view(); }
  [[nodiscard]] E* data() { return values_.get(); }
  [[nodiscard]] const E* data() const { return values_.get(); }
  [[nodiscard]] E* begin() { return data(); }
  [[nodiscard]] const E* begin() const { return data(); }
  [[nodiscard]] E* end() { return view().end(); }
  [[nodiscard]] const E* end() const { return view().end(); }
  E& operator()(std::integral auto... index) { return view()(index...); }
  const E& operator()(std::integral auto... index) const { return view()(index...); }

 private:
  using Buffer = detail::HeapArray<E>;

  [[nodiscard]] Buffer allocate() const {
    std::size_t count = 1;
    for (const int extent : extents_.sizes()) expects(!__builtin_mul_overflow(count, extent, &count));
    return Buffer(count);
  }

  /// A tensor that was moved from is empty, so that nothing reads or writes the elements it has lost.
  Extents<Dims...> give_up_extents() { return std::exchange(extents_, Extents<Dims...>::from({})); }

  Extents<Dims...> extents_;
  Buffer values_;
};

/// A Tensor or a TensorView.
template <class T>
concept TypedTensor = Element<typename T::value_type> && requires(const T& tensor) {
  { tensor.shape() } -> std::same_as<Shape>;
  { tensor.data() } -> std::convertible_to<const typename T::value_type*>;
};

template <Element E>
constexpr TensorInfo info_of(const Shape& shape) {
  return {element_type<E>, shape, element_quantization<E>};
}

}  // namespace tyne
