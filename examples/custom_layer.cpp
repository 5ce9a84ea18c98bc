// Two layers that the library does not have, written without editing it.
#include <algorithm>
#include <cstdint>
#include <cstdio>

#include "tyne/tyne.hpp"

namespace {

using namespace tyne;

/// Element-wise: the lambda builds one expression, which runs as one vector loop.
constexpr auto decibels = [](auto real, auto imaginary) {
  return map([](auto a, auto b) { return 4.3429F * log(a * a + b * b + 1e-12F); }, real, imaginary);
};

/// Anything else: the lambda gets views of the output and the inputs.
constexpr auto arg_max = [](auto values) {
  return custom<Tensor<std::int32_t>>(
      [](auto index, auto in) {
        index() = static_cast<std::int32_t>(std::max_element(in.begin(), in.end()) - in.begin());
      },
      values);
};

constexpr auto loudest = [](auto real, auto imaginary) {
  const auto levels = decibels(real, imaginary);
  return std::tuple(arg_max(levels), levels);
};

}  // namespace

int main() {
  using Spectrum = Tensor<float, 4>;
  Network<loudest, Spectrum, Spectrum> network;
  const auto [band, levels] = network(Spectrum{1, 0, -6, 2}, Spectrum{0, 3, 8, 2});
  std::printf("loudest band: %d, at %.1f dB\n", static_cast<int>(band()), levels(band()));
}
