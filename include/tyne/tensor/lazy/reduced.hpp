// Folds a whole expression, or one of its axes.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <utility>

#include "tyne/simd/compiler.hpp"
#include "tyne/tensor/lazy/nodes.hpp"
#include "tyne/tensor/lazy/operations.hpp"

namespace tyne::lazy {

template <class Operation, Node N>
ElementOf<N> fold_row(const N& node, const auto& where, std::ptrdiff_t length) {
  using E = ElementOf<N>;
  constexpr E identity = Operation::template identity<E>;
  constexpr OnBlocks<Operation, E> combine;
  constexpr int turns = lanes == 1 ? 1 : 4;
  const auto read = node.reader(where);

  // The totals take turns, so that no step waits for the one before.
  std::array<Block<E>, turns> totals;
  simd::unroll<turns>([&](auto turn) TYNE_INLINE_LAMBDA { totals[turn] = repeat(identity); });
  for_each_block<turns>(length, [&]<class Count>(std::ptrdiff_t at, Count count) TYNE_INLINE_LAMBDA {
    Block<E> block = read(at, count);
    if constexpr (!std::same_as<Count, EveryLane>) {
      const LaneArray<E> values = lanes_of(block);
      block = make_block<E>(EveryLane{}, [&](int lane) { return lane < count ? values[lane] : identity; });
    }
    block = combine(EveryLane{}, totals[0], block);
    simd::unroll<turns - 1>([&](auto turn) TYNE_INLINE_LAMBDA { totals[turn] = totals[turn + 1]; });
    totals.back() = block;
  });

  simd::unroll<turns - 1>([&](auto turn)
                              TYNE_INLINE_LAMBDA { totals[0] = combine(EveryLane{}, totals[0], totals[turn + 1]); });
  E total = identity;
  for (const E value : lanes_of(totals[0])) total = Operation::of(total, value);
  return total;
}

template <class Operation, Node N>
ElementOf<N> fold(const N& node) {
  const auto extents = node.extents();
  if constexpr (N::template flatness<ExtentsOf<N>> != Flatness::never) {
    if (is_flat(node, extents)) return fold_row<Operation>(node, Flat{}, extents.size());
  }
  ElementOf<N> total = Operation::template identity<ElementOf<N>>;
  for_each_row(extents, Direction::forward, [&](const auto& index, int length) {
    total = Operation::of(total, fold_row<Operation>(node, index, length));
  });
  return total;
}

/// With `Keep`, the folded axis stays, with one element.
template <class Operation, int Axis, bool Keep, Node Folded>
class Reduced : public ExpressionBase<Reduced<Operation, Axis, Keep, Folded>, ElementOf<Folded>> {
  using E = ElementOf<Folded>;
  static constexpr int folded_rank = ExtentsOf<Folded>::rank;
  static constexpr int rank = Keep ? folded_rank : folded_rank - 1;
  static constexpr bool folds_rows = Axis == folded_rank - 1;

  /// The operand's axis behind one of ours.
  static constexpr int folded_axis(int axis) { return Keep || axis < Axis ? axis : axis + 1; }

  static constexpr std::array<int, rank> reduce(std::array<int, folded_rank> sizes) {
    sizes[Axis] = 1;
    std::array<int, rank> result{};
    for (int axis = 0; axis < rank; ++axis) result[axis] = sizes[folded_axis(axis)];
    return result;
  }

 public:
  template <class Sizes>
  static constexpr Flatness flatness = Flatness::never;

  explicit Reduced(Folded folded) : folded_(std::move(folded)) {}

  [[nodiscard]] auto extents() const {
    return [&]<int... Own>(std::integer_sequence<int, Own...>) {
      return Extents<reduce(ExtentsOf<Folded>::dims)[Own]...>::from(reduce(folded_.extents().sizes()));
    }(std::make_integer_sequence<int, rank>{});
  }

  [[nodiscard]] auto borrowed() const {
    return Reduced<Operation, Axis, Keep, decltype(folded_.borrowed())>(folded_.borrowed());
  }

  template <std::size_t Rank>
  [[nodiscard]] TYNE_INLINE auto reader(const RowIndex<Rank>& where) const {
    const int length = folded_.extents().sizes()[Axis];
    RowIndex<folded_rank> start{};
    for (int axis = 0; axis < rank; ++axis) start[folded_axis(axis)] = to_rank<rank>(where, 0)[axis];

    if constexpr (!folds_rows) {
      return [this, start, length](std::ptrdiff_t at, LaneCount auto count)
                 TYNE_INLINE_LAMBDA { return this->fold_across_rows(start, length, at, count); };
    } else if constexpr (Keep || rank == 0) {
      return Constant<E>(fold_row<Operation>(folded_, start, length)).reader(where);
    } else {
      return [this, start, length](std::ptrdiff_t at, LaneCount auto count)
                 TYNE_INLINE_LAMBDA { return this->fold_each_row(start, length, at, count); };
    }
  }

  [[nodiscard]] bool all_views(const auto& test) const {
    // A row's total is ready before any of that row is written.
    return folded_.all_views(
        [&](const auto& view, bool in_order) { return test(view, in_order && folds_rows && Keep); });
  }

 private:
  [[nodiscard]] TYNE_INLINE Block<E> fold_across_rows(RowIndex<folded_rank> index, int length, std::ptrdiff_t at,
                                                      LaneCount auto count) const {
    Block<E> total = repeat(Operation::template identity<E>);
    for (index[Axis] = 0; index[Axis] < length; ++index[Axis]) {
      total = OnBlocks<Operation, E>{}(count, total, folded_.reader(index)(at, count));
    }
    return total;
  }

  [[nodiscard]] TYNE_INLINE Block<E> fold_each_row(RowIndex<folded_rank> index, int length, std::ptrdiff_t at,
                                                   LaneCount auto count) const {
    return make_block<E>(count, [&](int lane) {
      index[Axis - 1] = static_cast<int>(at) + lane;
      return fold_row<Operation>(folded_, index, length);
    });
  }

  Folded folded_;
};

}  // namespace tyne::lazy
