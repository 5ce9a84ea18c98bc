// Kernels that move values of any type. All their offsets and strides are in bytes.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "tyne/kernels/buffers.hpp"
#include "tyne/kernels/loop_nest.hpp"
#include "tyne/kernels/sweep.hpp"
#include "tyne/simd/transpose.hpp"

namespace tyne::kernels {

/// Beyond this many bytes, the C library's copy repays its call.
inline constexpr std::ptrdiff_t long_run = 1024;

template <simd::Target T>
TYNE_INLINE void copy_run(std::uint8_t* to, const std::uint8_t* from, std::ptrdiff_t bytes) {
  constexpr int width = simd::width<T, std::uint8_t>;
  if (bytes < width) return T::copy(to, from, static_cast<int>(bytes));
  if (bytes > long_run) return static_cast<void>(std::memcpy(to, from, bytes));
  for (std::ptrdiff_t at = 0; at < bytes - width; at += width) T::store(to + at, T::load(from + at));
  T::store(to + bytes - width, T::load(from + bytes - width));
}

/// Calls `body(copy)`, where `copy(to, from)` moves `bytes`: in one instruction, if it can.
template <simd::Target T>
TYNE_INLINE void with_copier(std::ptrdiff_t bytes, auto&& body) {
  const auto fixed = [&]<std::size_t Bytes>() TYNE_INLINE_LAMBDA {
    body([](std::uint8_t* to, const std::uint8_t* from) TYNE_INLINE_LAMBDA { std::memcpy(to, from, Bytes); });
  };
  switch (bytes) {
    case 1: return fixed.template operator()<1>();
    case 2: return fixed.template operator()<2>();
    case 4: return fixed.template operator()<4>();
    case 8: return fixed.template operator()<8>();
    default: body([=](std::uint8_t* to, const std::uint8_t* from) TYNE_INLINE_LAMBDA { copy_run<T>(to, from, bytes); });
  }
}

/// Copies runs of bytes between two strided layouts. Where it transposes, it works in blocks that keep both
/// sides' cache lines in use.
struct StridedCopy {
  static constexpr std::string_view name = "strided_copy";
  using Loop = LoopNest<2>::Loop;
  using Offsets = LoopNest<2>::Offsets;  ///< the input's, then the output's

  Offsets start;
  LoopNest<2> matrices{};
  Loop along_input{};  ///< the axis, if any, whose runs are consecutive in the input
  Loop along_output;
  std::ptrdiff_t run_bytes;

  /// `loops` visits the output in order.
  static constexpr StridedCopy of(LoopNest<2> loops, Offsets start, std::ptrdiff_t element_bytes) {
    StridedCopy copy{.start = start, .along_output = loops.row, .run_bytes = element_bytes};
    if (loops.row.strides[0] == element_bytes && loops.row.strides[1] == element_bytes) {
      copy.run_bytes *= loops.row.extent;
      copy.along_output = loops.outer_count > 0 ? loops.outer[--loops.outer_count] : Loop{};
    }
    for (int level = 0; level < loops.outer_count; ++level) {
      const Loop& loop = loops.outer[level];
      if (loop.strides[0] == copy.run_bytes && copy.along_input.extent == 1) {
        copy.along_input = loop;
      } else {
        copy.matrices.push(loop.extent, loop.strides);
      }
    }
    return copy;
  }

  template <simd::Target T>
  TYNE_INLINE void run(const Buffers& buffers) const {
    if constexpr (T::traits.lanes > 1) {
      if (transposes<std::uint8_t>()) return transpose<T, std::uint8_t>(buffers);
      if (transposes<std::uint16_t>()) return transpose<T, std::uint16_t>(buffers);
      if (transposes<std::uint32_t>()) return transpose<T, std::uint32_t>(buffers);
    }
    const Loop rows = along_input;
    const Loop columns = along_output;
    const std::ptrdiff_t block = rows.extent > 1 ? 16 : columns.extent;
    with_copier<T>(run_bytes, [&](auto copy) TYNE_INLINE_LAMBDA {
      matrices.for_each([&](const Offsets& at) TYNE_INLINE_LAMBDA {
        const std::uint8_t* const input = buffers.in<std::uint8_t>() + (start[0] + at[0]);
        std::uint8_t* const output = buffers.out<std::uint8_t>() + (start[1] + at[1]);
        for (std::ptrdiff_t first = 0; first < columns.extent; first += block) {
          const std::ptrdiff_t last = first + block < columns.extent ? first + block : columns.extent;
          for (std::ptrdiff_t row = 0; row < rows.extent; ++row) {
#pragma GCC unroll 4
            for (std::ptrdiff_t column = first; column < last; ++column) {
              copy(output + (row * rows.strides[1] + column * columns.strides[1]),
                   input + (row * rows.strides[0] + column * columns.strides[0]));
            }
          }
        }
      });
    });
  }

 private:
  template <std::unsigned_integral E>
  [[nodiscard]] TYNE_INLINE bool transposes() const {
    constexpr std::ptrdiff_t bytes = sizeof(E);
    constexpr int side = simd::Square<E>::side;
    return run_bytes == bytes && along_output.strides[1] == bytes && along_input.extent >= side &&
           along_output.extent >= side;
  }

