// Loads a model with the headers alone, and runs it on a drawing of a 1.
#include <cstdint>
#include <cstdio>

#include "tyne/parsers/load.hpp"

namespace {

int report(const tyne::Error& error) {
  std::puts(error.message().c_str());
  return 1;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) return report(tyne::fail("usage: load_model digits.tflite"));
  auto model = tyne::load(argv[1]);
  if (!model) return report(model.error());

  using Pixel = tyne::QInt8<1.0F / 255, -128>;
  tyne::Tensor<Pixel, 1, 28, 28, 1> image{};
  for (int y = 0; y < 28; ++y) {
    for (int x = 0; x < 28; ++x) image(0, y, x, 0) = Pixel::from(y > 3 && y < 24 && x > 12 && x < 16 ? 1 : 0);
  }

  const auto outputs = model->run(image);
  if (!outputs) return report(outputs.error());
  for (int digit = 0; digit < 10; ++digit) std::printf("%d: %.2f\n", digit, outputs->front().real(digit));
}
