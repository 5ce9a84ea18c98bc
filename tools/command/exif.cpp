#include "exif.hpp"

#include <array>
#include <cstdint>

namespace tyne::command {
namespace {

/// Reads numbers, which are zero past the end.
struct Numbers {
  std::span<const std::byte> bytes;
  bool big_endian = true;

  [[nodiscard]] std::uint32_t at(std::uint64_t offset, std::size_t width) const {
    if (offset + width > bytes.size()) return 0;
    std::uint32_t value = 0;
    for (std::size_t i = 0; i < width; ++i) {
      value = value << 8 | std::to_integer<std::uint32_t>(bytes[offset + (big_endian ? i : width - 1 - i)]);
    }
    return value;
  }
};

Orientation tiff_orientation(std::span<const std::byte> tiff) {
  constexpr std::uint32_t orientation_tag = 0x0112;
  constexpr std::uint64_t entry_bytes = 12;
  constexpr std::array<Orientation, 8> by_value{{{},
                                                 {.mirror_x = true},
                                                 {.mirror_x = true, .mirror_y = true},
                                                 {.mirror_y = true},
                                                 {.swap_axes = true},
                                                 {.mirror_y = true, .swap_axes = true},
                                                 {.mirror_x = true, .mirror_y = true, .swap_axes = true},
                                                 {.mirror_x = true, .swap_axes = true}}};
  const Numbers numbers{tiff, Numbers{tiff}.at(0, 1) == 'M'};
  const std::uint64_t directory = numbers.at(4, 4);
  for (std::uint32_t index = 0; index < numbers.at(directory, 2); ++index) {
    const std::uint64_t entry = directory + 2 + index * entry_bytes;
    const std::uint32_t value = numbers.at(entry + 8, 2);
    if (numbers.at(entry, 2) == orientation_tag && value - 1 < by_value.size()) return by_value[value - 1];
  }
  return {};
}

}  // namespace

Orientation jpeg_orientation(std::span<const std::byte> file) {
  constexpr std::uint32_t start_of_image = 0xFFD8;
  constexpr std::uint32_t start_of_scan = 0xFFDA;
  constexpr std::uint32_t application_1 = 0xFFE1;
  constexpr std::uint32_t exif = 0x45786966;
  constexpr std::size_t tiff_at = 10;  // after the marker, the length and "Exif\0\0"
  const Numbers numbers{file};
  if (numbers.at(0, 2) != start_of_image) return {};
  for (std::size_t at = 2; at + tiff_at < file.size() && numbers.at(at, 2) != start_of_scan;
       at += 2 + numbers.at(at + 2, 2)) {
    if (numbers.at(at, 2) == application_1 && numbers.at(at + 4, 4) == exif)
      return tiff_orientation(file.subspan(at + tiff_at));
  }
  return {};
}

}  // namespace tyne::command
