// Runs an expression, and writes its elements to memory.
#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <utility>

#include "tyne/simd/compiler.hpp"
#include "tyne/tensor/lazy/nodes.hpp"
#include "tyne/tensor/lazy/overlap.hpp"
#include "tyne/tensor/views.hpp"

namespace tyne {

namespace lazy {

inline constexpr std::size_t max_stack_copy_bytes = 65536;

template <Expression X>
using TensorFor = detail::WithExtents<Tensor, ElementOf<X>, ExtentsOf<X>>;

template <int Turn, detail::View To>
TYNE_INLINE void write_row(const To& to, const Node auto& from, const auto& where, std::ptrdiff_t length) {
  const auto row = row_of(to, where);
  const auto read = from.reader(where);
  for_each_block<Turn>(length, [&](std::ptrdiff_t at, LaneCount auto count) TYNE_INLINE_LAMBDA {
    store_block(row.first + at * row.step, row.step, read(at, count), count);
  });
}

void write_rows(const detail::View auto to, const Node auto from) {
  for_each_row(to.extents(),
               [&](const auto& index, int length) TYNE_INLINE_LAMBDA { write_row<1>(to, from, index, length); });
}

/// Out of line, so that the stack grows only when a copy is needed.
template <detail::View To>
[[gnu::noinline]] void write_through_copy(const To to, const Node auto from) {
  using Copy = TensorFor<To>;
  const auto pass_through = [&](Copy& copy) {
    write_rows(copy.view(), from);
    write_rows(to, borrow<ElementOf<To>>(copy));
  };
  if constexpr (ExtentsOf<To>::dynamic_rank > 0) {
    Copy copy(to.extents());
    pass_through(copy);
  } else if constexpr (sizeof(Copy) > max_stack_copy_bytes && !detail::on_microcontroller) {
    pass_through(*std::make_unique<Copy>());
  } else {
    Copy copy;
    pass_through(copy);
  }
}

[[gnu::noinline]] void assign_rows(const detail::View auto to, const Node auto from) {
  expect_to_fill(from.extents(), to.extents());
  if (to.extents().size() == 0) return;
  if (from.all_views([&](const auto& view, bool in_order) { return can_write_over(to, view, in_order); })) {
    write_rows(to, from);
  } else {
    write_through_copy(to, from);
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
  simd::unroll<blocks>(
      [&](auto block) TYNE_INLINE_LAMBDA { store_block(to.data() + block * lanes, 1, values[block], count_of(block)); });
}

/// Declines, and writes nothing, if the shapes differ or the overlap is a hazard.
TYNE_INLINE bool try_write_flat(const detail::DenseView auto& to, const Node auto& from) {
  const auto is_harmless = [&](const auto& view, bool) TYNE_INLINE_LAMBDA { return can_write_flat_over(to, view); };
  if (!is_flat(from, to.extents()) || !from.all_views(is_harmless)) [[unlikely]] {
    return false;
  }
  write_row<long_turn>(to, from, Flat{}, to.extents().size());
  return true;
}

template <detail::View To, Node From>
TYNE_INLINE void assign_tree(const To& to, const From& from) {
  using Sizes = ExtentsOf<To>;
  constexpr Flatness flatness = detail::DenseView<To> ? From::template flatness<Sizes> : Flatness::never;
  if constexpr (flatness == Flatness::never) {
    assign_rows(to, from);
  } else if constexpr (flatness == Flatness::if_sizes_match || Sizes::dynamic_rank > 0) {
    if (!try_write_flat(to, from)) assign_rows(to, from.borrowed());
  } else if constexpr (Sizes().size() <= long_turn * lanes) {
    write_from_registers<Sizes().size()>(to, from);
  } else {
    if (!try_write_flat(to, from)) write_through_copy(to, from.borrowed());
  }
}

template <Element E, int... Dims>
[[gnu::noinline]] void assign_rows_resizing(Tensor<E, Dims...>& target, const Node auto from) {
  const auto extents = Extents<Dims...>::from(from.extents().sizes());
  if (same_sizes(extents, target.extents())) return assign_rows(target.view(), from);
  // The source may read the old elements.
  Tensor<E, Dims...> resized(extents);
  assign_rows(resized.view(), from);
  target = std::move(resized);
}

}  // namespace lazy

/// Broadcasts the source to the target's shape. The result is as if all of it had been read first.
template <Writable Target, SourceOf<ElementOf<Target>> Source>
TYNE_INLINE void assign(Target&& target, const Source& source) {
  const auto from = lazy::borrow<ElementOf<Target>>(source);
  if constexpr (lazy::checked_to_fill<ExtentsOf<decltype(from)>, ExtentsOf<Target>>()) lazy::assign_tree(as_view(target), from);
}

/// A new tensor of the given type, whose dynamic extents are the source's.
template <detail::Owner Made, ExpressionOf<ElementOf<Made>> Source>
TYNE_INLINE Made evaluate_as(const Source& source) {
  using Sizes = ExtentsOf<Made>;
  if constexpr (Sizes::dynamic_rank == 0) {
    Made made;
    assign(made, source);
    return made;
  } else {
    Made made(Sizes::from(lazy::to_rank<Sizes::rank>(source.extents().sizes(), 1)));
    assign(made, source);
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
  if constexpr (ExtentsOf<decltype(from)>::rank == sizeof...(Dims) && lazy::shape_fills<ExtentsOf<decltype(from)>, Extents<Dims...>>) {
    if constexpr (decltype(from)::template flatness<Extents<Dims...>> != lazy::Flatness::never) {
      if (lazy::try_write_flat(target.view(), from)) return;
    }
    lazy::assign_rows_resizing(target, from.borrowed());
  } else {
    assign(target, from);
  }
}

}  // namespace tyne
