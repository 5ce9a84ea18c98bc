// Sweeps over inputs that broadcast against each other.
//
// Short rows would leave lanes empty. So several are swept as one run, and an input that does not hold them
// side by side is first laid out in scratch: once for a row that repeats, as in [N,3] * [3].
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>

#include "tyne/kernels/buffers.hpp"
#include "tyne/kernels/loop_nest.hpp"
#include "tyne/kernels/sweep.hpp"
#include "tyne/tensor/tensor_info.hpp"

namespace tyne::kernels {

/// Writes whole vectors, until there are at least `count` copies.
template <simd::Target T, SweptElement E>
TYNE_INLINE void write_copies(E* to, E value, std::ptrdiff_t count) {
  simd::Vector<T, LaneOf<E>> vector;
  if constexpr (simd::Lane<E>) {
    vector = decltype(vector)(value);
  } else {
    vector = T::narrow_shorts(typename T::Ints(value), typename T::Ints(value));
  }
  for (std::ptrdiff_t i = 0; i < count; i += per_vector<T, E>) T::store(reinterpret_cast<LaneOf<E>*>(to + i), vector);
}

/// Puts rows side by side, and may write a vector past them.
template <simd::Target T, SweptElement E>
[[gnu::noinline]] void lay_out(E* to, Run<E> from, std::ptrdiff_t length, std::ptrdiff_t rows, std::ptrdiff_t stride) {
  constexpr int each = per_vector<T, E>;
  if (from.step == 0) {
    for (std::ptrdiff_t r = 0; r < rows; ++r) write_copies<T>(to + r * length, from.start[r * stride], length);
    return;
  }
  for (std::ptrdiff_t r = 0; r < rows; ++r, to += length) {
    const E* const row = from.start + r * stride;
    std::ptrdiff_t i = 0;
    for (; i + each <= length; i += each) store_block<T, each>(to + i, load_block<T, each>(row + i));
    T::copy(reinterpret_cast<std::uint8_t*>(to + i), reinterpret_cast<const std::uint8_t*>(row + i),
            static_cast<int>((length - i) * sizeof(E)));
  }
}

template <std::size_t Inputs>
struct Broadcast {
  LoopNest<Inputs> rows{};                ///< where each row starts, in the output's order
  typename LoopNest<Inputs>::Loop row{};  ///< its strides are 1 or 0
  std::ptrdiff_t batch = 1;               ///< rows in a run
  std::size_t scratch_per_input = 0;
  int size = 0;  ///< of the output
  bool in_place = false;
  bool narrows = false;  ///< the output's elements are smaller than the first input's

  /// `loops` visit the output in order.
  static constexpr Broadcast plan(const LoopNest<Inputs>& loops, const TensorInfo* inputs, const TensorInfo& output,
                                  const simd::Traits& target, Planning planning) {
    Broadcast result{.row = loops.row};
    result.in_place = inputs[0].size() == output.size() && inputs[0].bytes() >= output.bytes();
    result.narrows = size_of(output.type) < size_of(inputs[0].type);
    result.size = static_cast<int>(output.size());
    for (int level = 0; level < loops.outer_count; ++level) {
      result.rows.push(loops.outer[level].extent, loops.outer[level].strides);
    }
    const std::size_t smallest = std::min(size_of(inputs[0].type), size_of(output.type));
    const std::ptrdiff_t block = target.vector_bytes() / static_cast<int>(smallest);
    if (planning == Planning::speed && result.row.extent < 4 * block && result.rows.row.extent >= 4) {
      result.batch = std::min(32 * block / result.row.extent, result.rows.row.extent);
      const auto elements = static_cast<std::size_t>(result.batch * result.row.extent + block);
      result.scratch_per_input = round_up(elements * size_of(inputs[Inputs - 1].type), alignment);
    }
    return result;
  }

  [[nodiscard]] constexpr Needs needs() const {
    return {.scratch_bytes = Inputs * scratch_per_input,
            .lead = in_place ? std::optional<std::size_t>(0) : std::nullopt,
            .work = Needs::work_per_byte * size * 4,
            .parts_may_overlap = !narrows};
  }

  template <simd::Target T, SweptElement Output, SweptElement... E>
    requires(sizeof...(E) == Inputs)
  TYNE_INLINE void run(const Buffers& buffers, const auto& function) const {
    constexpr int block = block_size<T, Output, E...>;
    const Interval own = buffers.part.of<T>(size, alignment);
    std::ptrdiff_t done = 0;
    std::array<const void*, Inputs> laid_out{};
    alignas(alignment) std::array<std::array<std::byte, block * sizeof(float)>, Inputs> copies;

    const auto run_of = [&]<class Element>(std::size_t input, const Element* start, std::ptrdiff_t count)
                            TYNE_INLINE_LAMBDA -> Run<Element> {
      const std::ptrdiff_t step = row.strides[input];
      const std::ptrdiff_t stride = rows.row.strides[input];
      if (step != 0 && (batch == 1 || stride == row.extent)) return {start};
      if (batch == 1) {
        auto* const repeated = reinterpret_cast<Element*>(copies[input].data());
        write_copies<T>(repeated, *start, block);
        return {repeated, 0};
      }
      auto* const scratch = reinterpret_cast<Element*>(buffers.scratch + input * scratch_per_input);
      if (laid_out[input] != start) lay_out<T, Element>(scratch, {start, step}, row.extent, count, stride);
      laid_out[input] = start;
      return {scratch};
    };

    [&]<std::size_t... Input>(std::index_sequence<Input...>) TYNE_INLINE_LAMBDA {
      rows.for_each_row([&](const typename LoopNest<Inputs>::Offsets& offsets) TYNE_INLINE_LAMBDA {
        for (std::ptrdiff_t first = 0; first < rows.row.extent; first += batch) {
          const std::ptrdiff_t count = batch < rows.row.extent - first ? batch : rows.row.extent - first;
          const std::ptrdiff_t start = done;
          done += count * row.extent;
          const std::ptrdiff_t from = start < own.first ? own.first : start;
          const std::ptrdiff_t to = done < own.last ? done : own.last;
          if (from >= to) continue;
          sweep<T>(function, to - from, buffers.out<Output>() + from,
                   run_of(Input, buffers.in<E>(Input) + offsets[Input] + first * rows.row.strides[Input], count)
                       .after(from - start)...);
        }
      });
    }(std::index_sequence_for<E...>{});
  }
};

}  // namespace tyne::kernels
