// Reorders a tensor's axes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "tyne/kernels/buffers.hpp"
#include "tyne/kernels/loop_nest.hpp"

namespace tyne::kernels {

/// Transposes matrices of runs, in blocks that keep both sides' cache lines in use.
struct Permute {
  static constexpr std::string_view name = "permute";
  using Loop = LoopNest<2>::Loop;

  // All strides are in bytes: the input's, then the output's.
  LoopNest<2> matrices;
  Loop along_input;   ///< the axis whose runs are consecutive in the input
  Loop along_output;  ///< and in the output
  std::ptrdiff_t run_bytes;

  /// `loops` visits the output in order, with the input's and the output's strides in bytes.
  static constexpr Permute of(LoopNest<2> loops, std::ptrdiff_t element_bytes) {
    Permute permute{.matrices = {}, .along_input = {}, .along_output = loops.row, .run_bytes = element_bytes};
    if (loops.row.strides[0] == element_bytes) {
      permute.run_bytes *= loops.row.extent;
      permute.along_output = loops.outer_count > 0 ? loops.outer[--loops.outer_count] : Loop{};
    }
    for (int level = 0; level < loops.outer_count; ++level) {
      const Loop& loop = loops.outer[level];
      if (loop.strides[0] == permute.run_bytes) {
        permute.along_input = loop;
      } else {
        permute.matrices.push(loop.extent, loop.strides);
      }
    }
    return permute;
  }

  template <simd::Target T>
  TYNE_INLINE void run(const Buffers& buffers) const {
    switch (run_bytes) {
      case 1: return move_runs<T, 1>(buffers);
      case 2: return move_runs<T, 2>(buffers);
      case 4: return move_runs<T, 4>(buffers);
      default: return move_runs<T, 0>(buffers);
    }
  }

 private:
  template <simd::Target T, std::size_t KnownBytes>
  TYNE_INLINE void move_runs(const Buffers& buffers) const {
    constexpr std::ptrdiff_t block = 16;
    const std::ptrdiff_t bytes = KnownBytes != 0 ? KnownBytes : run_bytes;
    const Loop rows = along_input;
    const Loop columns = along_output;
    matrices.for_each([&](const LoopNest<2>::Offsets& start) TYNE_INLINE_LAMBDA {
      const std::byte* const input = buffers.in<std::byte>() + start[0];
      std::byte* const output = buffers.out<std::byte>() + start[1];
      for (std::ptrdiff_t first = 0; first < columns.extent; first += block) {
        const std::ptrdiff_t last = first + block < columns.extent ? first + block : columns.extent;
        for (std::ptrdiff_t row = 0; row < rows.extent; ++row) {
          for (std::ptrdiff_t column = first; column < last; ++column) {
            std::memcpy(output + row * rows.strides[1] + column * bytes,
                        input + row * bytes + column * columns.strides[0], bytes);
          }
        }
      }
    });
  }
};

}  // namespace tyne::kernels
