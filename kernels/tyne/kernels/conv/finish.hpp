// Turns a band's raw integer sums into output, where that is more than an epilogue can do in registers.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>

#include "tyne/kernels/coding.hpp"
#include "tyne/kernels/conv/dynamic_range.hpp"
#include "tyne/kernels/conv/requantize.hpp"

namespace tyne::kernels {

/// A matrix of sums for each pair of an input's byte and a weight's byte, low bytes first.
struct BandSums {
  const std::int32_t* sums;
  std::ptrdiff_t part;  ///< from one matrix to the next
  int input_planes;
  int weight_planes;
  int pixels;
  int channels;
  /// Unless this is zero, the packed weights still include it, and one more column holds the inputs' sum.
  int weight_zero;

  [[nodiscard]] TYNE_INLINE std::ptrdiff_t columns() const { return channels + (weight_zero != 0 ? 1 : 0); }

  /// What every sum of a pixel lacks.
  [[nodiscard]] TYNE_INLINE std::int64_t correction(std::ptrdiff_t pixel) const {
    return weight_zero != 0 ? -weight_zero * joined(pixel * columns() + channels) : 0;
  }

  [[nodiscard]] TYNE_INLINE std::int64_t total(std::ptrdiff_t pixel, int channel) const {
    const std::ptrdiff_t index = pixel * columns() + channel;
    return correction(pixel) + joined(index) + (weight_planes > 1 ? 256 * joined(index + input_planes * part) : 0);
  }

 private:
  [[nodiscard]] TYNE_INLINE std::int64_t joined(std::ptrdiff_t index) const {
    return sums[index] + (input_planes > 1 ? std::int64_t{256} * sums[index + part] : 0);
  }
};

/// Channels are listed in blocks of the widest vector.
inline constexpr int block_channels = alignment / 4;

template <class Value>
using PerChannel = std::array<Value, block_channels>;

/// The block for a channel, cleared if the channel is its first.
template <class Block>
TYNE_INLINE Block& block_to_fill(std::byte* table, int channel) {
  Block& block = reinterpret_cast<Block*>(table)[channel / block_channels];
  if (channel % block_channels == 0) block = {};
  return block;
}

/// For float outputs.
struct ScaledBlock {
  PerChannel<std::int32_t> weight_sums;
  PerChannel<float> scales;
  PerChannel<float> biases;

  TYNE_INLINE void set(int lane, std::int32_t weight_sum, float scale, float bias) {
    weight_sums[lane] = weight_sum;
    scales[lane] = scale;
    biases[lane] = bias;
  }
};

/// For integer outputs.
struct RescaledBlock {
  PerChannel<std::int32_t> offsets;  ///< the low words
  PerChannel<std::int32_t> high_offsets;
  PerChannel<std::int32_t> mantissas;
  PerChannel<std::int32_t> exponents;
  std::uint16_t wide;       ///< a bit for each channel that needs 64 bits; the others' multipliers are `for_32_bits`
  std::uint16_t overflows;  ///< and for each that may do so before its offset is added

  /// No sum, whole or partial, is further from zero than `reach`.
  TYNE_INLINE void set(int lane, std::int64_t reach, std::int64_t offset, Multiplier multiplier,
                       const Requantizer& requantizer) {
    constexpr std::int64_t most = std::numeric_limits<std::int32_t>::max();
    const std::optional<Multiplier> narrow = requantizer.for_32_bits(multiplier);
    if (narrow && reach + std::max(offset, -offset) <= most) {
      multiplier = *narrow;
    } else {
      wide |= 1U << lane;
    }
    if (reach > most) overflows |= 1U << lane;
    offsets[lane] = static_cast<std::int32_t>(offset);
    high_offsets[lane] = static_cast<std::int32_t>(offset >> 32);
    mantissas[lane] = multiplier.mantissa;
    exponents[lane] = multiplier.exponent;
  }

