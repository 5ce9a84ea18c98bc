// Bilinear resizing of NHWC images, in two passes. An input row is stretched to the output's width once, as floats.
// Every output row then blends two such lines, in whole vectors however few the channels are.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "tyne/kernels/buffers.hpp"
#include "tyne/kernels/coding.hpp"
#include "tyne/kernels/reduce/lanes.hpp"

namespace tyne::kernels {

/// What one output row or column takes from the input: two neighbours, or the same one twice.
struct Blend {
  std::int32_t low;
  std::int32_t high;
  float weight;  ///< of `high`
};

/// The packed data is a Blend for each output row, then one for each output column, in elements of a row.
struct Bilinear {
  static constexpr std::string_view name = "bilinear";
  static constexpr std::ptrdiff_t longest_row = 1 << 24;

  enum class Arithmetic : std::uint8_t {
    floats,
    exact,          ///< codes, with weights so short that no float operation rounds
    fixed_point,    ///< int8, with weights in steps of 1/1024
    four_products,  ///< uint8, whose result depends on how each float operation rounds
  };

  struct Extent {
    int input;
    int output;
  };

  int batches;
  Extent height;
  Extent width;
  int channels;
  Arithmetic arithmetic;
  bool is_signed;

  [[nodiscard]] constexpr Needs needs() const {
    return {.packed_bytes = (static_cast<std::size_t>(height.output) + width.output) * sizeof(Blend),
            .scratch_bytes = static_cast<std::size_t>(lines() * line_size() + padded(input_row())) * sizeof(float),
            .work = Needs::work_per_byte * 4 * batches * height.output * output_row()};
  }

  template <simd::Target T>
  TYNE_INLINE void run(const Buffers& buffers) const {
    // A copy, which no store can change.
    Bilinear(*this).resize<T>(buffers);
  }

 private:
  template <simd::Target T>
  TYNE_INLINE void resize(const Buffers& buffers) const {
    const auto* const row_blends = reinterpret_cast<const Blend*>(buffers.packed);
    prepare_lines<T>(buffers);
    const Interval own = buffers.part.of<T>(batches * height.output);
    std::array<int, 2> held{-1, -1};
    for (int y = own.first; y < own.last; ++y) {
      const Blend blend = row_blends[y % height.output];
      for (int row = blend.low; row <= blend.high; ++row) {
        const int source = y / height.output * height.input + row;
        if (held[row % 2] != source) fetch<T>(buffers, source, row % 2);
        held[row % 2] = source;
      }
      write<T>(buffers, {y, own.last}, blend);
    }
  }

  // The scratch holds a line for even input rows and one for odd ones. With four products these have each column's
  // left neighbour, two more have its right one, and a fifth its weight. A copy of an input row comes last.
  static constexpr int right_lines = 2;
  static constexpr int weight_line = 4;

  [[nodiscard]] TYNE_INLINE constexpr std::ptrdiff_t input_row() const {
    return std::ptrdiff_t{width.input} * channels;
  }
  [[nodiscard]] TYNE_INLINE constexpr std::ptrdiff_t output_row() const {
    return std::ptrdiff_t{width.output} * channels;
  }
  [[nodiscard]] TYNE_INLINE constexpr int lines() const { return arithmetic == Arithmetic::four_products ? 5 : 2; }
  /// With room for whole vectors of bytes' worth, and for a vector of floats that starts at the last element.
  TYNE_INLINE static constexpr std::ptrdiff_t padded(std::ptrdiff_t count) {
    return round_up(count, alignment) + std::ptrdiff_t{alignment / sizeof(float)};
  }
  [[nodiscard]] TYNE_INLINE constexpr std::ptrdiff_t line_size() const { return padded(output_row()); }
  [[nodiscard]] TYNE_INLINE float* line(const Buffers& buffers, int index) const {
    return reinterpret_cast<float*>(buffers.scratch) + index * line_size();
  }
  [[nodiscard]] TYNE_INLINE const Blend* column_blends(const Buffers& buffers) const {
    return reinterpret_cast<const Blend*>(buffers.packed) + height.output;
  }

