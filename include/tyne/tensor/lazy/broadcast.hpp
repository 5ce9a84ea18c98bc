// NumPy's rule for combining shapes, applied by the compiler as far as the extents are constants.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <type_traits>
#include <utility>

#include "tyne/simd/compiler.hpp"
#include "tyne/tensor/extents.hpp"
#include "tyne/tensor/stop.hpp"

namespace tyne::lazy {

/// Lines the last axes up, dropping leading ones or filling them in.
template <int Rank, class T, std::size_t Given>
TYNE_INLINE constexpr std::array<T, Rank> to_rank(const std::array<T, Given>& given, std::type_identity_t<T> filler) {
  std::array<T, Rank> result{};
  TYNE_UNROLL
  for (int axis = 0; axis < Rank; ++axis) {
    const int own = axis + static_cast<int>(Given) - Rank;
    result[axis] = own < 0 ? filler : given[own];
  }
  return result;
}

/// Whether `holds` for the two extents of every axis.
template <std::size_t RankA, std::size_t RankB>
TYNE_INLINE constexpr bool on_every_axis(const std::array<int, RankA>& a, const std::array<int, RankB>& b, auto holds) {
  constexpr int rank = std::max(RankA, RankB);
  bool result = true;
  TYNE_UNROLL
  for (int axis = 0; axis < rank; ++axis)
    result = result && holds(to_rank<rank>(a, 1)[axis], to_rank<rank>(b, 1)[axis]);
  return result;
}

// These take dims, where `dynamic` may yet be anything, as well as sizes.
inline constexpr auto may_equal = [](int a, int b) { return a == b || a == dynamic || b == dynamic; };
inline constexpr auto may_fill = [](int source, int target) { return source == 1 || may_equal(source, target); };
inline constexpr auto may_combine = [](int a, int b) { return b == 1 || may_fill(a, b); };
constexpr int combined(int a, int b) { return a == 1 || (a == dynamic && b != 1) ? b : a; }

template <class A, class B>
inline constexpr bool shapes_combine = on_every_axis(A::dims, B::dims, may_combine);

template <class Source, class Target>
inline constexpr bool shape_fills =
    std::cmp_less_equal(Source::rank, Target::rank) && on_every_axis(Source::dims, Target::dims, may_fill);

/// A function of its own, so that the error starts with just the two shapes.
template <class Source, class Target>
constexpr bool checked_to_fill() {
  static_assert(shape_fills<Source, Target>, "the source's shape does not broadcast to the target's");
  return shape_fills<Source, Target>;
}

template <class A, class B>
inline constexpr bool both_constant = A::dynamic_rank + B::dynamic_rank == 0;

template <class A, class B>
TYNE_INLINE bool same_sizes(A a, B b) {
  return on_every_axis(a.sizes(), b.sizes(), [](int one, int other) { return one == other; });
}

template <class A>
TYNE_INLINE constexpr A broadcast(A a) {
  return a;
}

template <class A, class B, class... Rest>
TYNE_INLINE constexpr auto broadcast(A a, B b, Rest... rest) {
  static_assert(shapes_combine<A, B>, "the two shapes do not broadcast together");
  if constexpr (!both_constant<A, B>) {
    if (!on_every_axis(a.sizes(), b.sizes(), may_combine)) {
      detail::stop("the shapes ", a.shape(), " and ", b.shape(), " do not broadcast together");
    }
  }
  constexpr int rank = std::max(A::rank, B::rank);
  return [&]<int... Axis>(std::integer_sequence<int, Axis...>) TYNE_INLINE_LAMBDA {
    using Both = Extents<combined(to_rank<rank>(A::dims, 1)[Axis], to_rank<rank>(B::dims, 1)[Axis])...>;
    return broadcast(Both::from({combined(to_rank<rank>(a.sizes(), 1)[Axis], to_rank<rank>(b.sizes(), 1)[Axis])...}),
                     rest...);
  }(std::make_integer_sequence<int, rank>{});
}

template <class Source, class Target>
TYNE_INLINE void expect_to_fill([[maybe_unused]] Source source, [[maybe_unused]] Target target) {
  if constexpr (!both_constant<Source, Target>) {
    if (!on_every_axis(source.sizes(), target.sizes(), may_fill)) {
      detail::stop("the shape ", source.shape(), " does not broadcast to ", target.shape());
    }
  }
}

}  // namespace tyne::lazy