  [[nodiscard]] TYNE_INLINE std::int64_t offset(int lane) const {
    return std::int64_t{high_offsets[lane]} << 32 | static_cast<std::uint32_t>(offsets[lane]);
  }
};

/// One pixel of a layer whose input was quantised as it ran.
template <simd::Target T>
TYNE_INLINE void finish_pixel(const BandSums& band, int pixel, const ScaledBlock* table, DynamicScale input,
                              Bounds bounds, float* output) {
  using Ints = typename T::Ints;
  constexpr int lanes = T::traits.lanes;
  const Coder<T, float> coder(bounds);
  const std::int32_t* const sums = band.sums + pixel * band.columns();
  const Ints correction(static_cast<std::int32_t>(band.correction(pixel)));
  const Ints zero_point(input.zero_point);
  const typename T::Floats scale(input.scale);
  const auto finish_at = [&](unsigned first, auto... count) TYNE_INLINE_LAMBDA {
    const ScaledBlock& block = table[first / block_channels];
    const unsigned lane = first % block_channels;
    const Ints total = T::load(sums + first, count...) + correction - zero_point * T::load(&block.weight_sums[lane]);
    const auto real =
        T::multiply_add(T::load(&block.biases[lane]), T::to_floats(total), scale * T::load(&block.scales[lane]));
    T::store(output + first, coder.encode(real), count...);
  };
  int first = 0;
  for (; first + lanes <= band.channels; first += lanes) finish_at(first);
  if (first < band.channels) finish_at(first, band.channels - first);
}

/// One channel, in 64 bits.
template <std::integral Out>
TYNE_INLINE void finish_channel(const BandSums& band, int channel, const RescaledBlock& block,
                                const Requantizer& requantizer, Out* output) {
  const int lane = channel % block_channels;
  const std::int64_t offset = block.offset(lane);
  const Multiplier multiplier{block.mantissas[lane], block.exponents[lane]};
  const bool is_wide = (block.wide >> lane & 1) != 0;
  for (std::ptrdiff_t pixel = 0; pixel < band.pixels; ++pixel) {
    const std::int64_t total = band.total(pixel, channel) + offset;
    output[pixel * band.channels + channel] =
        static_cast<Out>(is_wide ? requantizer(total, multiplier)
                                 : requantizer.encode(rescale(static_cast<std::int32_t>(total), multiplier)));
  }
}

/// A vector of channels, none of them wide.
template <simd::Target T, std::integral Out>
TYNE_INLINE void finish_vector(const BandSums& band, int first, const RescaledBlock& block,
                               const Requantizer& requantizer, Codes codes, Out* output) {
  using Ints = typename T::Ints;
  constexpr int lanes = T::traits.lanes;
  const int lane = first % block_channels;
  const Ints offsets = T::load(&block.offsets[lane]);
  const typename T::Rescale by(T::load(&block.mantissas[lane]), T::load(&block.exponents[lane]));
  bool amplifies = false;
  for (int i = lane; i < lane + lanes; ++i) amplifies |= block.exponents[i] >= 0;
  const auto steps_at = [&](std::ptrdiff_t pixel) TYNE_INLINE_LAMBDA {
    const std::int32_t* const sums = band.sums + pixel * band.columns() + first;
    Ints total = T::load(sums);
    if (sizeof(Out) > 1 && band.input_planes > 1) total = total + (T::load(sums + band.part) << 8);
    if (band.weight_zero != 0) total = total + Ints(static_cast<std::int32_t>(band.correction(pixel)));
    return by.apply(amplifies ? by.amplify(total + offsets) : total + offsets);
  };

  if constexpr (sizeof(Out) == 1) {
    const Coder<T, std::uint8_t> coder(codes);
    for (std::ptrdiff_t pixel = 0; pixel < band.pixels; pixel += 4) {
      // Four pixels fill a vector of bytes; at the end, the last one repeats.
      const auto at = [&](int q) TYNE_INLINE_LAMBDA { return std::min<std::ptrdiff_t>(pixel + q, band.pixels - 1); };
      const auto bytes =
          coder.encode(simd::Widened<T>{steps_at(pixel), steps_at(at(1)), steps_at(at(2)), steps_at(at(3))});
      simd::unroll<4>([&](auto q) TYNE_INLINE_LAMBDA {
        T::template store_quarters<q, 1>(output + at(q) * band.channels + first, bytes);
      });
    }
  } else {
    const Ints zero_point(requantizer.zero_point);
    const Ints low = Ints(requantizer.range.low) - zero_point;
    const Ints high = Ints(requantizer.range.high) - zero_point;
    for (std::ptrdiff_t pixel = 0; pixel < band.pixels; ++pixel) {
      const Ints words = T::clamp(steps_at(pixel), low, high) + zero_point;
      auto* const to = reinterpret_cast<std::uint8_t*>(output + pixel * band.channels + first);
      T::template store_quarters<0, 2>(to, T::narrow_shorts(words, words));
    }
  }
}

/// `codes` is for 8-bit outputs. The arguments are copies, which no store of a byte can change.
template <simd::Target T, std::integral Out>
[[gnu::noinline]] TYNE_FLATTEN void finish_band(const BandSums band, const RescaledBlock* table,
                                                const Requantizer requantizer, Codes codes, Out* output) {
  constexpr int lanes = T::traits.lanes;
  for (int first = 0; first < band.channels; first += lanes) {
    const RescaledBlock& block = table[first / block_channels];
    const int last = std::min(first + lanes, band.channels);
    if constexpr (lanes > 1 && sizeof(Out) < sizeof(std::int32_t)) {
      if (last - first == lanes && (block.wide >> first % block_channels) % (1 << lanes) == 0) {
        finish_vector<T>(band, first, block, requantizer, codes, output);
        continue;
      }
    }
    for (int channel = first; channel < last; ++channel) finish_channel(band, channel, block, requantizer, output);
  }
}

}  // namespace tyne::kernels
