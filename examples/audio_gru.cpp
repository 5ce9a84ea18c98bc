// A GRU that takes audio one sample at a time, with no heap. Its weights make it an envelope follower.
#include <cmath>
#include <cstdio>

#include "tyne/network/streaming.hpp"
#include "tyne/tyne.hpp"

namespace {

using Sample = tyne::Tensor<float, 1, 1>;

// Two units, for the two half waves, in each of the gates r, z and n. A unit's update gate lets a
// sample in when it has the unit's sign, and otherwise nearly holds the state.
constexpr tyne::Tensor<float, 6, 1> input_weights{0, 0, -8, 8, 1, -1};
constexpr tyne::Tensor<float, 6, 2> recurrent_weights{};
constexpr tyne::Tensor<float, 6> bias{0, 0, 6, 6, 0, 0};
constexpr tyne::Tensor<float, 1, 2> mix_weights{0.5F, 0.5F};

constexpr auto cell = tyne::gru(input_weights, recurrent_weights, bias);
constexpr auto mix = tyne::dense(mix_weights);
using Follower = tyne::Network<[](auto sample) { return mix(cell(sample)); }, Sample>;

float level_after_tone(Follower& follower, float amplitude) {
  float level = 0;
  for (int time = 0; time < 100; ++time) {
    level = follower(Sample{amplitude * std::sin(0.3F * static_cast<float>(time))})(0, 0);
  }
  return level;
}

}  // namespace

int main() {
  Follower follower;
  const float tone = level_after_tone(follower, 0.8F);
  const float fading = level_after_tone(follower, 0);
  follower.reset();
  std::printf("tone %.2f, then silence %.2f, after reset %.2f\n", tone, fading, level_after_tone(follower, 0));
}
