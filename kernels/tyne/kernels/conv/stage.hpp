// Copies a band of the input to scratch, padded and in the form that the dot product takes.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "tyne/kernels/coding.hpp"
#include "tyne/kernels/conv/plan.hpp"

namespace tyne::kernels {

/// Calls `body` for each index, in blocks that a compiler vectorises even at -O2. No call may read what another writes.
template <int Block>
TYNE_INLINE void for_each_independent(std::ptrdiff_t count, std::invocable<std::ptrdiff_t> auto&& body) {
  std::ptrdiff_t first = 0;
  for (; first + Block <= count; first += Block) {
#ifndef __clang__
#pragma GCC ivdep
#endif
    for (int i = 0; i < Block; ++i) body(first + i);
  }
  for (; first < count; ++first) body(first);
}

/// Lines are written in order and in whole vectors, each running over into what is written next.
/// `In` is `E`, std::int16_t on a target with such operands, or float for halves.
template <simd::Target T, simd::Lane E, Access access, OneOf<E, std::int16_t, float> In = E>
class Stager {
 public:
  TYNE_INLINE Stager(const ConvPlan& plan, Codes input, std::byte* scratch)
      : flip_(static_cast<std::uint8_t>(input.flip ^ plan.operand_flip)),
        padding_(E{0}),
        plan_(plan),
        spare_(scratch),
        lines_(reinterpret_cast<E*>(scratch + plan.spare_bytes())),
        flips_(input.flip != plan.operand_flip) {
    const int stored_zero = is_float ? 0 : input.zero_point ^ input.flip;
    if constexpr (!is_float) {
      padding_ = Vector(static_cast<E>(stored_zero)) ^ flip_;
      if constexpr (access != Access::bounded) padding_ = T::to_operands(padding_)[0];
    }
    if constexpr (is_depthwise) std::memset(spare_, stored_zero, plan.spare_row_bytes());
  }

  /// Stages what a band reads of the input, unless the plan reads it where it is, and returns where.
  TYNE_INLINE const E* stage(const In* input, BandRows band) const {
    const Window& window = plan_.shape.window;
    const In* const image = input + band.batch * row_elements() * window.y.input;
    if (!plan_.staged) return reinterpret_cast<const E*>(image + window.y.source(band.first) * row_elements());
    if (!is_depthwise && plan_.pointwise) {
      convert(lines_, {image + band.first * row_elements()}, band.count * row_elements());
      return lines_;
    }
    const std::size_t line_elements = plan_.line_bytes() / sizeof(E);
    E* line = lines_;
    int top = window.y.source(band.first);
    for (int left = plan_.band_lines(band.count); left > 0; --left, line += line_elements, top += plan_.pitch) {
      if (!is_depthwise && !window.y.contains(top)) {
        pad(line, plan_.line_pixels);
        continue;
      }
      Rows sources;
      TYNE_UNROLL
      for (int slot = 0; slot < line_rows; ++slot) sources[slot] = source_row(image, top + slot, slot);
      stage_line(line, sources);
    }
    return lines_;
  }

 private:
  using Vector = simd::Vector<T, E>;
  static constexpr bool is_float = std::same_as<E, float>;
  static constexpr bool is_depthwise = access == Access::depthwise;
  static constexpr int width = simd::width<T, E>;
  static constexpr int line_rows = !is_depthwise || is_float ? 1 : 4 / T::traits.operand_bytes();
  static constexpr bool is_16_bit = std::same_as<In, std::int16_t>;
  using Rows = std::array<const In*, line_rows>;

  [[nodiscard]] TYNE_INLINE std::ptrdiff_t row_elements() const {
    return std::ptrdiff_t{plan_.shape.window.x.input} * plan_.shape.inputs;
  }

  TYNE_INLINE const In* source_row(const In* image, int row, int slot) const {
    if (!plan_.shape.window.y.contains(row)) return reinterpret_cast<const In*>(spare_);
    const In* const source = image + row * row_elements();
    if (!is_depthwise || plan_.shape.outputs == plan_.shape.inputs) [[likely]]
      return source;
    return repeat_channels(source, slot);
  }

  [[gnu::noinline]] const In* repeat_channels(const In* source, int slot) const {
    const int multiplier = plan_.shape.outputs / plan_.shape.inputs;
    In* const repeated = reinterpret_cast<In*>(spare_ + (1 + slot) * plan_.spare_row_bytes());
    for (std::ptrdiff_t i = 0; i < row_elements(); ++i) {
      if constexpr (!std::same_as<In, E>) {
        for (int copy = 0; copy < multiplier; ++copy) repeated[i * multiplier + copy] = source[i];
      } else {
        for (int copy = 0; copy < multiplier; copy += width) {
          store_before<T>(repeated + i * multiplier + copy, Vector(source[i]), repeated + row_elements() * multiplier);
        }
      }
    }
    return repeated;
  }

