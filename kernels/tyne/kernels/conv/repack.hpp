// Packs weights as a layer runs. It gives up what makes pack.hpp slow: there is one group, no spread and one pass, no
// step is left out, and the weights keep their zero point.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "tyne/kernels/conv/filter.hpp"
#include "tyne/kernels/conv/pack.hpp"

namespace tyne::kernels {

template <simd::Lane E>
struct WeightPlane {
  const E* weights;
  const E* end;
  WeightStrides strides;  ///< that of the inputs or that of the outputs is 1
  int channels;           ///< any column after these is all ones
  std::uint8_t flip = 0;  ///< from a stored byte to an operand
};

template <simd::Target T, simd::Lane E>
class Repacker {
 public:
  /// `row` has room for a segment's operands and a few vectors more.
  TYNE_INLINE Repacker(const ConvPlan& plan, const WeightPlane<E>& plane, std::byte* row)
      : plan_(plan),
        plane_(plane),
        row_(reinterpret_cast<E*>(row)),
        operands_(plan.segment_operands()),
        words_(plan.segment_words()),
        quads_(is_float || T::traits.order == simd::WeightOrder::words ? words_ / 4 : 0),
        segments_(static_cast<int>(plan.steps() / words_)) {}

  /// Calls `make_bias(first column, sum)` for each vector. Integers have the sum of their operands.
  TYNE_INLINE void pack(std::byte* panel, auto&& make_bias) const {
    for (int first = 0; first < plan_.shape.outputs;) {
      const int vectors = plan_.vectors_for(plan_.shape.outputs - first);
      const int columns = std::min(vectors * lanes, plan_.shape.outputs - first);
      const std::ptrdiff_t step = std::ptrdiff_t{4} * lanes * vectors;
      std::byte* const bias = panel + header_bytes(lanes);
      const Steps steps{bias + step, step};
      std::byte* const offsets = steps.start + step * segments_ * words_;
      const PanelHeader header{.bytes = round_up(static_cast<std::int32_t>(write_offsets(offsets) - panel), 4 * lanes),
                               .output = first,
                               .quads = segments_ * quads_,
                               .singles = segments_ * (words_ - 4 * quads_),
                               .columns = static_cast<std::uint8_t>(columns),
                               .vectors = static_cast<std::uint8_t>(vectors),
                               .phase = 0,
                               .amplifies = false};
      write_at(panel, 0, header);
      if (columns < vectors * lanes) std::memset(steps.start, 0, offsets - steps.start);
      fill(steps, first, columns);
      for (int v = 0; v < vectors; ++v) {
        T::store(reinterpret_cast<Scalar*>(bias) + v * lanes, make_bias(first + v * lanes, sum_up(steps, offsets, v)));
      }
      panel += header.bytes;
      first += columns;
    }
  }

 private:
  using Vector = simd::Vector<T, E>;
  static constexpr bool is_float = std::same_as<E, float>;
  using Scalar = std::conditional_t<is_float, float, std::int32_t>;
  static constexpr int lanes = T::traits.lanes;
  static constexpr int width = simd::width<T, E>;
  static constexpr int operand_bytes = is_float ? 4 : T::traits.operand_bytes();
  static constexpr int depth = 4 / operand_bytes;

  struct Steps {
    std::byte* start;
    std::ptrdiff_t bytes;  ///< of each
  };

  /// Calls `body(word, its step)`. The quads of all segments come before the singles.
  TYNE_INLINE void for_each_word(Steps steps, int segment, auto&& body) const {
    const int words = words_;
    const std::ptrdiff_t in_quads = std::ptrdiff_t{4} * quads_;
    std::byte* step = steps.start + segment * in_quads * steps.bytes;
    for (int word = 0; word < in_quads; word += 4) {
      TYNE_UNROLL
      for (int i = 0; i < 4; ++i, step += steps.bytes) body(word + i, step);
    }
    step = steps.start + (segments_ * in_quads + segment * (words - in_quads)) * steps.bytes;
    for (auto word = static_cast<int>(in_quads); word < words; ++word, step += steps.bytes) body(word, step);
  }

  TYNE_INLINE std::byte* write_offsets(std::byte* offsets) const {
    const int quads = quads_;
    const int singles = words_ - 4 * quads;
    for (int segment = 0; segment < segments_; ++segment) {
      const std::int32_t start = plan_.segment_offset(segment * plan_.segment_taps());
      for (int i = 0; i < quads; ++i) write_at<std::int32_t>(offsets, segment * quads + i, start + 16 * i);
      for (int i = 0; i < singles; ++i) {
        write_at<std::int32_t>(offsets, segments_ * quads + segment * singles + i, start + 16 * quads + 4 * i);
      }
    }
    return offsets + std::ptrdiff_t{4} * segments_ * (quads + singles);
  }

