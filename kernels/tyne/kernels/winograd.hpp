// A 3x3 convolution by Winograd's F(2x2, 3x3): 16 products for four outputs, in place of 36.
//
// Each tile of 4x4 inputs is transformed, by sums and differences alone, into a pixel of 16 planes. Every plane goes
// through a dense layer of its own, and the results are summed into 2x2 outputs. Larger tiles would save more, but
// they lose digits and carry an infinity beyond its windows.
//
// 8-bit layers are exact. Their transformed values need 11 bits, so only targets with 16-bit operands do this.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string_view>
#include <type_traits>

#include "tyne/kernels/conv/pack.hpp"
#include "tyne/kernels/conv/panel.hpp"
#include "tyne/kernels/conv/planner.hpp"
#include "tyne/kernels/conv/winograd_filter.hpp"

namespace tyne::kernels {

/// The packed data is the dense layer of each plane, then the channels' biases and multipliers.
template <simd::Lane E>
struct Winograd {
  static constexpr std::string_view name = "winograd";
  static constexpr bool is_float = std::same_as<E, float>;
  static constexpr int planes = 16;

  ConvShape shape;
  ConvPlan plane;  ///< for one band of tiles, with its outputs rounded up to whole vectors
  Codes input;     ///< unused for floats
  Coding<E> output;
  std::size_t plane_bytes = round_up(plane.needs().packed_bytes, alignment);

  static constexpr std::optional<Winograd> plan(const ConvShape& shape, Codes input, Coding<E> output,
                                                const simd::Traits& target) {
    if (!repays(shape, target)) return std::nullopt;
    // A band's planes should stay in the second-level cache, and each band reads all the weights again.
    const int tiles = count_tiles(shape.window);
    const int wanted = std::clamp(2048 / (shape.inputs + shape.outputs), 4 * target.tile_rows, 8 * target.tile_rows);
    const int band = round_up(divide_up(tiles, std::max(tiles / wanted, 1)), target.tile_rows);
    const ConvDemands demands{.operands = is_float ? DataType::float32 : DataType::int8, .is_plain = true};
    const ConvShape dense{{.batches = band}, shape.inputs, round_up(shape.outputs, target.lanes)};
    std::optional<ConvPlan> plane = plan_convolution(dense, demands, target);
    if (!plane || planes * plane->panels_bytes() > max_tensor_bytes) return std::nullopt;
    plane->band_rows = band;
    return Winograd{shape, *plane, input, output};
  }

  [[nodiscard]] constexpr Needs needs() const {
    return {.packed_bytes = planes * plane_bytes + finishing().needs().packed_bytes,
            .scratch_bytes = planes * (operands_bytes() + sums_bytes()) + shape.inputs * sizeof(E),
            .work = std::int64_t{count_tiles(shape.window)} * planes * shape.inputs * shape.outputs};
  }

  template <Weight W>
  void pack(const Filter<W>& filter, std::byte* packed) const {
    for (int index = 0; index < planes; ++index, packed += plane_bytes) {
      pack_convolution(plane, WinogradFilter<W>{filter, index}, plane.operand_flip, packed);
    }
    pack_convolution(finishing(), filter, 0, packed);
  }

  template <simd::Target T>
  [[gnu::noinline]] void run(const Buffers& buffers) const {
    if constexpr (serves(T::traits)) {
      std::byte* const sums = buffers.scratch + planes * operands_bytes();
      std::byte* const padding = sums + planes * sums_bytes();
      std::memset(padding, input.zero_point ^ input.flip, shape.inputs * sizeof(E));
      const Interval own = buffers.part.of<T>(count_tiles(shape.window));
      for (int first = own.first; first < own.last; first += plane.band_rows) {
        const Interval tiles{first, std::min(first + plane.band_rows, own.last)};
        transform_inputs<T>(buffers.in<E>(), reinterpret_cast<const E*>(padding), tiles, buffers.scratch);
        for (std::size_t index = 0; index < planes; ++index) {
          const Band<E, Sum> band{reinterpret_cast<const E*>(buffers.scratch + index * operands_bytes()),
                                  reinterpret_cast<Sum*>(sums + index * sums_bytes()),
                                  reinterpret_cast<const Position*>(buffers.packed),
                                  {}};
          run_panels<T, Access::dense>(plane, buffers.packed + index * plane_bytes + plane.positions_bytes(), band,
                                       tiles.size(), {0, plane.panels});
        }
        transform_sums<T>(reinterpret_cast<const Sum*>(sums), tiles, buffers);
      }
    }
  }

 private:
  using Operand = std::conditional_t<is_float, float, std::int16_t>;
  using Sum = std::conditional_t<is_float, float, std::int32_t>;

  static constexpr bool serves(const simd::Traits& target) {
    return target.affords_special_cases() && (is_float || target.operand == simd::DotOperand::int16);
  }

