// A shape of known rank, in which each extent is a constant or `dynamic`.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>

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

  /// Takes the dynamic extents, in order. None may be negative.
  template <std::integral... Given>
    requires(sizeof...(Given) == dynamic_rank)
  constexpr explicit Extents(Given... given) : dynamic_{static_cast<int>(given)...} {
    expects((std::cmp_equal(static_cast<unsigned>(given), given) && ...) && ((static_cast<int>(given) >= 0) && ...));
  }

  [[nodiscard]] constexpr Shape shape() const {
    Shape result{Dims...};
    if constexpr (dynamic_rank > 0) {
      for (int axis = 0, next = 0; axis < rank; ++axis) {
        if (result[axis] == dynamic) result[axis] = dynamic_[next++];
      }
    }
    return result;
  }

  template <std::integral... Index>
    requires(sizeof...(Index) == rank)
  [[nodiscard]] constexpr std::ptrdiff_t offset(Index... index) const {
    [[maybe_unused]] const Shape extents = shape();
    [[maybe_unused]] int axis = 0;
    std::ptrdiff_t result = 0;
    ((result = result * extents[axis++] + static_cast<std::ptrdiff_t>(index)), ...);
    return result;
  }

 private:
  struct None {};
  [[no_unique_address]] std::conditional_t<dynamic_rank == 0, None, std::array<int, dynamic_rank>> dynamic_;
};

}  // namespace tyne
