// A 2-D convolution on any mix of types.
//
// Floats and plain 8-bit layers go straight to Convolution. For the others its panels store raw 32-bit sums, which
// conv/finish.hpp turns into output:
// - A float input is first quantised, an image at a time.
// - A 16-bit input or weight is two planes of bytes, each with a sum of its own. Where operands have 16 bits and the
//   weights are small enough for no sum to overflow, the input stays whole.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "tyne/kernels/conv/finish.hpp"
#include "tyne/kernels/convolution.hpp"

namespace tyne::kernels {

/// Writes the low bytes, then the high ones, of codes that are first made unsigned. Each byte is then flipped.
template <simd::Target T>
void split_bytes(const std::int16_t* codes, std::ptrdiff_t count, std::uint8_t flip, std::uint8_t* planes) {
  for_each_independent<simd::width<T, std::uint8_t>>(count, [=](std::ptrdiff_t i) TYNE_INLINE_LAMBDA {
    planes[i] = static_cast<std::uint8_t>(codes[i] ^ flip);
    planes[count + i] = static_cast<std::uint8_t>(codes[i] >> 8 ^ 128 ^ flip);
  });
}

/// What the packer knows of a channel's weights, each less its zero point.
struct WeightTotals {
  std::int64_t sum = 0;
  std::int64_t magnitude = 0;  ///< the sum of their absolute values, or more
};

/// The packed data is a table of channels if the sums are raw, and positions and panels for each plane of weights.
struct AnyConvolution {
  static constexpr std::string_view name = "wide_dot";

  ConvPlan plan;
  DataType input;
  DataType weights;
  DataType output;
  Codes operands{};  ///< of the input as the stager finds it; the panels take off this zero point
  Codes codes{};     ///< of an 8-bit output
  Bounds bounds{};
  Requantizer requantizer{};
  bool asymmetric = false;  ///< the range that a float input is quantised by
  int images = 1;           ///< each with a range of its own
  int channels = 1;
  int weight_zero = 0;  ///< see BandSums
  std::size_t plane_bytes = 0;

  [[nodiscard]] TYNE_INLINE constexpr bool is_float() const { return weights == DataType::float32; }
  [[nodiscard]] TYNE_INLINE constexpr bool is_raw() const { return !is_float() && !plan.rescales; }
  [[nodiscard]] TYNE_INLINE constexpr bool is_hybrid() const { return is_raw() && input == DataType::float32; }
  [[nodiscard]] TYNE_INLINE constexpr int input_planes() const { return input == DataType::int16 ? 2 : 1; }
  [[nodiscard]] TYNE_INLINE constexpr int weight_planes() const { return weights == DataType::int16 ? 2 : 1; }

  [[nodiscard]] TYNE_INLINE constexpr std::size_t table_bytes() const {
    const std::size_t block = is_hybrid() ? sizeof(ScaledBlock) : sizeof(RescaledBlock);
    return is_raw() ? round_up(block * divide_up(channels, block_channels), alignment) : 0;
  }

  [[nodiscard]] constexpr Needs needs() const {
    if (!is_raw()) return plan.needs();
    Needs all{.packed_bytes = table_bytes() + weight_planes() * plane_bytes,
              .scratch_bytes = scales_offset() + (is_hybrid() ? images * sizeof(DynamicScale) : 0),
              .work = plan.output_rows() > 1 ? plan.work() : 0};
    // The whole input has gone to scratch before any output is written.
    if (!is_8_bit(input)) all.lead = 0;
    return all;
  }

  [[nodiscard]] std::size_t used_bytes(const std::byte* packed) const {
    return table_bytes() + plan.used_bytes(packed + table_bytes());
  }

  /// Channels are listed in order.
  TYNE_INLINE void list_real_channel(std::byte* table, int channel, WeightTotals totals, float scale,
                                     float bias) const {
    block_to_fill<ScaledBlock>(table, channel)
        .set(channel % block_channels, static_cast<std::int32_t>(totals.sum), scale, bias);
  }
  TYNE_INLINE void list_integer_channel(std::byte* table, int channel, WeightTotals totals, Multiplier multiplier,
                                        std::int64_t bias) const {
    // The panels take 128 off either byte of a 16-bit input. The high one needs that, and the low one gets it back.
    const bool is_split = input_planes() > 1;
    block_to_fill<RescaledBlock>(table, channel)
        .set(channel % block_channels, totals.magnitude * (is_split ? 129 * 256 : 255),
             bias + (is_split ? 128 * totals.sum : 0), multiplier, requantizer);
  }

