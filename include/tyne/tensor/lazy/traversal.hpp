// The two orders in which expressions are read: as one long row, or row by row.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "tyne/simd/compiler.hpp"
#include "tyne/tensor/lazy/broadcast.hpp"
#include "tyne/tensor/views.hpp"

namespace tyne::lazy {

/// Every element as one row, which needs operands that are dense and of one shape.
struct Flat {};

enum class Flatness : std::uint8_t { never, if_sizes_match, always };

enum class Direction : std::uint8_t { forward, backward };

/// The row along the last axis. The last index is ignored.
template <std::size_t Rank>
using RowIndex = std::array<int, Rank>;

template <class E>
struct Row {
  E* first;
  std::ptrdiff_t step;
};

TYNE_INLINE auto row_of(const detail::DenseView auto& view, Flat /*where*/) { return Row{view.data(), 1}; }

/// An axis of one element is repeated.
template <detail::View V, std::size_t Rank>
TYNE_INLINE auto row_of(const V& view, const RowIndex<Rank>& index) {
  constexpr int rank = Rank;
  const auto spread = detail::strided(view);
  const auto sizes = to_rank<rank>(view.extents().sizes(), 1);
  const auto strides = to_rank<rank>(spread.strides(), 0);
  std::ptrdiff_t offset = 0;
  TYNE_UNROLL
  for (int axis = 0; axis < rank - 1; ++axis) offset += sizes[axis] == 1 ? 0 : strides[axis] * index[axis];
  return Row{spread.origin() + offset, sizes.back() == 1 ? 0 : strides.back()};
}

/// Calls `body(index, length)` on every row. A tensor of rank 0 is a row of one.
template <int... Dims>
TYNE_INLINE void for_each_row(Extents<Dims...> extents, Direction direction, auto&& body) {
  constexpr int rank = std::max<int>(sizeof...(Dims), 1);
  if (extents.size() == 0) return;
  const auto sizes = to_rank<rank>(extents.sizes(), 1);
  RowIndex<rank> index{};
  for (bool finished = false; !finished;) {
    RowIndex<rank> row = index;
    TYNE_UNROLL
    for (int axis = 0; axis < rank - 1; ++axis) {
      if (direction == Direction::backward) row[axis] = sizes[axis] - 1 - index[axis];
    }
    body(row, sizes.back());
    finished = true;
    TYNE_UNROLL
    for (int axis = rank - 2; axis >= 0; --axis) {
      if (finished) {
        finished = ++index[axis] == sizes[axis];
        if (finished) index[axis] = 0;
      }
    }
  }
}

}  // namespace tyne::lazy
