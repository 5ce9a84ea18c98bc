#include "ahead_of_time.hpp"

#include <algorithm>
#include <memory>
#include <utility>
#include <variant>

#include "tyne/graph/scheduler.hpp"
#include "tyne/runtime/tabulate.hpp"

namespace tyne::command {

Status evaluate_constants(OwningGraph& source, const Limits& limits) {
  Graph& graph = source.graph;
  simplify_and_tabulate(graph);
  Graph constants{.values = graph.values, .nodes = {}, .inputs = {}, .outputs = {}};
  for (const Node& node : graph.nodes) {
    if (!node.folded) continue;
    constants.nodes.push_back(node);
    constants.outputs.insert(constants.outputs.end(), node.outputs.begin(), node.outputs.end());
  }
  Result<Model> evaluated = prepare({constants, source.keep_alive}, {.backend = Backend::reference, .limits = limits});
  TYNE_TRY(evaluated);
  const auto owner = std::make_shared<Model>(*std::move(evaluated));
  source.keep_alive.push_back(owner);
  for (std::size_t i = 0; i < constants.outputs.size(); ++i)
    graph.values[constants.outputs[i]].data = owner->outputs()[i].data();
  std::erase_if(graph.nodes, [](const Node& node) { return node.folded; });
  return {};
}

Result<PackedModel> pack_for(const Graph& graph, const simd::Traits& target, Planning planning, const Limits& limits) {
  const Schedule schedule = make_schedule(graph, {.target = target, .planning = planning, .keep_inputs = false});
  TYNE_TRY(check_memory(schedule, limits.memory_bytes));
  PackedModel model{{}, std::vector<bool>(graph.values.size()), schedule.fingerprint};
  for (const ValueId output : graph.outputs) model.is_read[output] = true;
  for (const Variable& variable : graph.variables)
    model.is_read[variable.initial] = model.is_read[variable.next] = true;
  for (std::size_t index = 0; index < graph.nodes.size(); ++index) {
    const Step& step = schedule.steps[index];
    const std::vector<ValueId>& inputs = graph.nodes[index].inputs;
    for (std::size_t i = 0; i < step.inputs_read; ++i) model.is_read[inputs[i]] = true;
    if (!step.needs_packing()) continue;

    // A packer reads only constants.
    std::vector<void*> data(step.inputs + step.outputs);
    std::ranges::transform(inputs, data.begin(), [&](ValueId id) { return const_cast<void*>(graph.values[id].data); });
    ops::Fault fault;
    const ops::Call call{step.site(schedule.infos.data()), data.data(), nullptr, nullptr, &fault};
    std::vector<std::byte>& packed = model.steps.emplace_back(kernels::needs_of(step.kernel).packed_bytes);
    std::visit([&](const auto& op) { ops::pack(op, step.kernel, call, target, packed.data()); }, step.op);
    if (fault) return detail::explain(step, fault);
    std::visit(
        [&](const auto& kernel) {
          if constexpr (requires { kernel.used_bytes(packed.data()); }) packed.resize(kernel.used_bytes(packed.data()));
        },
        step.kernel);
  }
  return model;
}

}  // namespace tyne::command
