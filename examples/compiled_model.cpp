// A model compiled to a header by tyne_add_model, run on a drawing of a 0. There is no parser and no file.
#include <cmath>
#include <cstdio>

#include "digits.hpp"

int main() {
  digits::Network network;
  const auto image = network.input();
  for (int y = 0; y < 28; ++y) {
    for (int x = 0; x < 28; ++x) {
      const double radius = std::hypot((y - 14) / 9.0, (x - 14) / 6.0);
      image(0, y, x, 0) = digits::Input0::value_type::from(std::abs(radius - 1) < 0.2 ? 1 : 0);
    }
  }
  const auto scores = network.run();
  for (int digit = 0; digit < 10; ++digit) std::printf("%d: %.2f\n", digit, static_cast<float>(scores(0, digit)));
}