  TYNE_INLINE void fill(Steps steps, int first, int columns) const {
    const int real_columns = std::min(columns, plane_.channels - first);
    for (int segment = 0; segment < segments_; ++segment) {
      const E* const weights = plane_.weights + plane_.strides.tap * segment * plan_.segment_taps();
      if (plane_.strides.input == 1) {
        for (int column = 0; column < real_columns; ++column) {
          copy_column(steps, segment, column, to_row(weights + (first + column) * plane_.strides.output));
        }
      } else if (real_columns > 0) {
        copy_rows(steps, segment, weights + first);
      }
      if constexpr (!is_float) {
        if (real_columns < columns)
          copy_column(steps, segment, real_columns, fill_row([](int) TYNE_INLINE_LAMBDA { return Vector(1); }));
      }
    }
  }

  /// For weights whose inputs are neighbours.
  TYNE_INLINE static void copy_word(std::byte* to, const E* words, int word) {
    std::memcpy(to, words + word * (4 / sizeof(E)), 4);
  }
  TYNE_INLINE void copy_column(Steps steps, int segment, std::ptrdiff_t column, const E* words) const {
    for_each_word(steps, segment,
                  [=](int word, std::byte* step) TYNE_INLINE_LAMBDA { copy_word(step + 4 * column, words, word); });
  }

  /// For weights whose outputs are neighbours.
  TYNE_INLINE void copy_rows(Steps steps, int segment, const E* weights) const {
    const WeightPlane<E> plane = plane_;
    const int operands = operands_;
    const auto columns = static_cast<int>(steps.bytes / 4);
    for_each_word(steps, segment, [&](int word, std::byte* step) TYNE_INLINE_LAMBDA {
      for (int column = 0; column < columns; column += width) {
        std::array<Vector, depth> rows;
        TYNE_UNROLL
        for (int slot = 0; slot < depth; ++slot) {
          const int operand = word * depth + slot;
          const std::ptrdiff_t at = std::min(operand * plane.strides.input + column, plane.end - weights);
          rows[slot] = operand < operands ? flipped(load_before<T>(weights + at, plane.end), plane.flip) : Vector(E{0});
        }
        E* const to = reinterpret_cast<E*>(step + 4 * column);
        if constexpr (is_float) {
          T::store(to, rows[0]);
        } else {
          const auto words = T::interleave(rows);
          TYNE_UNROLL
          for (int q = 0; q < 4; ++q) {
            if (column + q * lanes < columns) T::store(to + q * width, words[q]);
          }
        }
      }
    });
  }

  TYNE_INLINE static Vector flipped(const Vector& stored, std::uint8_t flip) {
    if constexpr (is_float) {
      return stored;
    } else {
      return stored ^ Vector(flip);
    }
  }

  /// A segment of one channel as words of operands.
  TYNE_INLINE const E* to_row(const E* weights) const {
    if constexpr (is_float) {
      return weights;
    } else {
      return fill_row(
          [&](int at) TYNE_INLINE_LAMBDA { return flipped(load_before<T>(weights + at, plane_.end), plane_.flip); });
    }
  }

  TYNE_INLINE const E* fill_row(std::invocable<int> auto&& bytes_at) const {
    for (int at = 0; at < operands_; at += width) {
      const auto operands = T::to_operands(bytes_at(at));
      TYNE_UNROLL
      for (int i = 0; i < operand_bytes; ++i) T::store(row_ + at * operand_bytes + i * width, operands[i]);
    }
    if (operands_ % depth != 0) std::memset(row_ + operands_ * operand_bytes, 0, 4);
    return row_;
  }

  TYNE_INLINE static typename T::Ints sum_up(Steps steps, const std::byte* end, int vector) {
    typename T::Ints sum(0);
    if constexpr (!is_float) {
      const Vector ones = T::to_operands(Vector(1))[0];
      for (const std::byte* step = steps.start; step != end; step += steps.bytes) {
        sum = T::multiply_add(sum, ones, T::load(reinterpret_cast<const E*>(step) + vector * width));
      }
    }
    return sum;
  }

  const ConvPlan& plan_;
  WeightPlane<E> plane_;
  E* row_;
  int operands_;  ///< in a segment
  int words_;
  int quads_;  ///< none where they would have to be reordered
  int segments_;
};

}  // namespace tyne::kernels
