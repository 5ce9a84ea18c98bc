// Prints the most multiply-adds a second that a core does with the flags' target: a full tile, on data in its cache.
#include <algorithm>
#include <array>
#include <chrono>
#include <cstdint>
#include <cstdio>

#include "tyne/simd/native.hpp"

namespace {

using namespace tyne;
using T = simd::Native;

constexpr int rows = T::traits.tile_rows;
constexpr std::size_t vectors = T::traits.tile_vectors;
constexpr int rounds = 100'000;

template <class Sum, simd::Lane E>
[[gnu::noinline]] Sum multiply(const E* data) {
  std::array<simd::Vector<T, E>, vectors> weights;
  std::array<Sum, rows * vectors> sums;
  TYNE_UNROLL
  for (std::size_t v = 0; v < vectors; ++v) weights[v] = T::load(data + v);
  TYNE_UNROLL
  for (std::size_t i = 0; i < sums.size(); ++i) sums[i] = Sum(i);
  for (int round = 0; round < rounds; ++round) {
    const E* const operands = &simd::from_memory(*data);
    simd::unroll<4 * rows>([&](auto step) TYNE_INLINE_LAMBDA {
      constexpr std::size_t row = step % rows;
      T::multiply_add_row<step / rows>(&sums[row * vectors], T::load_quad(operands + 16 * row), weights);
    });
  }
  Sum total(0);
  TYNE_UNROLL
  for (const Sum& sum : sums) total = total + sum;
  return total;
}

template <class Sum, simd::Lane E>
double best_rate(int operands_in_a_word) {
  using Clock = std::chrono::steady_clock;
  alignas(64) std::array<E, 256> data;
  data.fill(1);
  Clock::duration least = Clock::duration::max();
  for (int trial = 0; trial < 200; ++trial) {
    const Clock::time_point start = Clock::now();
    const Sum total = multiply<Sum>(&simd::from_memory(data[0]));
    asm volatile("" : : "m"(total));
    least = std::min(least, Clock::now() - start);
  }
  return 4.0 * rows * vectors * T::traits.lanes * operands_in_a_word * rounds /
         std::chrono::duration<double>(least).count();
}

}  // namespace

int main() {
  std::printf("{\"float\": %g, \"integer\": %g}\n", best_rate<T::Floats, float>(1),
              best_rate<T::Ints, std::uint8_t>(4 / T::traits.operand_bytes()));
}
