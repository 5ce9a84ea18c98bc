// Layers whose weights are not constant, such as the products in attention: each matrix is packed, then used.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "tyne/kernels/any_convolution.hpp"
#include "tyne/kernels/conv/repack.hpp"
#include "tyne/kernels/loop_nest.hpp"

namespace tyne::kernels {

struct MatrixProduct {
  static constexpr std::string_view name = "repacked_dot";

  AnyConvolution product;  ///< for one matrix
  LoopNest<2> matrices;    ///< the elements before each input and its weights; the outputs follow each other
  WeightStrides strides;
  Channels channels;  ///< with one zero point, and no biases until it runs
  bool has_bias;
  std::uint8_t flip;  ///< from an unsigned byte of a weight to its operand
  std::size_t output_bytes;
  std::size_t packed_offset = round_up(product.needs().scratch_bytes, alignment);
  std::size_t spare_offset = packed_offset + product.table_bytes() + product.weight_planes() * product.plane_bytes;

  [[nodiscard]] constexpr Needs needs() const {
    const std::size_t row_end = row_offset() + std::size_t{4} * product.plan.segment_words() + 4 * alignment;
    return {.scratch_bytes = product.is_float() ? spare_offset : row_end,
            .work = std::min(product.plan.work(), std::int64_t{1} << 32) * matrices.size()};
  }

  template <simd::Target T>
  TYNE_INLINE void run(const Buffers& buffers) const {
    std::byte* const packed = buffers.scratch + packed_offset;
    // Parts take whole matrices if there are enough, as each has to pack all that it uses.
    const bool shares_rows = matrices.size() < buffers.part.count;
    const Interval own = (shares_rows ? Part{} : buffers.part).of<T>(matrices.size());
    std::ptrdiff_t index = -1;
    std::ptrdiff_t in_scratch = -1;
    matrices.for_each([&](const LoopNest<2>::Offsets& at) TYNE_INLINE_LAMBDA {
      ++index;
      if (index < own.first || index >= own.last) return;
      if (at[1] != in_scratch && product.is_float()) pack_floats<T>(buffers, at[1]);
      if (at[1] != in_scratch && !product.is_float()) pack_integers<T>(buffers, at[1]);
      in_scratch = at[1];
      const void* const input = buffers.in<std::byte>() + at[0] * size_of(product.input);
      product.run_dense<T>({&input, buffers.out<std::byte>() + index * output_bytes, packed, buffers.scratch, nullptr,
                            shares_rows ? buffers.part : Part{}});
    });
  }

 private:
  [[nodiscard]] TYNE_INLINE constexpr std::ptrdiff_t depth() const {
    const ConvShape& shape = product.plan.shape;
    return std::ptrdiff_t{shape.window.y.taps} * shape.window.x.taps * shape.inputs;
  }
  [[nodiscard]] TYNE_INLINE constexpr std::ptrdiff_t weights_size() const { return depth() * channels.count; }

  // Integers also keep each plane's sums of columns, the planes of 16-bit weights, and a row.

  [[nodiscard]] TYNE_INLINE constexpr std::size_t plane_sums() const {
    return round_up<std::size_t>(product.plan.shape.outputs, block_channels);
  }
  [[nodiscard]] TYNE_INLINE constexpr std::size_t planes_offset() const {
    return spare_offset + sizeof(std::int32_t) * product.weight_planes() * plane_sums();
  }
  [[nodiscard]] TYNE_INLINE constexpr std::size_t row_offset() const {
    return planes_offset() + (product.weight_planes() > 1 ? round_up(std::size_t{2} * weights_size(), alignment) : 0);
  }

  template <simd::Target T>
  [[gnu::noinline]] TYNE_FLATTEN void pack_floats(const Buffers& buffers, std::ptrdiff_t offset) const {
    const float* const weights = buffers.in<float>(1) + offset;
    std::byte* const packed = buffers.scratch + packed_offset;
    pack_positions(product.plan, packed);
    Repacker<T, float>(product.plan, {weights, weights + weights_size(), strides, channels.count}, nullptr)
        .pack(packed + product.plan.positions_bytes(), [&](int first, const auto& /*sum*/) TYNE_INLINE_LAMBDA {
          if (!has_bias) return typename T::Floats(0.0F);
          return load_before<T>(buffers.in<float>(2) + first, buffers.in<float>(2) + channels.count);
        });
  }

  template <simd::Target T>
  [[gnu::noinline]] TYNE_FLATTEN void pack_integers(const Buffers& buffers, std::ptrdiff_t offset) const {
    const std::uint8_t* weights = buffers.in<std::uint8_t>(1) + offset;
    if (product.weight_planes() > 1) {
      auto* const planes = reinterpret_cast<std::uint8_t*>(buffers.scratch + planes_offset());
      split_bytes<T>(buffers.in<std::int16_t>(1) + offset, weights_size(), 0, planes);
      weights = planes;
    }
    const auto to_operand = static_cast<std::uint8_t>(flip ^ (product.weights == DataType::int8 ? 128 : 0));
    const typename T::Ints zero_point(product.plan.operand_flip - product.operands.zero_point);
    auto* const sums = reinterpret_cast<std::int32_t*>(buffers.scratch + spare_offset);
    for (int plane = 0; plane < product.weight_planes(); ++plane, weights += weights_size()) {
      std::byte* const packed = buffers.scratch + packed_offset + product.table_bytes() + plane * product.plane_bytes;
      pack_positions(product.plan, packed);
      Repacker<T, std::uint8_t>(product.plan, {weights, weights + weights_size(), strides, channels.count, to_operand},
                                buffers.scratch + row_offset())
          .pack(packed + product.plan.positions_bytes(), [&](int first, const auto& sum) TYNE_INLINE_LAMBDA {
            T::store(sums + plane * plane_sums() + first, sum);
            return sum * zero_point;
          });
    }
    list_channels(sums, has_bias ? buffers.inputs[2] : nullptr, buffers.scratch + packed_offset);
  }

  TYNE_INLINE void list_channels(const std::int32_t* sums, const void* biases, std::byte* table) const {
    Channels own = channels;
    own.biases = biases;
    const bool is_split = product.weight_planes() > 1;
    Multiplier multiplier;
    // Only a bound, and for two planes one that sends every channel the 64-bit way.
    const std::int64_t magnitude = std::int64_t{is_split ? 65535 : 255} * depth();
    for (int channel = 0; channel < own.count; ++channel) {
      const std::int64_t operands = sums[channel] + (is_split ? std::int64_t{256} * sums[plane_sums() + channel] : 0);
      const WeightTotals totals{operands - std::int64_t{product.weight_zero} * depth(), magnitude};
      if (product.is_hybrid()) {
        product.list_real_channel(table, channel, totals, own.scale(channel), own.real_bias(channel));
      } else {
        if (channel == 0 || own.quantization.per_axis()) multiplier = own.multiplier(channel);
        product.list_integer_channel(table, channel, totals, multiplier, own.integer_bias(channel));
      }
    }
  }
};

}  // namespace tyne::kernels
