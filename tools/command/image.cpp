#include "image.hpp"

#include <stb/stb_image.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <optional>
#include <string_view>
#include <utility>

#include "exif.hpp"

namespace tyne::command {
namespace {

constexpr std::ptrdiff_t rgba = 4;
using Pixel = std::array<float, rgba>;

struct Layout {
  int height;
  int width;
  int channels;
  bool channels_first;
};

std::optional<Layout> layout_of(const Shape& shape) {
  const auto is_channels = [](int extent) { return extent == 1 || extent == 3 || extent == 4; };
  if (shape.rank == 3 && shape[0] == 1) return Layout{shape[1], shape[2], 1, false};
  if (shape.rank != 4 || shape[0] != 1) return std::nullopt;
  if (is_channels(shape[3])) return Layout{shape[1], shape[2], shape[3], false};
  if (is_channels(shape[1])) return Layout{shape[2], shape[3], shape[1], true};
  return std::nullopt;
}

/// One output of a bilinear resize along an axis. When shrinking, the triangle widens to cover every input.
Pixel resample(int index, int from_size, int to_size, std::invocable<int> auto&& pixel_at) {
  const double ratio = static_cast<double>(from_size) / to_size;
  const double radius = std::max(ratio, 1.0);
  const double centre = (index + 0.5) * ratio;
  const int last = std::min(static_cast<int>(std::ceil(centre + radius)), from_size);
  Pixel sum{};
  float total = 0;
  for (int source = std::max(static_cast<int>(centre - radius), 0); source < last; ++source) {
    const auto weight = static_cast<float>(std::max(1 - std::abs(source + 0.5 - centre) / radius, 0.0));
    for (int channel = 0; channel < rgba; ++channel)
      sum[channel] += weight * static_cast<float>(pixel_at(source)[channel]);
    total += weight;
  }
  for (float& value : sum) value /= total;
  return sum;
}

std::vector<Pixel> resize(const Image& image, int height, int width) {
  std::vector<Pixel> result;
  std::vector<Pixel> row(image.width);
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < image.width; ++x) {
      row[x] = resample(y, image.height, height,
                        [&](std::ptrdiff_t source) { return &image.rgba[(source * image.width + x) * rgba]; });
    }
    for (int x = 0; x < width; ++x)
      result.push_back(resample(x, image.width, width, [&](int source) { return row[source]; }));
  }
  return result;
}

/// By ITU-R BT.601.
float luma(const Pixel& pixel) { return 0.299F * pixel[0] + 0.587F * pixel[1] + 0.114F * pixel[2]; }

void set_pixel(AnyTensor& tensor, std::ptrdiff_t index, float pixel, int channel, const Normalisation& normalisation) {
  const TensorInfo& info = tensor.info();
  const bool is_default = normalisation.mean.empty() && normalisation.deviation.empty();
  const auto pick = [&](const std::vector<float>& values, float otherwise) {
    return values.empty() ? otherwise : values[channel % values.size()];
  };
  const float real =
      is_default ? pixel / 255 : (pixel - pick(normalisation.mean, 0)) / pick(normalisation.deviation, 1);
  with_storage(info.type, [&]<class T> {
    T& element = static_cast<T*>(tensor.data())[index];
    if constexpr (Code<T>) {
      const CodeRange range = code_range(info.type);
      const Quantization spread{1.0F / static_cast<float>(range.high - range.low), range.low};
      const Quantization given = info.quantization ? info.quantization_at(index) : Quantization{1};
      element = static_cast<T>(quantize(real, is_default ? spread : given, range));
    } else if constexpr (!std::integral<T>) {
      element = T(real);
    }
  });
}

}  // namespace

bool is_image(std::span<const std::byte> file) {
  const std::string_view text(reinterpret_cast<const char*>(file.data()), file.size());
  return text.starts_with("\x89PNG") || text.starts_with("\xFF\xD8");
}

Result<Image> decode_image(std::span<const std::byte> file) {
  const auto* const bytes = reinterpret_cast<const stbi_uc*>(file.data());
  const auto size = static_cast<int>(file.size());
  int width = 0;
  int height = 0;
  int channels = 0;
  if (stbi_info_from_memory(bytes, size, &width, &height, &channels) != 0 &&
      std::int64_t{width} * height > max_image_pixels) {
    return fail("the image has ", width, "x", height, " pixels, over the limit of ", max_image_pixels);
  }
  const std::unique_ptr<stbi_uc, void (*)(void*)> stored(
      stbi_load_from_memory(bytes, size, &width, &height, &channels, rgba), stbi_image_free);
  if (!stored) {
    const char* const reason = stbi_failure_reason();
    return fail("the image is truncated or damaged: ", reason != nullptr ? reason : "no reason given");
  }

  const Orientation turn = jpeg_orientation(file);
  Image image{turn.swap_axes ? width : height, turn.swap_axes ? height : width,
              std::vector<std::uint8_t>(rgba * width * height)};
  for (std::ptrdiff_t y = 0; y < height; ++y) {
    for (std::ptrdiff_t x = 0; x < width; ++x) {
      const std::ptrdiff_t row = turn.mirror_y ? height - 1 - y : y;
      const std::ptrdiff_t column = turn.mirror_x ? width - 1 - x : x;
      const std::ptrdiff_t to = turn.swap_axes ? column * height + row : row * width + column;
      std::copy_n(stored.get() + (y * width + x) * rgba, rgba, &image.rgba[to * rgba]);
    }
  }
  return image;
}

Result<AnyTensor> to_input(const Image& image, const TensorInfo& input, const Normalisation& normalisation) {
  const std::optional<Layout> layout = layout_of(input.shape);
  if (!layout || !(is_floating(input.type) || is_8_bit(input.type) || input.type == DataType::int16)) {
    return fail("an image of ", image.width, "x", image.height, " pixels cannot fill an input of ", input);
  }
  for (const std::size_t count : {normalisation.mean.size(), normalisation.deviation.size()}) {
    if (count > 1 && std::cmp_not_equal(count, layout->channels)) {
      return fail("--mean and --std take 1 value, or 1 for each of the ", layout->channels, " channels, not ", count);
    }
  }
  const std::vector<Pixel> pixels = resize(image, layout->height, layout->width);
  AnyTensor tensor(input);
  for (std::ptrdiff_t at = 0; at < std::ssize(pixels); ++at) {
    for (int channel = 0; channel < layout->channels; ++channel) {
      const std::ptrdiff_t index =
          layout->channels_first ? channel * std::ssize(pixels) + at : at * layout->channels + channel;
      set_pixel(tensor, index, layout->channels == 1 ? luma(pixels[at]) : pixels[at][channel], channel, normalisation);
    }
  }
  return tensor;
}

}  // namespace tyne::command
