// A layer's weights, bias and rescaling, as the model gives them.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <type_traits>

#include "tyne/kernels/conv/layer.hpp"
#include "tyne/simd/fixed_point.hpp"
#include "tyne/tensor/quantization.hpp"

namespace tyne::kernels {

template <class W>
concept Weight = OneOf<W, float, std::int8_t, std::uint8_t, std::int16_t>;

/// In elements. Unless the layer is transposed, a tap's inputs run on into those of the next tap.
struct WeightStrides {
  std::ptrdiff_t output;
  std::ptrdiff_t tap;
  std::ptrdiff_t input;
};

/// What each output channel has beside its weights. The channels repeat, as a folded layer's do.
struct Channels {
  int count;
  const void* biases;  ///< may be null
  DataType bias_type;
  Quantization quantization;  ///< of the weights
  float input_scale;
  float output_scale;
  bool float_scale_product;  ///< input scale times weight scale is rounded to float

  [[nodiscard]] TYNE_INLINE float real_bias(int channel) const { return bias<float>(channel); }
  [[nodiscard]] TYNE_INLINE std::int64_t integer_bias(int channel) const {
    // Any output saturates long before, and this leaves room to add a sum.
    constexpr std::int64_t limit = std::int64_t{1} << 62;
    if (bias_type == DataType::int32) return bias<std::int32_t>(channel);
    return std::clamp(bias<std::int64_t>(channel), -limit, limit);
  }

  [[nodiscard]] TYNE_INLINE int zero_point(int channel) const { return quantization.at(own(channel)).zero_point; }
  [[nodiscard]] TYNE_INLINE float scale(int channel) const { return quantization.at(own(channel)).scale; }
  [[nodiscard]] TYNE_INLINE Multiplier multiplier(int channel) const {
    const float weight = scale(channel);
    const double product = float_scale_product ? double{input_scale * weight} : double{input_scale} * weight;
    return Multiplier::from(product / output_scale);
  }

 private:
  [[nodiscard]] TYNE_INLINE int own(int channel) const { return channel < count ? channel : channel % count; }

  template <class Bias>
  [[nodiscard]] TYNE_INLINE Bias bias(int channel) const {
    return biases != nullptr ? static_cast<const Bias*>(biases)[own(channel)] : Bias{0};
  }
};

/// Neighbouring weights of one output channel, less their zero point.
template <class Centred, int Count>
struct WeightRun {
  std::array<Centred, Count> weights{};
  unsigned present = 0;  ///< a bit for each that the layer has; the others are zero
};

/// What the packer reads.
template <class Source>
concept WeightSource = requires(const Source source) {
  { source.channels } -> std::convertible_to<Channels>;
  { source.has_plain_rows() } -> std::same_as<bool>;
  { source.template plain_rows<4>(0, 0, 0)(0) } -> std::same_as<WeightRun<typename Source::Centred, 4>>;
  { source.template read<4>(0, 0, 0, 4) } -> std::same_as<WeightRun<typename Source::Centred, 4>>;
};

template <Weight W>
struct Filter {
  using Centred = std::conditional_t<std::same_as<W, float>, float, std::int16_t>;

  const W* weights;
  WeightStrides strides;
  Channels channels;
  const Layer* folding = nullptr;  ///< if `find` takes the indices of its folded form

  [[nodiscard]] const W* at(int output, int tap, int input = 0) const {
    return weights + output * strides.output + tap * strides.tap + input * strides.input;
  }

  /// Null where a folded layer has no weight.
  [[nodiscard]] const W* find(int output, int tap, int input) const {
    if (folding == nullptr) return at(output, tap, input);
    const std::optional<WeightIndex> own = folding->unfold({output, tap, input});
    return own ? at(own->output, own->tap, own->input) : nullptr;
  }

  /// Whether a tap's weights lie side by side, and all channels have one zero point.
  [[nodiscard]] bool has_plain_rows() const {
    return folding == nullptr && strides.input == 1 && channels.quantization.zero_points.empty();
  }

  /// For plain rows, a quick `read` of the channel that comes so many after `output`. All the weights must be present.
  template <int Count>
  [[nodiscard]] TYNE_INLINE auto plain_rows(int output, int tap, int first) const {
    return [start = at(output, tap, first), pitch = strides.output, zero = zero_point(output)](int row)
               TYNE_INLINE_LAMBDA {
                 // From a loop over eight weights, GCC writes two halves that the next read has to wait for.
                 using Stored [[gnu::vector_size(Count * sizeof(W))]] = W;
                 using Widened [[gnu::vector_size(Count * sizeof(Centred))]] = Centred;
                 Stored stored;
                 std::memcpy(&stored, start + row * pitch, sizeof stored);
                 const Widened centred = __builtin_convertvector(stored, Widened) - zero;
                 WeightRun<Centred, Count> run{.present = (1U << Count) - 1};
                 std::memcpy(run.weights.data(), &centred, sizeof centred);
                 return run;
               };
  }

  /// The weights from input `first` on, which are present from input 0 up to `length`.
  template <int Count>
  [[nodiscard]] TYNE_INLINE WeightRun<Centred, Count> read(int output, int tap, int first, int length) const {
    const Centred zero = zero_point(output);
    WeightRun<Centred, Count> run;
    for (int i = std::max(-first, 0); i < std::min(Count, length - first); ++i) {
      const W* const weight = find(output, tap, first + i);
      if (weight == nullptr) continue;
      run.weights[i] = *weight - zero;
      run.present |= 1U << i;
    }
    return run;
  }

  [[nodiscard]] TYNE_INLINE Centred zero_point(int output) const {
    return static_cast<Centred>(std::same_as<W, float> ? 0 : channels.zero_point(output));
  }
};

}  // namespace tyne::kernels