  TYNE_INLINE void stage_line(E* line, const Rows& sources) const {
    const WindowAxis& x = plan_.shape.window.x;
    const int left = x.padding < plan_.line_pixels ? x.padding : plan_.line_pixels;
    const int pixels = x.input < plan_.line_pixels - left ? x.input : plan_.line_pixels - left;
    const std::ptrdiff_t pixel = plan_.pixel_bytes / sizeof(E);
    const std::ptrdiff_t channels = is_depthwise ? plan_.shape.outputs : plan_.shape.inputs;
    pad(line, left);
    convert(line + left * pixel, sources, pixels * channels);
    pad(line + (left + pixels) * pixel, plan_.line_pixels - left - pixels);
  }

  TYNE_INLINE void pad(E* to, int pixels) const {
    const Vector padding = padding_;
    for (const E* const end = to + pixels * (plan_.pixel_bytes / sizeof(E)); to < end; to += width)
      T::store(to, padding);
  }

  /// They are operands already, and only have to be interleaved.
  TYNE_INLINE static void convert(E* to, const Rows sources, std::ptrdiff_t count)
    requires is_16_bit
  {
    In* const operands = reinterpret_cast<In*>(to);
    if constexpr (line_rows == 1) {
      std::memcpy(operands, sources[0], count * sizeof(In));
    } else {
      for_each_independent<width / 2>(count, [&](std::ptrdiff_t i) TYNE_INLINE_LAMBDA {
        operands[2 * i] = sources[0][i];
        operands[2 * i + 1] = sources[1][i];
      });
    }
  }

  TYNE_INLINE static void convert(E* to, const Rows sources, std::ptrdiff_t count)
    requires(access == Access::halves)
  {
    for (std::ptrdiff_t at = 0; at < count; at += T::traits.lanes) {
      T::store_halves(to + 2 * at, load_before<T>(sources[0] + at, sources[0] + count));
    }
  }

  TYNE_INLINE void convert(E* to, const Rows sources, std::ptrdiff_t count) const
    requires std::same_as<In, E>
  {
    if constexpr (T::traits.affords_special_cases() && !is_float) {
      if (!flips_) return convert_flipped(to, sources, count, typename T::Bytes(0));
    }
    convert_flipped(to, sources, count, flip_);
  }

  TYNE_INLINE static void convert_flipped(E* to, const Rows sources, std::ptrdiff_t count, typename T::Bytes flip) {
    const auto convert_at = [&](std::ptrdiff_t at, auto... lanes) TYNE_INLINE_LAMBDA {
      std::array<Vector, line_rows> loaded;
      TYNE_UNROLL
      for (int slot = 0; slot < line_rows; ++slot) {
        loaded[slot] = T::load(sources[slot] + at, lanes...);
        if constexpr (!is_float) loaded[slot] = loaded[slot] ^ flip;
      }
      store_operands(to, at, loaded);
    };
    if (count < width) return convert_at(0, static_cast<int>(count));
    // The last vector steps back over its neighbour.
    const std::ptrdiff_t last = count - width;
    for (std::ptrdiff_t at = 0; at != count;) {
      at = at < last ? at : last;
      do {
        convert_at(at);
        at += width;
      } while (at <= last);
    }
  }

  TYNE_INLINE static void store_operands(E* line, std::ptrdiff_t at, const std::array<Vector, line_rows>& loaded) {
    if constexpr (requires { T::store_interleaved(line, loaded); }) {
      T::store_interleaved(line + 4 * at, loaded);
    } else {
      auto operands = to_operands(loaded);
      TYNE_UNROLL
      for (std::size_t i = 0; i < operands.size(); ++i) T::store(line + at * operands.size() + i * width, operands[i]);
    }
  }

  TYNE_INLINE static auto to_operands(const std::array<Vector, line_rows>& loaded) {
    if constexpr (is_float || access == Access::bounded) {
      return loaded;
    } else if constexpr (!is_depthwise) {
      return T::to_operands(loaded[0]);
    } else {
      return T::interleave(loaded);
    }
  }

  typename T::Bytes flip_;
  Vector padding_;
  const ConvPlan& plan_;
  std::byte* spare_;
  E* lines_;
  bool flips_;
};

}  // namespace tyne::kernels
