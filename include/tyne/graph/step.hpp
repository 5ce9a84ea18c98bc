// One node of a graph, ready to run. The compile-time and the run-time executor both work from these.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "tyne/graph/graph.hpp"
#include "tyne/kernels/kernel.hpp"
#include "tyne/ops/operator.hpp"

namespace tyne {

/// The memory of one instance of a network.
struct Memory {
  std::byte* prepared;  ///< packed weights and folded constants; read-only once they are written
  std::byte* arena;
  const void* weights = nullptr;  ///< a typed network's own, while it is constructed
  ops::Fault* fault = nullptr;
};

/// Where a tensor's values, or a step's packed data, are.
struct Place {
  enum class Region : std::uint8_t { constant, supplied, prepared, arena };

  Region region = Region::constant;
  std::uint64_t offset = 0;
  const void* constant = nullptr;
  const Supply* supply = nullptr;

  [[nodiscard]] TYNE_INLINE void* in(Memory memory) const {
    if (region == Region::arena) return memory.arena + offset;
    if (region == Region::prepared) return memory.prepared + offset;
    // Operators take one array of pointers, and write only to their outputs, which are never constants.
    if (region == Region::constant) return const_cast<void*>(constant);
    return memory.weights != nullptr ? const_cast<void*>(supply->locate(memory.weights)) : nullptr;
  }

  friend constexpr bool operator==(const Place&, const Place&) = default;
};

struct Step {
  enum class Role : std::uint8_t {
    runs,    ///< in every inference
    folded,  ///< once, beforehand
    resets,  ///< beforehand, and at every reset
    alias,   ///< never: its output is its input's memory
  };

  ops::Operator op{};
  kernels::Kernel kernel{};
  Role role = Role::runs;
  Planning planning = Planning::speed;
  std::string_view name{};        ///< of its first output
  std::size_t first_operand = 0;  ///< in the schedule's lists; the inputs, then the outputs
  std::size_t inputs = 0;
  std::size_t outputs = 0;
  std::size_t inputs_read = inputs;  ///< as it runs; the others are in its packed data
  Place packed{};
  bool is_twin = false;       ///< an earlier step has packed the same data
  std::uint64_t scratch = 0;  ///< offset in the arena
  std::uint64_t state = 0;    ///< offset in the arena
  int parts = 1;              ///< at most, for threads
  std::size_t part_scratch_bytes = 0;
  /// When the output takes over the first input's memory and needs a head start, the input first moves
  /// from the output's place to its own. This is its size then, and otherwise zero.
  std::size_t moved_bytes = 0;

  /// `infos` is the whole schedule's list.
  [[nodiscard]] constexpr ops::Site site(const TensorInfo* infos) const {
    return {{infos + first_operand, inputs}, {infos + first_operand + inputs, outputs}, true, planning};
  }

  [[nodiscard]] constexpr bool needs_packing() const { return packed.region == Place::Region::prepared && !is_twin; }

  // `data` holds the addresses of this step's operands.

  [[nodiscard]] ops::Call call(const TensorInfo* infos, void* const* data, Memory memory) const {
    return {site(infos), data, memory.arena + scratch, memory.arena + state, memory.fault};
  }

  /// Also moves the input where the kernel expects it.
  [[nodiscard]] TYNE_INLINE kernels::Buffers set_up(void* const* data, Memory memory) const {
    if (moved_bytes > 0) std::memmove(data[0], data[inputs], moved_bytes);
    return {data, data[inputs], static_cast<const std::byte*>(packed.in(memory)), memory.arena + scratch,
            memory.arena + state};
  }
};

}  // namespace tyne
