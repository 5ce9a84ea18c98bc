// The tree that an expression is. Besides its `extents()`, every node has:
//   borrowed()          the same tree over views alone, which is cheap to copy
//   reader(where)       a function from a position and a lane count to a block of the row `where`
//   flatness<Extents>   whether `where` may be Flat, when the tree is read with those extents
//   all_views(test)     whether `test(view, in_order)` holds for all the memory that it reads
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <tuple>
#include <type_traits>
#include <utility>

#include "tyne/simd/compiler.hpp"
#include "tyne/tensor/expression_base.hpp"
#include "tyne/tensor/lazy/block.hpp"
#include "tyne/tensor/lazy/broadcast.hpp"
#include "tyne/tensor/lazy/traversal.hpp"
#include "tyne/tensor/views.hpp"

namespace tyne::lazy {

template <class X>
concept Node = Expression<X> && requires { std::remove_cvref_t<X>::template flatness<Extents<>>; };

template <Element E>
class Constant {
 public:
  using value_type = E;
  template <class Sizes>
  static constexpr Flatness flatness = Flatness::always;

  TYNE_INLINE explicit Constant(E value) : value_(value) {}

  [[nodiscard]] static constexpr Extents<> extents() { return Extents<>(); }
  [[nodiscard]] TYNE_INLINE Constant borrowed() const { return *this; }
  [[nodiscard]] TYNE_INLINE auto reader(const auto& /*where*/) const {
    return [value = value_](std::ptrdiff_t, LaneCount auto) TYNE_INLINE_LAMBDA { return repeat(value); };
  }
  TYNE_INLINE static bool all_views(const auto& /*test*/) { return true; }

 private:
  E value_;
};

/// Elements in memory. `Held` is a view, a reference to a tensor, or a tensor that was a temporary.
template <Expression Held>
class Stored {
  using Own = ExtentsOf<Held>;

 public:
  using value_type = ElementOf<Held>;
  template <class Sizes>
  static constexpr Flatness flatness = [] {
    if (!TypedTensor<std::remove_cvref_t<Held>> || !on_every_axis(Own::dims, Sizes::dims, may_equal)) {
      return Flatness::never;
    }
    return both_constant<Own, Sizes> ? Flatness::always : Flatness::if_sizes_match;
  }();

  TYNE_INLINE explicit Stored(Held held) : held_(std::forward<Held>(held)) {}

  [[nodiscard]] TYNE_INLINE Own extents() const { return held_.extents(); }
  [[nodiscard]] TYNE_INLINE auto borrowed() const { return Stored<decltype(as_view(held_))>(as_view(held_)); }
  [[nodiscard]] TYNE_INLINE auto reader(const auto& where) const {
    return [row = row_of(as_view(held_), where)](std::ptrdiff_t at, LaneCount auto count)
               TYNE_INLINE_LAMBDA { return load_block<ElementOf<Held>>(row.first + at * row.step, row.step, count); };
  }
  [[nodiscard]] TYNE_INLINE bool all_views(const auto& test) const { return test(as_view(held_), true); }

 private:
  Held held_;
};

/// Applies `Function` to a lane count and a block of each operand.
template <Element E, class Function, Node... Operands>
class Mapped : public ExpressionBase<Mapped<E, Function, Operands...>, E> {
  // Named here, so that constant shapes that clash are an error where the expression is written.
  using Own = decltype(broadcast(std::declval<ExtentsOf<Operands>>()...));

 public:
  template <class Sizes>
  static constexpr Flatness flatness = std::min({Operands::template flatness<Sizes>...});

  TYNE_INLINE explicit Mapped(Function function, Operands... operands)
      : function_(std::forward<Function>(function)), operands_(std::move(operands)...) {}

  [[nodiscard]] TYNE_INLINE Own extents() const {
    return with_operands([](const auto&... each) TYNE_INLINE_LAMBDA { return broadcast(each.extents()...); });
  }
  [[nodiscard]] TYNE_INLINE auto borrowed() const {
    using Lent = std::conditional_t<std::is_empty_v<Function>, Function, const Function&>;
    return with_operands([this](const auto&... each) TYNE_INLINE_LAMBDA {
      return Mapped<E, Lent, decltype(each.borrowed())...>(function_, each.borrowed()...);
    });
  }
  [[nodiscard]] TYNE_INLINE auto reader(const auto& where) const {
    return with_operands([&](const auto&... each) TYNE_INLINE_LAMBDA { return joined(each.reader(where)...); });
  }
  [[nodiscard]] TYNE_INLINE bool all_views(const auto& test) const {
    return with_operands([&](const auto&... each) TYNE_INLINE_LAMBDA { return (each.all_views(test) && ...); });
  }

 private:
  [[nodiscard]] TYNE_INLINE auto with_operands(const auto& action) const {
    return [&]<std::size_t... Index>(std::index_sequence<Index...>) TYNE_INLINE_LAMBDA {
      return action(std::get<Index>(operands_)...);
    }(std::index_sequence_for<Operands...>{});
  }

  [[nodiscard]] TYNE_INLINE auto joined(auto... readers) const {
    return [&function = function_, readers...](std::ptrdiff_t at, LaneCount auto count)
               TYNE_INLINE_LAMBDA { return function(count, readers(at, count)...); };
  }

  [[no_unique_address]] Function function_;
  std::tuple<Operands...> operands_;
};

/// Only a tensor with a name is referred to. All else is kept, so no temporary can be left dangling.
template <Element E, SourceOf<E> X>
TYNE_INLINE auto node_of(X&& x) {
  using Plain = std::remove_cvref_t<X>;
  if constexpr (Node<X>) {
    return Plain(std::forward<X>(x));
  } else if constexpr (detail::Owner<X> && std::is_lvalue_reference_v<X>) {
    return Stored<const Plain&>(x);
  } else if constexpr (Expression<X>) {
    return Stored<Plain>(std::forward<X>(x));
  } else if constexpr (std::same_as<Plain, E>) {
    return Constant<E>(x);
  } else if constexpr (RealElement<E>) {
    return Constant<E>(static_cast<E>(static_cast<float>(x)));
  } else {
    if (!std::in_range<E>(+x)) detail::stop(+x, " does not fit ", data_type_of<E>);
    return Constant<E>(static_cast<E>(x));
  }
}

/// A tree that reads `x` and lasts no longer.
template <Element E, SourceOf<E> X>
TYNE_INLINE auto borrow(const X& x) {
  if constexpr (Node<X>) {
    return x.borrowed();
  } else {
    return node_of<E>(x).borrowed();
  }
}

template <Element E, class Function, Node... Operands>
TYNE_INLINE Mapped<E, Function, Operands...> mapped(Function function, Operands... operands) {
  return Mapped<E, Function, Operands...>(std::move(function), std::move(operands)...);
}

template <Node N, class Sizes>
TYNE_INLINE bool is_flat(const N& node, Sizes extents) {
  return node.all_views([&](const auto& view, bool) TYNE_INLINE_LAMBDA { return same_sizes(view.extents(), extents); });
}

}  // namespace tyne::lazy
