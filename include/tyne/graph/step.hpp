// One node of a graph, ready to run. The compile-time and the run-time executor both work from these.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "tyne/kernels/kernel.hpp"
#include "tyne/ops/operator.hpp"

namespace tyne {

/// The memory of one instance of a network.
struct Memory {
  std::byte* prepared;  ///< packed weights and folded constants; read-only once they are written
  std::byte* arena;
};

/// Where a tensor's values are.
struct Place {
  enum class Region : std::uint8_t { constant, prepared, arena };

  Region region = Region::constant;
  std::uint64_t offset = 0;
  const void* constant = nullptr;

  [[nodiscard]] void* in(Memory memory) const {
    // Operators take one array of pointers, and write only to their outputs, which are never constants.
    if (region == Region::constant) return const_cast<void*>(constant);
    return (region == Region::arena ? memory.arena : memory.prepared) + offset;
  }

  friend constexpr bool operator==(const Place&, const Place&) = default;
};

struct Step {
  enum class Role : std::uint8_t {
    runs,    ///< in every inference
    folded,  ///< once, beforehand
    alias,   ///< never: its output is its input's memory
  };

  ops::Operator op{};
  kernels::Kernel kernel{};
  Role role = Role::runs;
  std::string_view name{};        ///< of its first output
  std::size_t first_operand = 0;  ///< in the schedule's lists; the inputs, then the outputs
  std::size_t inputs = 0;
  std::size_t outputs = 0;
  std::uint64_t packed = 0;   ///< offset in the prepared memory
  std::uint64_t scratch = 0;  ///< offset in the arena
  std::uint64_t state = 0;    ///< offset in the arena

  /// `infos` is the whole schedule's list.
  [[nodiscard]] constexpr ops::Site site(const TensorInfo* infos) const {
    return {{infos + first_operand, inputs}, {infos + first_operand + inputs, outputs}};
  }

  /// `data` holds the addresses of this step's operands.
  [[nodiscard]] ops::Call call(const TensorInfo* infos, void* const* data, Memory memory) const {
    return {site(infos), data, memory.arena + scratch, memory.arena + state};
  }
  [[nodiscard]] kernels::Buffers buffers(void* const* data, Memory memory) const {
    return {data, data[inputs], memory.prepared + packed, memory.arena + scratch, memory.arena + state};
  }

  [[nodiscard]] constexpr bool needs_packing() const { return kernels::needs_of(kernel).packed_bytes > 0; }
};

}  // namespace tyne