  template <simd::Target T>
  TYNE_INLINE void run(const Buffers& buffers) const {
    if (!plan.is_depthwise()) return run_dense<T>(buffers);
    run_raw<T, Access::depthwise>(buffers);
  }

  template <simd::Target T>
  TYNE_INLINE void run_dense(const Buffers& buffers) const {
    if (is_float()) return run_dot<T>(plan, {}, bounds, buffers);
    if (plan.rescales) return run_dot<T>(plan, operands, codes, buffers);
    run_raw<T, Access::dense>(buffers);
  }

 private:
  // Scratch holds the staged band, its sums, the converted input and its scales.

  [[nodiscard]] TYNE_INLINE constexpr std::ptrdiff_t input_size() const {
    const Window& window = plan.shape.window;
    return std::ptrdiff_t{window.batches} * window.y.input * window.x.input * plan.shape.inputs;
  }
  [[nodiscard]] TYNE_INLINE constexpr std::size_t band_size() const {
    return std::size_t{1} * plan.band_rows * plan.shape.window.x.output * plan.shape.outputs;
  }
  [[nodiscard]] TYNE_INLINE constexpr std::size_t sums_offset() const {
    return round_up(plan.staging_bytes(), alignment);
  }
  [[nodiscard]] TYNE_INLINE constexpr std::size_t converted_offset() const {
    return sums_offset() + round_up(sizeof(std::int32_t) * input_planes() * weight_planes() * band_size(), alignment);
  }
  [[nodiscard]] TYNE_INLINE constexpr std::size_t scales_offset() const {
    return converted_offset() +
           (is_8_bit(input) ? 0 : round_up(std::size_t{1} * input_planes() * input_size(), alignment));
  }

  template <simd::Target T, Access access>
  TYNE_INLINE void run_raw(const Buffers& buffers) const {
    if (input == DataType::float32) return run_hybrid<T, access>(buffers);
    if (input == DataType::int16) return run_16_bit<T, access>(buffers);
    if (output == DataType::int16) return run_8_bit<T, access, std::int16_t>(buffers);
    if (output == DataType::int32) return run_8_bit<T, access, std::int32_t>(buffers);
    run_8_bit<T, access, std::uint8_t>(buffers);
  }

  template <simd::Target T>
  TYNE_INLINE void for_each_band(const Buffers& buffers, int planes,
                                 std::invocable<BandRows, BandSums> auto&& body) const {
    plan.for_each_band(buffers.part.of<T>(plan.output_rows()), [&](BandRows rows) TYNE_INLINE_LAMBDA {
      body(rows, BandSums{reinterpret_cast<const std::int32_t*>(buffers.scratch + sums_offset()),
                          static_cast<std::ptrdiff_t>(band_size()), planes, weight_planes(),
                          rows.count * plan.shape.window.x.output, channels, weight_zero});
    });
  }

  /// Fills the sums of one plane of the input, whose padding is the zero point of `stored`.
  template <simd::Target T, Access access, class In>
  [[gnu::noinline]] void sum_up(const Buffers& buffers, const In* values, Codes stored, BandRows rows,
                                int plane) const {
    Band<std::uint8_t, std::int32_t> band{
        Stager<T, std::uint8_t, access, In>(plan, stored, buffers.scratch).stage(values, rows), nullptr, nullptr, {}};
    for (int weight_plane = 0; weight_plane < weight_planes(); ++weight_plane) {
      const std::byte* const packed = buffers.packed + table_bytes() + weight_plane * plane_bytes;
      const std::byte* const panels = packed + plan.positions_bytes();
      band.positions = reinterpret_cast<const Position*>(packed);
      band.output = reinterpret_cast<std::int32_t*>(buffers.scratch + sums_offset()) +
                    (weight_plane * input_planes() + plane) * band_size();
      if (access == Access::dense && plan.access == Access::narrow) {
        run_panels<T, Access::narrow>(plan, panels, band, rows.count, {0, plan.panels});
      } else {
        run_panels<T, access>(plan, panels, band, rows.count, {0, plan.panels});
      }
    }
  }

