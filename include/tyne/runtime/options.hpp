// How a graph is prepared, and how large it may be.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

#include "tyne/kernels/buffers.hpp"
#include "tyne/runtime/team.hpp"

namespace tyne {

enum class Backend : std::uint8_t {
  cpu,        ///< tuned kernels, and the reference loop of any operator that has none
  reference,  ///< plain loops that define the answer
};

/// A model that needs more is refused.
struct Limits {
  std::uint64_t memory_bytes = std::uint64_t{4} << 30;  ///< arena, packed weights and expanded constants together
  std::size_t nodes = 1'000'000;                        ///< with loops unrolled
  int nesting = 16;                                     ///< of branches and loops
  std::int64_t loop_iterations = 1'000'000;             ///< in one run, of all loops together
};

struct Options {
  Backend backend = Backend::cpu;
  Planning planning = Planning::speed;
  bool float16_arithmetic = false;  ///< for float convolutions and dense layers, where the processor has it
  std::string instruction_set{};    ///< one of `available_targets()`; empty for the best
  std::shared_ptr<Team> threads{};  ///< from tyne/threads.hpp; without any, a run keeps to its caller's thread
  Limits limits{};
};

}  // namespace tyne
