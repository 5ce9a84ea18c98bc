// Which way up a camera meant its JPEG to be.
#pragma once

#include <cstddef>
#include <span>

namespace tyne::command {

/// How to show the stored pixels: first mirror them, then swap the axes.
struct Orientation {
  bool mirror_x = false;
  bool mirror_y = false;
  bool swap_axes = false;
};

/// Upright for any file that does not say otherwise.
Orientation jpeg_orientation(std::span<const std::byte> file);

}  // namespace tyne::command