  template <simd::Target T, Access access>
  [[gnu::noinline]] void run_hybrid(const Buffers& buffers) const {
    auto* const quantized = reinterpret_cast<std::uint8_t*>(buffers.scratch + converted_offset());
    auto* const scales = reinterpret_cast<DynamicScale*>(buffers.scratch + scales_offset());
    const std::ptrdiff_t size = input_size() / images;
    for (int image = 0; image < images; ++image) {
      scales[image] = quantize_by_range<T>(buffers.in<float>() + image * size, size, asymmetric, operands.flip,
                                           quantized + image * size);
    }
    const Window& window = plan.shape.window;
    const int image_pixels = window.batches * window.y.output * window.x.output / images;
    const auto* const table = reinterpret_cast<const ScaledBlock*>(buffers.packed);
    for_each_band<T>(buffers, 1, [&](BandRows rows, const BandSums band) TYNE_INLINE_LAMBDA {
      const DynamicScale* scale = scales + rows.first_pixel / image_pixels;
      std::ptrdiff_t pixels_left = image_pixels - rows.first_pixel % image_pixels;
      // A band has several images only if it has no padding.
      sum_up<T, access>(buffers, quantized, scale->codes(operands.flip), rows, 0);
      float* to = buffers.out<float>() + rows.first_pixel * channels;
      for (int pixel = 0; pixel < band.pixels; ++pixel, to += band.channels) {
        finish_pixel<T>(band, pixel, table, *scale, bounds, to);
        if (--pixels_left > 0) continue;
        pixels_left = image_pixels;
        ++scale;
      }
    });
  }

  template <simd::Target T, Access access>
  [[gnu::noinline]] void run_16_bit(const Buffers& buffers) const {
    const auto* const table = reinterpret_cast<const RescaledBlock*>(buffers.packed);
    std::byte* const converted = buffers.scratch + converted_offset();
    const auto finish = [&](BandRows rows, const BandSums& band) TYNE_INLINE_LAMBDA {
      finish_band<T>(band, table, requantizer, codes, buffers.out<std::int16_t>() + rows.first_pixel * channels);
    };
    if constexpr (T::traits.operand == simd::DotOperand::int16) {
      bool overflows = weight_planes() > 1;
      for (int block = 0; block < divide_up(channels, block_channels); ++block)
        overflows = overflows || table[block].overflows != 0;
      if (!overflows) {
        std::memcpy(converted, buffers.in<std::int16_t>(), input_size() * sizeof(std::int16_t));
        return for_each_band<T>(buffers, 1, [&](BandRows rows, const BandSums& band) TYNE_INLINE_LAMBDA {
          sum_up<T, access>(buffers, reinterpret_cast<const std::int16_t*>(converted), {}, rows, 0);
          finish(rows, band);
        });
      }
    }
    auto* const planes = reinterpret_cast<std::uint8_t*>(converted);
    split_bytes<T>(buffers.in<std::int16_t>(), input_size(), operands.flip, planes);
    for_each_band<T>(buffers, 2, [&](BandRows rows, const BandSums& band) TYNE_INLINE_LAMBDA {
      sum_up<T, access>(buffers, planes, {.flip = operands.flip, .zero_point = 0}, rows, 0);
      sum_up<T, access>(buffers, planes + input_size(), operands, rows, 1);
      finish(rows, band);
    });
  }

  template <simd::Target T, Access access, std::integral Out>
  [[gnu::noinline]] void run_8_bit(const Buffers& buffers) const {
    for_each_band<T>(buffers, 1, [&](BandRows rows, const BandSums& band) TYNE_INLINE_LAMBDA {
      sum_up<T, access>(buffers, buffers.in<std::uint8_t>(), operands, rows, 0);
      finish_band<T>(band, reinterpret_cast<const RescaledBlock*>(buffers.packed), requantizer, codes,
                     buffers.out<Out>() + rows.first_pixel * channels);
    });
  }
};

}  // namespace tyne::kernels
