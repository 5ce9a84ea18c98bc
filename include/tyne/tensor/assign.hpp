// Runs an expression, and writes its elements to memory.
#pragma once

#include <array>
#include <cstddef>
#include <utility>

#include "tyne/simd/compiler.hpp"
#include "tyne/tensor/lazy/nodes.hpp"
#include "tyne/tensor/lazy/overlap.hpp"
#include "tyne/tensor/views.hpp"

namespace tyne {

namespace lazy {

inline constexpr std::size_t max_stack_copy_bytes = 65536;
inline constexpr int max_blocks_in_registers = 4;
/// Where a block is one element, small code matters more than an unrolled loop.
inline constexpr int flat_turn = lanes == 1 ? 1 : 2;

template <Expression X>
using TensorFor = detail::WithExtents<Tensor, ElementOf<X>, ExtentsOf<X>>;

template <int Turn, detail::View To>
TYNE_INLINE void write_row(const To& to, const Node auto& from, const auto& where, std::ptrdiff_t length,
                           Direction direction) {
  const auto row = row_of(to, where);
  const auto read = from.reader(where);
  for_each_block<Turn>(length, [&](std::ptrdiff_t done, LaneCount auto count) TYNE_INLINE_LAMBDA {
    const std::ptrdiff_t at = direction == Direction::forward ? done : length - done - count;
    store_block(row.first + at * row.step, row.step, read(at, count), count);
  });
}

void write_rows(const detail::View auto& to, const Node auto& from, Direction direction = Direction::forward) {
  for_each_row(to.extents(), direction, [&](const auto& index, int length) TYNE_INLINE_LAMBDA {
    write_row<1>(to, from, index, length, direction);
  });
}

/// Out of line, so that the stack grows only when a copy is needed.
template <detail::View To>
[[gnu::noinline]] void write_through_copy(const To& to, const Node auto& from) {
  using Copy = TensorFor<To>;
  const auto pass_through = [&](Copy& copy) {
    write_rows(copy.view(), from);
    write_rows(to, borrow<ElementOf<To>>(copy));
  };
  if constexpr (ExtentsOf<To>::dynamic_rank > 0) {
    Copy copy(to.extents());
    pass_through(copy);
  } else if constexpr (sizeof(Copy) > max_stack_copy_bytes && !detail::on_microcontroller) {
    pass_through(*detail::HeapArray<Copy>(1).get());
  } else {
    Copy copy;
    pass_through(copy);
  }
}

void write_rows_safely(const detail::View auto& to, const Node auto& from) {
  for (const Direction direction : {Direction::forward, Direction::backward}) {
    const auto is_harmless = [&](const auto& view, bool in_order) {
      return can_write_over(to, view, in_order, direction);
    };
    if (from.all_views(is_harmless)) return write_rows(to, from, direction);
  }
  write_through_copy(to, from);
}

/// The general case. It takes copies, so that the fast path beside it can keep its operands in registers.
template <bool MayOverlap>
[[gnu::noinline]] void assign_rows(const detail::View auto to, const Node auto from) {
  expect_to_fill(from.extents(), to.extents());
  if constexpr (MayOverlap) {
    if (to.extents().size() > 0) write_rows_safely(to, from);
  } else {
    write_rows(to, from);
  }
}

/// A few blocks are all read before any is written, so overlap needs no check.
template <int Size, detail::DenseView To>
TYNE_INLINE void write_from_registers(const To& to, const Node auto& from) {
  constexpr int blocks = (Size + lanes - 1) / lanes;
  const auto count_of = [](auto block) TYNE_INLINE_LAMBDA {
    if constexpr (block < Size / lanes) {
      return EveryLane{};
    } else {
      return Size % lanes;
    }
  };
  const auto read = from.reader(Flat{});
  std::array<Block<ElementOf<To>>, blocks> values;
  simd::unroll<blocks>([&](auto block) TYNE_INLINE_LAMBDA { values[block] = read(block * lanes, count_of(block)); });
  simd::unroll<blocks>([&](auto block) TYNE_INLINE_LAMBDA {
    store_block(to.data() + block * lanes, 1, values[block], count_of(block));
  });
}

/// Declines, and writes nothing, unless all is dense and of one shape, and no operand lags behind the target.
template <bool MayOverlap, detail::View To, Node From>
TYNE_INLINE bool try_write_flat([[maybe_unused]] const To& to, [[maybe_unused]] const From& from) {
  if constexpr (detail::DenseView<To> && From::template flatness<ExtentsOf<To>> != Flatness::never) {
    const auto is_harmless = [&](const auto& view, bool) TYNE_INLINE_LAMBDA { return can_write_flat_over(to, view); };
    if (is_flat(from, to.extents()) && (!MayOverlap || from.all_views(is_harmless))) [[likely]] {
      write_row<flat_turn>(to, from, Flat{}, to.extents().size(), Direction::forward);
      return true;
    }
  }
  return false;
}

template <class Sizes>
concept FitsRegisters = Sizes::dynamic_rank == 0 && Sizes().size() <= std::ptrdiff_t{max_blocks_in_registers} * lanes;

template <bool MayOverlap, detail::View To, Node From>
TYNE_INLINE void assign_tree(const To& to, const From& from) {
  using Sizes = ExtentsOf<To>;
  if constexpr (checked_to_fill<ExtentsOf<From>, Sizes>()) {
    if constexpr (detail::DenseView<To> && From::template flatness<Sizes> == Flatness::always && FitsRegisters<Sizes>) {
      write_from_registers<Sizes().size()>(to, from);
    } else if (!try_write_flat<MayOverlap>(to, from)) {
      assign_rows<MayOverlap>(to, from.borrowed());
    }
  }
}

template <Element E, int... Dims>
[[gnu::noinline]] void assign_rows_resizing(Tensor<E, Dims...>& target, const Node auto from) {
  const auto extents = Extents<Dims...>::from(from.extents().sizes());
  expect_to_fill(from.extents(), extents);
  if (same_sizes(extents, target.extents())) return assign_rows<true>(target.view(), from);
  // The source may read the old elements.
  Tensor<E, Dims...> resized(extents);
  assign_rows<false>(resized.view(), from);
  target = std::move(resized);
}

}  // namespace lazy

/// Broadcasts the source to the target's shape. The result is as if all of it had been read first.
template <Writable Target, SourceOf<ElementOf<Target>> Source>
TYNE_INLINE void assign(Target&& target, const Source& source) {
  lazy::assign_tree<true>(as_view(target), lazy::borrow<ElementOf<Target>>(source));
}

/// `assign`, without the code for overlap. Each operand must be apart from the target, or be the very same elements.
template <Writable Target, SourceOf<ElementOf<Target>> Source>
TYNE_INLINE void assign_without_overlap(Target&& target, const Source& source) {
  lazy::assign_tree<false>(as_view(target), lazy::borrow<ElementOf<Target>>(source));
}

/// A new tensor of the given type, whose dynamic extents are the source's.
template <detail::Owner Made, ExpressionOf<ElementOf<Made>> Source>
TYNE_INLINE Made evaluate_as(const Source& source) {
  using Sizes = ExtentsOf<Made>;
  if constexpr (Sizes::dynamic_rank == 0) {
    Made made;
    assign_without_overlap(made, source);
    return made;
  } else {
    Made made(Sizes::from(lazy::to_rank<Sizes::rank>(source.extents().sizes(), 1)));
    assign_without_overlap(made, source);
    return made;
  }
}

template <Expression Source>
TYNE_INLINE lazy::TensorFor<Source> evaluate(const Source& source) {
  return evaluate_as<lazy::TensorFor<Source>>(source);
}

/// What `=` does to a tensor with dynamic extents.
template <Element E, int... Dims, SourceOf<E> Source>
  requires(!ConstantDims<Dims...>)
TYNE_INLINE void assign_resizing(Tensor<E, Dims...>& target, const Source& source) {
  const auto from = lazy::borrow<E>(source);
  if constexpr (ExtentsOf<decltype(from)>::rank == sizeof...(Dims) &&
                lazy::shape_fills<ExtentsOf<decltype(from)>, Extents<Dims...>>) {
    if (!lazy::try_write_flat<true>(target.view(), from)) lazy::assign_rows_resizing(target, from.borrowed());
  } else {
    assign(target, from);
  }
}

}  // namespace tyne
