// A layer's weights, bias and rescaling, as the model gives them.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>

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

template <Weight W>
struct Filter {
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
};

}  // namespace tyne::kernels