  static constexpr bool repays(const ConvShape& shape, const simd::Traits& target) {
    const auto fits = [](const WindowAxis& axis) { return axis.taps == 3 && axis.stride == 1 && axis.dilation == 1; };
    const Window& window = shape.window;
    if (!serves(target) || shape.groups > 1 || !fits(window.y) || !fits(window.x)) return false;
    // Four times any sum has to fit 32 bits.
    if (!is_float && shape.inputs > (1 << 29) / (9 * 255 * 255)) return false;
    const int operands = target.vector_bytes() / static_cast<int>(sizeof(Operand));
    if (shape.inputs < operands || shape.outputs < target.lanes || count_tiles(window) < 2 * target.tile_rows)
      return false;
    // In vector operations for a tile.
    const double steps = 1.0 * divide_up(shape.inputs, 4 / sizeof(Operand)) * divide_up(shape.outputs, target.lanes);
    const double transforms = 64.0 * (divide_up(shape.inputs, operands) + divide_up(shape.outputs, target.lanes));
    const double pixels = 1.0 * window.batches * window.y.output * window.x.output;
    return (planes * steps + transforms) * count_tiles(window) < 0.85 * 9 * steps * pixels;
  }

  TYNE_INLINE static constexpr int count_tiles(const Window& window) {
    return window.batches * divide_up(window.y.output, 2) * divide_up(window.x.output, 2);
  }

  /// A layer with no inputs, whose panels of one vector hold just what an epilogue needs.
  [[nodiscard]] TYNE_INLINE constexpr ConvPlan finishing() const {
    ConvPlan plan{.shape = {.inputs = 0, .outputs = shape.outputs}, .rescales = !is_float};
    plan.lanes = plane.lanes;
    plan.depth = plane.depth;
    plan.panels = plane.shape.outputs / plane.lanes;
    return plan;
  }

  // A plane in scratch is an odd number of cache lines, so that a tile's 16 do not compete for one place in the cache.
  TYNE_INLINE static constexpr std::size_t in_odd_lines(std::size_t bytes) {
    return (divide_up(bytes + 4, alignment) | 1) * alignment;
  }
  [[nodiscard]] TYNE_INLINE constexpr std::size_t operands_bytes() const {
    return in_odd_lines(sizeof(Operand) * plane.band_rows * shape.inputs);
  }
  [[nodiscard]] TYNE_INLINE constexpr std::size_t sums_bytes() const {
    return in_odd_lines(sizeof(Sum) * plane.band_rows * plane.shape.outputs);
  }

  /// Calls `body(image, y, x)` with the first output of each tile.
  TYNE_INLINE void for_each_tile(Interval tiles, std::invocable<int, int, int> auto&& body) const {
    const int across = divide_up(shape.window.x.output, 2);
    const int down = divide_up(shape.window.y.output, 2);
    int x = tiles.first % across;
    int y = tiles.first / across % down;
    int image = tiles.first / across / down;
    for (int tile = tiles.first; tile < tiles.last; ++tile) {
      body(image, 2 * y, 2 * x);
      if (++x < across) continue;
      x = 0;
      if (++y < down) continue;
      y = 0;
      ++image;
    }
  }

