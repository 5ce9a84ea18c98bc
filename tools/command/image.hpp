// PNG and JPEG files as a model's input.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "tyne/tensor/any_tensor.hpp"

namespace tyne::command {

inline constexpr std::int64_t max_image_pixels = 250'000'000;

/// Upright, as rows of red, green, blue and alpha bytes.
struct Image {
  int height;
  int width;
  std::vector<std::uint8_t> rgba;
};

/// real = (pixel - mean) / deviation, for pixels of 0 to 255. Each holds one value, or one per channel.
/// With neither, pixels spread over a quantised input's codes, or over 0 to 1.
struct Normalisation {
  std::vector<float> mean;
  std::vector<float> deviation;
};

bool is_image(std::span<const std::byte> file);
Result<Image> decode_image(std::span<const std::byte> file);

/// Resizes the image for an input of [1,H,W], or [1,H,W,C] or [1,C,H,W] with 1, 3 or 4 channels.
Result<AnyTensor> to_input(const Image& image, const TensorInfo& input, const Normalisation& normalisation);

}  // namespace tyne::command
