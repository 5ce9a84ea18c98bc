// The part of preparing a model that `tyne compile` does for the program that includes its header.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "tyne/runtime.hpp"

namespace tyne::command {

/// Simplifies the graph, and turns whatever depends on constants alone into constants.
Status evaluate_constants(OwningGraph& source, const Limits& limits);

struct PackedModel {
  std::vector<std::vector<std::byte>> steps;  ///< those that have packed data, in order
  std::vector<bool> is_read;                  ///< by ValueId: running still needs the value itself
  std::uint32_t fingerprint;
};

/// For a graph that has been through `evaluate_constants`.
Result<PackedModel> pack_for(const Graph& graph, const simd::Traits& target, Planning planning, const Limits& limits);

}  // namespace tyne::command