  template <simd::Target T>
  [[gnu::noinline]] void transform_inputs(const E* images, const E* padding, Interval tiles, std::byte* scratch) const {
    using Vector = typename T::template Vector<Operand>;
    constexpr std::ptrdiff_t width = sizeof(Vector) / sizeof(Operand);
    const WindowAxis rows = shape.window.y;
    const WindowAxis columns = shape.window.x;
    const std::ptrdiff_t channels = shape.inputs;
    const std::ptrdiff_t row_elements = columns.input * channels;
    const std::size_t pitch = operands_bytes() / sizeof(Operand);
    // Codes are loaded as int8. Of all the planes, only the sum of the middle four pixels keeps their zero point.
    const Vector code_bits(static_cast<Operand>(input.flip != 0 ? -1 : 255));
    const Vector zero_points(static_cast<Operand>(4 * (input.zero_point - input.flip)));
    const auto load = [&](const E* from) TYNE_INLINE_LAMBDA {
      if constexpr (is_float) {
        return T::load_once(from);
      } else {
        return std::bit_cast<Vector>(T::load_widened(from)) & code_bits;
      }
    };
    const auto transform = [](const Vector& a, const Vector& b, const Vector& c, const Vector& d)
                               TYNE_INLINE_LAMBDA { return std::array{a - c, b + c, c - b, b - d}; };

    auto* to = reinterpret_cast<Operand*>(scratch);
    for_each_tile(tiles, [&](int image, int y, int x) TYNE_INLINE_LAMBDA {
      const std::ptrdiff_t corner =
          (std::ptrdiff_t{image} * rows.input + rows.source(y)) * columns.input + columns.source(x);
      const auto transform_tile = [&](auto&& pixel_at) TYNE_INLINE_LAMBDA {
        for (std::ptrdiff_t next = 0; next < channels; next += width) {
          const std::ptrdiff_t channel = std::min(next, channels - width);
          std::array<std::array<Vector, 4>, 4> across;
          TYNE_UNROLL
          for (int row = 0; row < 4; ++row) {
            const auto at = [&](int column) TYNE_INLINE_LAMBDA { return load(pixel_at(row, column, channel)); };
            across[row] = transform(at(0), at(1), at(2), at(3));
          }
          std::array<std::array<Vector, 4>, 4> down;
          TYNE_UNROLL
          for (int column = 0; column < 4; ++column) {
            down[column] = transform(across[0][column], across[1][column], across[2][column], across[3][column]);
          }
          if constexpr (!is_float) down[1][1] = down[1][1] - zero_points;
          Operand* place = to + channel;
          TYNE_UNROLL
          for (int index = 0; index < planes; ++index, place = simd::as_base(place + pitch))
            T::store(place, down[index % 4][index / 4]);
        }
      };
      const auto is_real = [&](int row, int column) TYNE_INLINE_LAMBDA {
        return rows.contains(rows.source(y, row)) && columns.contains(columns.source(x, column));
      };
      if (is_real(0, 0) && is_real(3, 3)) {
        const E* const first = images + corner * channels;
        transform_tile([&](int row, int column, std::ptrdiff_t channel) TYNE_INLINE_LAMBDA {
          return simd::as_base(first + channel + row * row_elements) + column * channels;
        });
      } else {
        std::array<const E*, planes> pixels;
        TYNE_UNROLL
        for (int i = 0; i < planes; ++i) {
          pixels[i] = is_real(i / 4, i % 4) ? images + ((corner + i % 4) * channels + i / 4 * row_elements) : padding;
        }
        transform_tile([&](int row, int column, std::ptrdiff_t channel)
                           TYNE_INLINE_LAMBDA { return pixels[4 * row + column] + channel; });
      }
      to += channels;
    });
  }

  template <simd::Target T>
  [[gnu::noinline]] void transform_sums(const Sum* sums, Interval tiles, const Buffers& buffers) const {
    using Finish = Epilogue<T, E, 1>;
    using Vector = typename Finish::Sum;
    constexpr int lanes = T::traits.lanes;
    const int height = shape.window.y.output;
    const int width = shape.window.x.output;
    const int channels = shape.outputs;
    const std::ptrdiff_t tile_sums = plane.shape.outputs;
    const std::size_t pitch = sums_bytes() / sizeof(Sum);
    const auto transform = [](const Vector& a, const Vector& b, const Vector& c, const Vector& d)
                               TYNE_INLINE_LAMBDA { return std::array{a + b + c, b - c - d}; };

    const std::byte* panel = buffers.packed + planes * plane_bytes + finishing().positions_bytes();
    for (int channel = 0; channel < channels; channel += lanes) {
      const auto& header = *reinterpret_cast<const PanelHeader*>(panel);
      const auto* const arrays = reinterpret_cast<const Sum*>(panel + header_bytes(lanes));
      const Vector bias = T::load(arrays);
      const Finish epilogue(header, arrays + lanes, output);
      E* const first_pixel = buffers.out<E>() + channel;
      const Sum* from = sums + channel;
      for_each_tile(tiles, [&](int image, int y, int x) TYNE_INLINE_LAMBDA {
        std::array<std::array<Vector, 2>, 4> across;
        TYNE_UNROLL
        for (int row = 0; row < 4; ++row) {
          const auto at = [&](int column) TYNE_INLINE_LAMBDA { return T::load(from + (4 * row + column) * pitch); };
          across[row] = transform(at(0), at(1), at(2), at(3));
        }
        auto left = transform(across[0][0], across[1][0], across[2][0], across[3][0]);
        auto right = transform(across[0][1], across[1][1], across[2][1], across[3][1]);
        // A pixel beyond the edge goes where its neighbour does, which is stored later.
        std::array<Vector, 4> results{right[1], left[1], right[0], left[0]};
        const int beside = x + 1 < width ? channels : 0;
        const int below = y + 1 < height ? width * channels : 0;
        const std::array<Position, 4> positions{{{0, below + beside}, {0, below}, {0, beside}, {0, 0}}};
        TYNE_UNROLL
        for (Vector& result : results) {
          if constexpr (!is_float) result = result >> 2;
          result = result + bias;
        }
        epilogue.store(results, first_pixel + ((std::ptrdiff_t{image} * height + y) * width + x) * channels,
                       positions.data());
        from += tile_sums;
      });
      panel += header.bytes;
    }
  }
};

}  // namespace tyne::kernels
