// Nested loops over several strided tensors, with neighbouring axes merged where they can be.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>

#include "tyne/simd/compiler.hpp"
#include "tyne/tensor/shape.hpp"

namespace tyne::kernels {

template <std::size_t Tensors>
struct LoopNest {
  using Offsets = std::array<std::ptrdiff_t, Tensors>;

  struct Loop {
    std::ptrdiff_t extent = 1;
    Offsets strides{};
  };

  std::array<Loop, max_rank> outer{};  ///< outermost first
  int outer_count = 0;
  Loop row{};  ///< the innermost loop

  /// Adds a loop inside the others.
  constexpr void push(std::ptrdiff_t extent, Offsets strides) {
    if (extent == 1) return;
    bool continues_row = true;
    for (std::size_t t = 0; t < Tensors; ++t) continues_row = continues_row && row.strides[t] == extent * strides[t];
    if (!continues_row && row.extent > 1) {
      outer[outer_count++] = row;
      row.extent = 1;
    }
    row = {row.extent * extent, strides};
  }

  [[nodiscard]] TYNE_INLINE constexpr std::ptrdiff_t size() const {
    std::ptrdiff_t rounds = row.extent;
    for (int level = 0; level < outer_count; ++level) rounds *= outer[level].extent;
    return rounds;
  }

  /// Calls `body` with each tensor's offset at the start of every row, in order.
  TYNE_INLINE void for_each_row(std::invocable<const Offsets&> auto&& body) const {
    std::array<std::ptrdiff_t, max_rank> index{};
    Offsets offsets{};
    for (int level = 0; level >= 0;) {
      body(offsets);
      for (level = outer_count - 1; level >= 0; --level) {
        const Loop& loop = outer[level];
        const bool wraps = ++index[level] == loop.extent;
        for (std::size_t t = 0; t < Tensors; ++t) offsets[t] += loop.strides[t] * (wraps ? 1 - loop.extent : 1);
        if (!wraps) break;
        index[level] = 0;
      }
    }
  }

  /// Calls `body` with each tensor's offset at every element, in order.
  TYNE_INLINE void for_each(std::invocable<const Offsets&> auto&& body) const {
    for_each_row([&](Offsets offsets) TYNE_INLINE_LAMBDA {
      for (std::ptrdiff_t i = 0; i < row.extent; ++i) {
        body(offsets);
        for (std::size_t t = 0; t < Tensors; ++t) offsets[t] += row.strides[t];
      }
    });
  }
};

}  // namespace tyne::kernels
