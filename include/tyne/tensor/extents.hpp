// A shape of known rank, in which each extent is a constant or `dynamic`.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <type_traits>
#include <utility>

#include "tyne/simd/compiler.hpp"
#include "tyne/tensor/result.hpp"
#include "tyne/tensor/shape.hpp"

namespace tyne {

inline constexpr int dynamic = -1;

template <int... Dims>
concept ValidDims = sizeof...(Dims) <= max_rank && ((Dims > 0 || Dims == dynamic) && ...);

template <int... Dims>
concept ConstantDims = ((Dims != dynamic) && ...);

/// Only the dynamic extents are stored.
template <int... Dims>
  requires ValidDims<Dims...>
class Extents {
 public:
  static constexpr int rank = sizeof...(Dims);
  static constexpr std::size_t dynamic_rank = (0 + ... + (Dims == dynamic ? 1 : 0));
  static constexpr std::array<int, rank> dims{Dims...};

  /// Takes the dynamic extents, in order. None may be negative.
  template <std::integral... Given>
    requires(sizeof...(Given) == dynamic_rank)
  constexpr explicit Extents(Given... given) : dynamic_{static_cast<int>(given)...} {
    expects((std::cmp_equal(static_cast<unsigned>(given), given) && ...) && ((static_cast<int>(given) >= 0) && ...));
  }

  /// Takes every extent, and keeps the dynamic ones.
  static constexpr Extents from(const std::array<int, rank>& sizes) { return Extents(sizes); }

  [[nodiscard]] constexpr std::array<int, rank> sizes() const {
    if constexpr (dynamic_rank == 0) {
      return {Dims...};
    } else {
      std::size_t next = 0;
      return {(Dims == dynamic ? dynamic_[next++] : Dims)...};
    }
  }

  [[nodiscard]] constexpr Shape shape() const {
    Shape result;
    for (const int extent : sizes()) result.push_back(extent);
    return result;
  }

  [[nodiscard]] constexpr std::ptrdiff_t size() const {
    std::ptrdiff_t result = 1;
    TYNE_UNROLL
    for (const int extent : sizes()) result *= extent;
    return result;
  }

  /// Elements between neighbours along each axis, when they are dense and row-major.
  [[nodiscard]] constexpr std::array<std::ptrdiff_t, rank> strides() const {
    std::array<std::ptrdiff_t, rank> result{};
    std::ptrdiff_t stride = 1;
    TYNE_UNROLL
    for (int axis = rank - 1; axis >= 0; --axis) {
      result[axis] = stride;
      stride *= sizes()[axis];
    }
    return result;
  }

  template <std::integral... Index>
    requires(sizeof...(Index) == rank)
  [[nodiscard]] constexpr std::ptrdiff_t offset(Index... index) const {
    const std::array<std::ptrdiff_t, rank> indices{static_cast<std::ptrdiff_t>(index)...};
    std::ptrdiff_t result = 0;
    TYNE_UNROLL
    for (int axis = 0; axis < rank; ++axis) result = result * sizes()[axis] + indices[axis];
    return result;
  }

 private:
  constexpr explicit Extents([[maybe_unused]] const std::array<int, rank>& sizes) : dynamic_{} {
    if constexpr (dynamic_rank > 0) {
      std::size_t next = 0;
      TYNE_UNROLL
      for (int axis = 0; axis < rank; ++axis) {
        if (dims[axis] == dynamic) dynamic_[next++] = sizes[axis];
      }
    }
  }

  struct None {};
  [[no_unique_address]] std::conditional_t<dynamic_rank == 0, None, std::array<int, dynamic_rank>> dynamic_;
};

}  // namespace tyne
