// The loop of every element-wise kernel: a function of blocks along runs of elements, which may differ in size.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "tyne/kernels/buffers.hpp"

namespace tyne::kernels {

/// Elements other than floats travel in vectors of bytes.
template <class E>
concept SweptElement = std::same_as<E, float> || std::same_as<E, std::uint8_t> || std::same_as<E, std::int16_t>;

template <SweptElement E>
using LaneOf = std::conditional_t<std::same_as<E, float>, float, std::uint8_t>;

template <simd::Target T, SweptElement E>
inline constexpr int per_vector = T::traits.vector_bytes() / static_cast<int>(sizeof(E));

/// The elements in a block: those of the smallest type fill one vector.
template <simd::Target T, SweptElement... E>
inline constexpr int block_size = [] {
  int most = 0;
  ((most = per_vector<T, E> > most ? per_vector<T, E> : most), ...);
  return most;
}();

/// Gives one vector, or an array of them. Lanes after the first `count` are zero.
template <simd::Target T, int Size, SweptElement E>
TYNE_INLINE auto load_block(const E* from, int count = Size) {
  constexpr int each = per_vector<T, E>;
  if constexpr (Size == each) {
    const auto* const lanes = reinterpret_cast<const LaneOf<E>*>(from);
    return count >= Size ? T::load(lanes) : T::load(lanes, count * (simd::width<T, LaneOf<E>> / each));
  } else {
    std::array<simd::Vector<T, LaneOf<E>>, Size / each> vectors;
    TYNE_UNROLL
    for (int v = 0; v < Size / each; ++v) {
      const int first = v * each < count ? v * each : count;
      vectors[v] = load_block<T, each>(from + first, count - first);
    }
    return vectors;
  }
}

/// Writes the first `count` elements.
template <simd::Target T, int Size, SweptElement E>
TYNE_INLINE void store_block(E* to, const auto& block, int count = Size) {
  constexpr int each = per_vector<T, E>;
  if constexpr (Size == each) {
    auto* const lanes = reinterpret_cast<LaneOf<E>*>(to);
    if (count >= Size) return T::store(lanes, block);
    T::store(lanes, block, count * (simd::width<T, LaneOf<E>> / each));
  } else {
    TYNE_UNROLL
    for (int v = 0; v < Size / each; ++v) {
      if (v * each < count) store_block<T, each>(to + v * each, block[v], count - v * each);
    }
  }
}

template <SweptElement E>
struct Run {
  const E* start;
  std::ptrdiff_t step = 1;  ///< or 0, for one block that is read again and again

  [[nodiscard]] TYNE_INLINE Run after(std::ptrdiff_t elements) const { return {start + elements * step, step}; }
};

/// Stores `function` of a block from each input. The output may start where an input of no smaller elements does.
template <simd::Target T, SweptElement Output, SweptElement... Inputs>
TYNE_INLINE void sweep(const auto& function, std::ptrdiff_t count, Output* output, Run<Inputs>... inputs) {
  constexpr int size = block_size<T, Output, Inputs...>;
  const auto block_at = [&](std::ptrdiff_t i, int elements) TYNE_INLINE_LAMBDA {
    return function(load_block<T, size>(inputs.start + i * inputs.step, elements)...);
  };
  // A ragged run ends with a whole block that overlaps the one before, and so is read before anything is written.
  const std::ptrdiff_t whole = count & -size;
  const int last_size = count < size ? static_cast<int>(count) : size;
  decltype(block_at(0, 0)) last{};
  if (whole != count) last = block_at(count - last_size, last_size);
  for (std::ptrdiff_t i = 0; i < whole; i += size) store_block<T, size>(output + i, block_at(i, size));
  if (whole != count) store_block<T, size>(output + (count - last_size), last, last_size);
}

/// Sweeps a kernel's part of its one input into its output.
template <simd::Target T, SweptElement Output, SweptElement Input = Output>
TYNE_INLINE void sweep_part(const Buffers& buffers, std::ptrdiff_t size, const auto& function) {
  const Interval own = buffers.part.of<T>(size, alignment);
  sweep<T>(function, own.size(), buffers.out<Output>() + own.first, Run<Input>{buffers.in<Input>() + own.first});
}

/// Applies `function` to every vector. `from` and `to` may be the same.
template <simd::Target T, simd::Lane E>
TYNE_INLINE void map(const E* from, E* to, std::ptrdiff_t size, std::invocable<simd::Vector<T, E>> auto&& function) {
  sweep<T>(function, size, to, Run<E>{from});
}

}  // namespace tyne::kernels