  template <simd::Target T>
  TYNE_INLINE void prepare_lines(const Buffers& buffers) const {
    // What lies beyond a row is converted to integers with it, so it has to be a number.
    for (int index = 0; index <= lines(); ++index) {
      const std::ptrdiff_t count = index < lines() ? output_row() : input_row();
      for (std::ptrdiff_t i = count; i < padded(count); ++i) line(buffers, index)[i] = 0;
    }
    if (arithmetic != Arithmetic::four_products) return;
    for (std::ptrdiff_t x = 0; x < width.output; ++x) {
      for (int i = 0; i < channels; ++i)
        line(buffers, weight_line)[x * channels + i] = column_blends(buffers)[x].weight;
    }
  }

  /// Fills a line with `value(left neighbours, right neighbours, weights)`. A ragged pixel runs over into the next.
  template <simd::Target T>
  TYNE_INLINE void stretch(const Blend* blends, const float* from, float* to, auto&& value) const {
    using Floats = typename T::Floats;
    constexpr int lanes = T::traits.lanes;
    const Blend* const end = blends + width.output;
    const auto put = [&](Blend blend, std::ptrdiff_t channel) TYNE_INLINE_LAMBDA {
      const float* const values = from + channel;
      T::store(to + channel, value(T::load(values + blend.low), T::load(values + blend.high), Floats(blend.weight)));
    };
    for (; channels == 1 && end - blends >= lanes; blends += lanes, to += lanes) {
      const auto gather = [&](auto&& pick) TYNE_INLINE_LAMBDA {
        std::array<float, lanes> picked;
        TYNE_UNROLL
        for (int lane = 0; lane < lanes; ++lane) picked[lane] = pick(blends[lane]);
        return std::bit_cast<Floats>(picked);
      };
      T::store(to, value(gather([&](Blend blend) TYNE_INLINE_LAMBDA { return from[blend.low]; }),
                         gather([&](Blend blend) TYNE_INLINE_LAMBDA { return from[blend.high]; }),
                         gather([](Blend blend) TYNE_INLINE_LAMBDA { return blend.weight; })));
    }
    for (; channels <= lanes && blends != end; ++blends, to += channels) put(*blends, 0);
    for (; blends != end; ++blends, to += channels) {
      const Blend blend = *blends;
      for (std::ptrdiff_t channel = 0; channel < channels; channel += lanes) put(blend, channel);
    }
  }

  template <simd::Target T>
  TYNE_INLINE static typename T::Floats mix(const typename T::Floats& low, const typename T::Floats& high,
                                            const typename T::Floats& weight) {
    return T::multiply_add(low * (typename T::Floats(1.0F) - weight), high, weight);
  }

  template <simd::Target T>
  TYNE_INLINE void fetch(const Buffers& buffers, std::ptrdiff_t row, int parity) const {
    using Floats = typename T::Floats;
    float* const copy = line(buffers, lines());
    const float* values = copy;
    if (arithmetic != Arithmetic::floats) {
      codes_as_floats<T>(buffers.in<std::uint8_t>() + row * input_row(), copy, input_row(), is_signed);
    } else if ((std::ptrdiff_t{batches} * height.input - row - 1) * input_row() < T::traits.lanes - 1) {
      // Its last vector could reach beyond the tensor.
      std::memcpy(copy, buffers.in<float>() + row * input_row(), input_row() * sizeof(float));
    } else {
      values = buffers.in<float>() + row * input_row();
    }
    const auto fill = [&](int index, auto&& value) TYNE_INLINE_LAMBDA {
      stretch<T>(column_blends(buffers), values, line(buffers, index + parity), value);
    };
    if (arithmetic == Arithmetic::four_products) {
      fill(0, [](const Floats& left, const Floats&, const Floats&) TYNE_INLINE_LAMBDA { return left; });
      fill(right_lines, [](const Floats&, const Floats& right, const Floats&) TYNE_INLINE_LAMBDA { return right; });
    } else {
      fill(0, [](const Floats& left, const Floats& right, const Floats& weight)
                  TYNE_INLINE_LAMBDA { return mix<T>(left, right, weight); });
    }
  }