  /// The last square of a row or a column steps back over its neighbour.
  template <simd::Target T, std::unsigned_integral E>
  TYNE_INLINE void transpose(const Buffers& buffers) const {
    constexpr std::ptrdiff_t side = simd::Square<E>::side;
    constexpr std::ptrdiff_t block = alignment / sizeof(E);
    constexpr std::ptrdiff_t bytes = sizeof(E);
    const std::ptrdiff_t rows = along_input.extent;
    const std::ptrdiff_t columns = along_output.extent;
    const std::ptrdiff_t input_pitch = along_output.strides[0];
    const std::ptrdiff_t output_pitch = along_input.strides[1];
    matrices.for_each([&](const Offsets& at) TYNE_INLINE_LAMBDA {
      const std::uint8_t* const input = buffers.in<std::uint8_t>() + (start[0] + at[0]);
      std::uint8_t* const output = buffers.out<std::uint8_t>() + (start[1] + at[1]);
      for (std::ptrdiff_t first = 0; first < columns; first += block) {
        for (std::ptrdiff_t y = 0; y < rows; y += side) {
          const std::ptrdiff_t row = y < rows - side ? y : rows - side;
          for (std::ptrdiff_t x = first; x < first + block && x < columns; x += side) {
            const std::ptrdiff_t column = x < columns - side ? x : columns - side;
            simd::Square<E>::transpose(output + row * output_pitch + column * bytes, output_pitch,
                                       input + column * input_pitch + row * bytes, input_pitch);
          }
        }
      }
    });
  }
};

/// Fills the output with one value, then copies the input into it.
struct PaddedCopy {
  static constexpr std::string_view name = "padded_copy";

  StridedCopy interior;
  std::size_t output_bytes;
  std::ptrdiff_t value_bytes;  ///< of the second input, which holds the value; or zero for `filler`
  std::uint8_t filler;

  template <simd::Target T>
  TYNE_INLINE void run(const Buffers& buffers) const {
    auto* const output = buffers.out<std::uint8_t>();
    if (value_bytes == 0) {
      std::memset(output, filler, output_bytes);
    } else {
      std::memcpy(output, buffers.inputs[1], value_bytes);
      for (std::size_t filled = value_bytes; filled < output_bytes; filled *= 2) {
        std::memcpy(output + filled, output, filled < output_bytes - filled ? filled : output_bytes - filled);
      }
    }
    interior.run<T>(buffers);
  }
};

/// Puts the rows of several inputs side by side. The packed data is each input's bytes in a row; if it converts,
/// each input's table of 256 codes follows.
struct Join {
  static constexpr std::string_view name = "join";

  std::ptrdiff_t rows;
  std::ptrdiff_t row_bytes;  ///< of the output
  int inputs;
  bool converts;

  [[nodiscard]] TYNE_INLINE constexpr std::size_t table_offset(int input) const {
    return inputs * sizeof(std::int32_t) + (converts ? std::size_t{256} * input : 0);
  }

  [[nodiscard]] constexpr Needs needs() const {
    return {.packed_bytes = table_offset(inputs),
            .reads_all_inputs = true,
            .work = rows > 1 ? Needs::work_per_byte * rows * row_bytes : 0};
  }

  template <simd::Target T>
  TYNE_INLINE void run(const Buffers& buffers) const {
    const auto* const lengths = reinterpret_cast<const std::int32_t*>(buffers.packed);
    const std::ptrdiff_t pitch = row_bytes;
    // A band of the output stays in the cache until every input has been through it.
    const std::ptrdiff_t band = pitch > long_run ? 8 : 64;
    const Interval own = buffers.part.of<T>(rows);
    for (std::ptrdiff_t first = own.first; first < own.last; first += band) {
      const std::ptrdiff_t last = first + band < own.last ? first + band : own.last;
      auto* column = buffers.out<std::uint8_t>();
      for (int index = 0; index < inputs; ++index) {
        const auto* const input = buffers.in<std::uint8_t>(index);
        const std::ptrdiff_t length = lengths[index];
        const auto copy_rows = [&](auto copy) TYNE_INLINE_LAMBDA {
          for (std::ptrdiff_t row = first; row < last; ++row) copy(column + row * pitch, input + row * length);
        };
        if (converts) {
          const typename T::ByteTable table(reinterpret_cast<const std::uint8_t*>(buffers.packed) +
                                            table_offset(index));
          copy_rows([&](std::uint8_t* to, const std::uint8_t* from)
                        TYNE_INLINE_LAMBDA { map<T>(from, to, length, table); });
        } else {
          with_copier<T>(length, copy_rows);
        }
        column += length;
      }
    }
  }
};

/// Writes the output in order, a run at a time. The packed data is, for each outer axis in turn, the input's
/// offset at each of the output's indices.
struct TableCopy {
  static constexpr std::string_view name = "table_copy";

  Shape extents;  ///< of the outer axes; there is at least one
  std::ptrdiff_t run_bytes;

  [[nodiscard]] constexpr Needs needs() const {
    std::size_t entries = 0;
    for (const int extent : extents) entries += extent;
    return {.packed_bytes = entries * sizeof(std::int32_t)};
  }

  template <simd::Target T>
  TYNE_INLINE void run(const Buffers& buffers) const {
    const int last = extents.rank - 1;
    const int length = extents.extents[last];
    const std::ptrdiff_t bytes = run_bytes;
    auto* output = buffers.out<std::uint8_t>();
    with_copier<T>(bytes, [&](auto copy) TYNE_INLINE_LAMBDA {
      std::array<int, max_rank> index{};
      for (int axis = 0; axis >= 0;) {
        const auto* table = reinterpret_cast<const std::int32_t*>(buffers.packed);
        const auto* row = buffers.in<std::uint8_t>();
        for (axis = 0; axis < last; table += extents.extents[axis++]) row += table[index[axis]];
        std::uint8_t* const to = output;
#pragma GCC unroll 4
        for (std::ptrdiff_t i = 0; i < length; ++i) copy(to + i * bytes, row + table[i]);
        output += length * bytes;
        for (axis = last - 1; axis >= 0; index[axis--] = 0) {
          if (++index[axis] < extents.extents[axis]) break;
        }
      }
    });
  }
};

}  // namespace tyne::kernels
