// From a graph to a Model.
#pragma once

#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "tyne/graph/graph.hpp"
#include "tyne/runtime/linkage.hpp"
#include "tyne/runtime/model.hpp"
#include "tyne/runtime/options.hpp"

namespace tyne {

/// A graph with the owners of whatever it borrows. Anything else must outlive the model.
struct OwningGraph {
  Graph graph;
  std::vector<std::shared_ptr<const void>> keep_alive{};
  // Where these are missing, a port has the name of its value.
  std::vector<PortName> input_names{};
  std::vector<PortName> output_names{};
};

namespace detail {

TYNE_ENGINE_FUNCTION Result<std::shared_ptr<const Program>> make_program(OwningGraph source, const Options& options);

/// Runs an operator that `infer` has accepted on its reference loop. `data` holds the inputs, then the outputs.
TYNE_ENGINE_FUNCTION Status evaluate(const ops::Operator& op, const ops::Site& site, std::span<void* const> data);

}  // namespace detail

/// Simplifies and plans the graph, and packs its weights.
inline Result<Model> prepare(OwningGraph source, const Options& options = {}) {
  Result<std::shared_ptr<const detail::Program>> program = detail::make_program(std::move(source), options);
  TYNE_TRY(program);
  return Model::instantiate(*std::move(program));
}

}  // namespace tyne

#ifndef TYNE_COMPILED
#include "tyne/runtime/prepare_impl.hpp"
#endif
