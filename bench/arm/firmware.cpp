// Runs a compiled model as many times as the linker says.
#include <cstdint>

#include "board.hpp"
#include "model.hpp"

// Its address is the number, so that programs with different numbers are otherwise the same.
extern "C" const char run_count;

namespace {

model::Network network;

}  // namespace

int board::run() {
  // Varied inputs, as an addition has a slow path for some.
  std::uint32_t noise = 1;
  for (auto& value : network.input()) {
    noise = noise * 1664525 + 1013904223;
    value.code = static_cast<decltype(value.code)>(noise >> 24);
  }
  for (auto runs = reinterpret_cast<std::uintptr_t>(&run_count); runs > 0; --runs) network.run();
  return 0;
}