  /// Writes the first of the rows, and may run over into the others.
  template <simd::Target T>
  TYNE_INLINE void write(const Buffers& buffers, Interval rows, Blend blend) const {
    using Floats = typename T::Floats;
    const float* const upper = line(buffers, blend.low % 2);
    const float* const lower = line(buffers, blend.high % 2);
    const Floats down(blend.weight);
    const auto mixed = [&](std::ptrdiff_t i)
                           TYNE_INLINE_LAMBDA { return mix<T>(T::load(upper + i), T::load(lower + i), down); };
    switch (arithmetic) {
      case Arithmetic::floats: return write_vectors<T, float>(buffers, rows, mixed);
      case Arithmetic::exact:
        return write_codes<T>(buffers, rows,
                              [&](std::ptrdiff_t i) TYNE_INLINE_LAMBDA { return round_away<T>(mixed(i)); });
      case Arithmetic::fixed_point: {
        using Ints = typename T::Ints;
        const Ints steps_down = T::truncate(down * Floats(0x1p10F));
        return write_codes<T>(buffers, rows, [&](std::ptrdiff_t i) TYNE_INLINE_LAMBDA {
          const Floats top = T::load(upper + i);
          const Ints slope = T::truncate((T::load(lower + i) - top) * Floats(0x1p10F));
          const Ints sum = T::truncate(top * Floats(0x1p20F)) + slope * steps_down;
          // Ties go away from zero.
          return T::shift_right(sum + Ints(1 << 19) + T::shift_right(sum, Ints(31)), Ints(20));
        });
      }
      case Arithmetic::four_products: {
        const float* const weights = line(buffers, weight_line);
        const std::ptrdiff_t to_right = right_lines * line_size();
        const Floats up = Floats(1.0F) - down;
        const auto term = [](const float* codes, const Floats& y_weight, const Floats& x_weight)
                              TYNE_INLINE_LAMBDA { return rounded_product<T>(T::load(codes) * y_weight, x_weight); };
        return write_codes<T>(buffers, rows, [&](std::ptrdiff_t i) TYNE_INLINE_LAMBDA {
          const Floats right = T::load(weights + i);
          const Floats left = Floats(1.0F) - right;
          return T::truncate(term(upper + i, up, left) + term(lower + i, down, left) +
                             term(upper + to_right + i, up, right) + term(lower + to_right + i, down, right) +
                             Floats(0.5F));
        });
      }
    }
  }

  template <simd::Target T, simd::Lane E>
  TYNE_INLINE void write_vectors(const Buffers& buffers, Interval rows, auto&& vector_at) const {
    const std::ptrdiff_t count = output_row();
    E* const output = buffers.out<E>() + rows.first * count;
    const E* const end = buffers.out<E>() + rows.last * count;
    for (std::ptrdiff_t i = 0; i < count; i += simd::width<T, E>) store_before<T>(output + i, vector_at(i), end);
  }

  template <simd::Target T>
  TYNE_INLINE void write_codes(const Buffers& buffers, Interval rows, auto&& codes_at) const {
    const std::uint8_t flip = is_signed ? 128 : 0;
    write_vectors<T, std::uint8_t>(buffers, rows, [&](std::ptrdiff_t first) TYNE_INLINE_LAMBDA {
      simd::Widened<T> codes;
      TYNE_UNROLL
      for (std::ptrdiff_t q = 0; q < 4; ++q) codes[q] = codes_at(first + q * T::traits.lanes);
      return T::narrow(codes, flip) ^ typename T::Bytes(flip);
    });
  }
};

}  // namespace tyne::kernels
