// Classifies a drawing of a 7 on a microcontroller: weights in flash, one static arena, no heap.
#include <algorithm>

#include "board.hpp"
#include "digits.hpp"

namespace {

digits::Network network;

}  // namespace

int board::run() {
  using Pixel = digits::Input0::value_type;
  constexpr Pixel paper = Pixel::from(0);
  constexpr Pixel ink = Pixel::from(1);

  // Straight into the arena, so the image needs no buffer of its own.
  const auto image = network.input();
  for (int y = 0; y < 28; ++y) {
    for (int x = 0; x < 28; ++x) {
      const bool in_bar = y >= 6 && y < 9 && x >= 6 && x < 22;
      const bool in_stroke = y >= 6 && y < 25 && x + y / 2 >= 22 && x + y / 2 < 25;
      image(0, y, x, 0) = in_bar || in_stroke ? ink : paper;
    }
  }

  const auto scores = network.run();
  const auto* const best =
      std::max_element(scores.begin(), scores.end(), [](auto a, auto b) { return a.code < b.code; });
  print("digit: ", best - scores.begin());
  print("RAM bytes: ", ram_used());
  return 0;
}
