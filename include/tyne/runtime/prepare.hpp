// From a graph to a Model.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "tyne/graph/graph.hpp"
#include "tyne/runtime/linkage.hpp"
#include "tyne/runtime/model.hpp"

namespace tyne {

enum class Backend : std::uint8_t {
  cpu,        ///< tuned kernels, and the reference loop of any operator that has none
  reference,  ///< plain loops that define the answer
};

struct Options {
  Backend backend = Backend::cpu;
  Planning planning = Planning::speed;
  std::string instruction_set{};                            ///< one of `available_targets()`; empty for the best
  std::uint64_t max_memory_bytes = std::uint64_t{4} << 30;  ///< arena and prepared weights together
};

/// A graph with the owners of whatever it borrows. Anything else must outlive the model.
struct OwningGraph {
  Graph graph;
  std::vector<std::shared_ptr<const void>> keep_alive{};
};

/// Simplifies and plans the graph, and packs its weights.
TYNE_ENGINE_FUNCTION Result<Model> prepare(OwningGraph source, const Options& options = {});

}  // namespace tyne

#ifndef TYNE_COMPILED
#include "tyne/runtime/prepare_impl.hpp"
#endif
