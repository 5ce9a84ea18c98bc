// A tensor's extents as a value, outermost first.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <limits>

#include "tyne/tensor/result.hpp"

// Every shape has room for this many extents. To change it, define it for the whole program.
#ifndef TYNE_MAX_RANK
#define TYNE_MAX_RANK 8
#endif

namespace tyne {

inline constexpr int max_rank = TYNE_MAX_RANK;
static_assert(max_rank >= 6 && max_rank <= 30);

struct Shape {
  // Public, so that a shape can be a template argument. Extents past the rank are zero.
  int rank = 0;
  std::array<int, max_rank> extents{};

  constexpr Shape() = default;
  // Nothing is assigned in the body: inside a const aggregate, GCC 12 takes that for changing a constant.
  constexpr Shape(std::initializer_list<int> list) : rank(static_cast<int>(list.size())), extents(padded(list)) {}

  constexpr void push_back(int extent) {
    expects(rank < max_rank);
    extents[rank++] = extent;
  }

  constexpr int& operator[](int axis) { return extents[axis]; }
  constexpr int operator[](int axis) const { return extents[axis]; }
  [[nodiscard]] constexpr int back() const { return extents[rank - 1]; }
  [[nodiscard]] constexpr const int* begin() const { return extents.data(); }
  [[nodiscard]] constexpr const int* end() const { return extents.data() + rank; }

  /// The product of the extents from axis `first` up to, but without, `last`.
  [[nodiscard]] constexpr std::ptrdiff_t product(int first, int last) const {
    std::ptrdiff_t result = 1;
    for (int axis = first; axis < last; ++axis) result *= extents[axis];
    return result;
  }
  [[nodiscard]] constexpr std::ptrdiff_t size() const { return product(0, rank); }
  /// Elements between neighbours along `axis`. Tensors are dense and row-major.
  [[nodiscard]] constexpr std::ptrdiff_t stride(int axis) const { return product(axis + 1, rank); }

  friend constexpr bool operator==(const Shape&, const Shape&) = default;

 private:
  static constexpr std::array<int, max_rank> padded(std::initializer_list<int> list) {
    expects(list.size() <= max_rank);
    std::array<int, max_rank> result{};
    for (int axis = 0; const int extent : list) result[axis++] = extent;
    return result;
  }
};

}  // namespace tyne

/// A shape is a range of extents, but its `size()` counts elements.
template <>
inline constexpr bool std::ranges::disable_sized_range<tyne::Shape> = true;

namespace tyne {

/// Whether it is a shape without elements. No tensor in a graph's nodes has one.
constexpr bool is_empty(const Shape& shape) {
  std::int64_t others = 1;
  bool has_zero = false;
  for (const int extent : shape) {
    has_zero = has_zero || extent == 0;
    if (extent != 0) others *= extent;
    if (others < 0 || others > std::numeric_limits<int>::max()) return false;
  }
  return has_zero;
}

constexpr Shape without_axis(const Shape& shape, int axis) {
  Shape result;
  for (int other = 0; other < shape.rank; ++other) {
    if (other != axis) result.push_back(shape[other]);
  }
  return result;
}

constexpr void append_text(Text& text, const Shape& shape) {
  text += '[';
  for (int axis = 0; axis < shape.rank; ++axis) {
    if (axis > 0) text += ',';
    append_text(text, shape[axis]);
  }
  text += ']';
}

}  // namespace tyne
