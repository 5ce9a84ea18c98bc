// Runs a model on one golden case. TYNE_CASE is the folder with its input0.npy and output0.npy.
#include <cstdint>
#include <cstring>

#include "board.hpp"
#include "model.hpp"

asm(".section .rodata.golden_case\n"
    "golden_input: .incbin \"" TYNE_CASE
    "/input0.npy\"\n"
    "golden_output: .incbin \"" TYNE_CASE
    "/output0.npy\"\n"
    "golden_end: .size golden_input, golden_end - golden_input\n"
    ".text");

// An array's values are the last bytes of its file.
extern "C" const std::uint8_t golden_output[], golden_end[];  // NOLINT(*-avoid-c-arrays)

namespace {

model::Network network;

const void* before(const void* end, std::size_t bytes) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): to the compiler, `end` is the start of an object
  return reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(end) - bytes);
}

}  // namespace

int board::run() {
  std::memcpy(network.input().data(), before(golden_output, sizeof(model::Input0)), sizeof(model::Input0));
  const bool is_right =
      std::memcmp(network.run().data(), before(golden_end, sizeof(model::Output0)), sizeof(model::Output0)) == 0;
  print(is_right ? "right\n" : "wrong\n");
  print("RAM bytes: ", ram_used());
  return is_right ? 0 : 1;
}
