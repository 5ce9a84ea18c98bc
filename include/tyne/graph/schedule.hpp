// A graph as steps, with a place for every tensor.
#pragma once

#include <cstdint>
#include <vector>

#include "tyne/graph/step.hpp"

namespace tyne {

struct Schedule {
  std::vector<Step> steps;
  // Two lists side by side: the graph's inputs, its outputs, then each step's operands.
  std::vector<TensorInfo> infos;
  std::vector<Place> places;
  std::uint64_t arena_bytes = 0;
  std::uint64_t state_bytes = 0;     ///< at the start of the arena
  std::uint64_t prepared_bytes = 0;  ///< at most; packing leaves out what it can
  std::int64_t shared_work = 0;      ///< of the steps that have several parts
  /// Equal for two schedules whose steps can read each other's packed data.
  std::uint32_t fingerprint = kernels::packed_format;
};

constexpr Status check_memory(const Schedule& schedule, std::uint64_t limit) {
  const std::uint64_t bytes = schedule.arena_bytes + schedule.prepared_bytes;
  if (bytes > limit) return fail("the model needs ", bytes, " bytes of memory, over the limit of ", limit);
  return {};
}

}  // namespace tyne
