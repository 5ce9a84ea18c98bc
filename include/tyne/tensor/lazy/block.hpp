// The unit in which expressions are computed: a vector of floats, or an array of as many other elements.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <type_traits>

#include "tyne/simd/compiler.hpp"
#include "tyne/simd/native.hpp"
#include "tyne/tensor/element.hpp"

namespace tyne::lazy {

using simd::Native;
using Floats = Native::Floats;

inline constexpr int lanes = Native::traits.lanes;

template <Element E>
using LaneArray = std::array<E, lanes>;

template <Element E>
using Block = std::conditional_t<std::same_as<E, float>, Floats, LaneArray<E>>;

using EveryLane = std::integral_constant<int, lanes>;

/// How many of a block's lanes are in use.
template <class T>
concept LaneCount = OneOf<T, EveryLane, int>;

template <Element E>
TYNE_INLINE Block<E> make_block(LaneCount auto count, std::invocable<int> auto&& value_of) {
  LaneArray<E> values{};
  TYNE_UNROLL
  for (int lane = 0; lane < lanes; ++lane) {
    if (lane < count) values[lane] = value_of(lane);
  }
  if constexpr (std::same_as<E, float>) {
    return Native::load(values.data());
  } else {
    return values;
  }
}

template <Element E>
TYNE_INLINE Block<E> repeat(E value) {
  if constexpr (std::same_as<E, float>) {
    return Floats(value);
  } else {
    return make_block<E>(EveryLane{}, [&](int) { return value; });
  }
}

TYNE_INLINE LaneArray<float> lanes_of(const Floats& block) {
  LaneArray<float> values;
  Native::store(values.data(), block);
  return values;
}

template <Element E>
TYNE_INLINE LaneArray<E> lanes_of(const LaneArray<E>& block) {
  return block;
}

/// Reads elements that are `step` apart.
template <Element E, LaneCount Count>
TYNE_INLINE Block<E> load_block(const E* from, std::ptrdiff_t step, Count count) {
  if constexpr (std::same_as<E, float>) {
    if (step == 0) return repeat(*from);
    if (step == 1) return std::same_as<Count, EveryLane> ? Native::load_once(from) : Native::load(from, count);
  }
  return make_block<E>(count, [&](int lane) TYNE_INLINE_LAMBDA { return from[lane * step]; });
}

template <Element E, LaneCount Count>
TYNE_INLINE void store_block(E* to, std::ptrdiff_t step, const Block<E>& block, Count count) {
  if constexpr (std::same_as<E, float>) {
    if (step == 1) return std::same_as<Count, EveryLane> ? Native::store(to, block) : Native::store(to, block, count);
  }
  const LaneArray<E> values = lanes_of(block);
  TYNE_UNROLL
  for (int lane = 0; lane < lanes; ++lane) {
    if (lane < count) to[lane * step] = values[lane];
  }
}

/// Calls `body(at, count)` on the blocks of `size` elements, in order, `Turn` to a turn of the loop.
template <int Turn>
TYNE_INLINE void for_each_block(std::ptrdiff_t size, auto&& body) {
  std::ptrdiff_t at = 0;
  if constexpr (Turn > 1) {
    for (; at + Turn * lanes <= size; at += Turn * lanes) {
      simd::unroll<Turn>([&](auto block) TYNE_INLINE_LAMBDA { body(at + block * lanes, EveryLane{}); });
    }
  }
  for (; at + lanes <= size; at += lanes) body(at, EveryLane{});
  if constexpr (lanes > 1) {
    if (at < size) body(at, static_cast<int>(size % lanes));
  }
}

}  // namespace tyne::lazy
