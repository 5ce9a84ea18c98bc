// The definitions behind `prepare`.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "tyne/graph/scheduler.hpp"
#include "tyne/runtime/prepare.hpp"  // NOLINT(misc-header-include-cycle): either may be included first
#include "tyne/runtime/sharing.hpp"
#include "tyne/runtime/tabulate.hpp"
#include "tyne/runtime/targets.hpp"

namespace tyne::detail {

inline Result<const kernels::Table*> choose_target(const Options& options) {
  if (options.backend == Backend::reference) return nullptr;
  std::string names;
  for (const kernels::Table* const target : available_targets()) {
    if (options.instruction_set.empty() || options.instruction_set == target->traits.name) return target;
    names += to_text(names.empty() ? "" : ", ", target->traits.name);
  }
  return fail("the instruction set '", options.instruction_set, "' is not available here, only ", names);
}

inline Status check_roots(const Graph& graph) {
  std::vector<ValueId> ids = graph.inputs;
  ids.insert(ids.end(), graph.outputs.begin(), graph.outputs.end());
  for (const Variable& variable : graph.variables)
    ids.insert(ids.end(), {variable.value, variable.initial, variable.next});
  for (const ValueId id : ids) {
    if (id >= graph.values.size()) return fail("the graph has no value ", id);
    TYNE_TRY(check_size(graph.values[id].info));
  }
  for (const Variable& variable : graph.variables) {
    const TensorInfo& held = graph.values[variable.value].info;
    const TensorInfo& next = graph.values[variable.next].info;
    if (next.type != held.type || next.shape != held.shape) {
      return fail("variable '", graph.values[variable.value].name, "' is ", held, ", but is given ", next);
    }
  }
  return {};
}

inline std::vector<PortName> complete(std::vector<PortName> names, const Graph& graph,
                                      const std::vector<ValueId>& ids) {
  while (names.size() < ids.size()) names.push_back({graph.values[ids[names.size()]].name});
  names.resize(ids.size());
  return names;
}

inline void run_any_reference(const ops::Operator& op, const ops::Call& call) {
  std::visit([&](const auto& chosen) { ops::run_reference(chosen, call); }, op);
}

/// Folds constants and packs weights.
inline Status fill_prepared(Program& program) {
  const Schedule& schedule = program.schedule;
  Result<AlignedBuffer> prepared = AlignedBuffer::allocate(schedule.prepared_bytes);
  TYNE_TRY(prepared);
  program.prepared = *std::move(prepared);
  // Only the scratch of folded steps is ever touched.
  const Result<AlignedBuffer> arena = AlignedBuffer::allocate(schedule.arena_bytes);
  TYNE_TRY(arena);

  ops::Fault fault;
  const Memory memory{program.prepared.data(), arena->data(), nullptr, &fault};
  std::vector<void*> addresses(schedule.places.size());
  program.locate(memory, addresses.data());
  for (const Step& step : schedule.steps) {
    const ops::Call call = step.call(schedule.infos.data(), &addresses[step.first_operand], memory);
    if (step.role == Step::Role::folded) program.run_reference(step.op, call);
    if (program.target != nullptr && step.needs_packing()) {
      std::byte* const packed = memory.prepared + step.packed.offset;
      std::visit([&](const auto& op) { ops::pack(op, step.kernel, call, program.target->traits, packed); }, step.op);
    }
    if (fault) return explain(step, fault);
  }
  return {};
}

// NOLINTBEGIN(misc-definitions-in-headers): inline, or included by one file of tyne::engine

TYNE_ENGINE_FUNCTION Result<std::shared_ptr<const Program>> make_program(OwningGraph source, const Options& options) {
  Graph& graph = source.graph;
  const auto target = choose_target(options);
  TYNE_TRY(target);
  TYNE_TRY(check_roots(graph));
  if (graph.nodes.size() > options.limits.nodes) {
    return fail("the model has ", graph.nodes.size(), " nodes, over the limit of ", options.limits.nodes);
  }

  auto program = std::make_shared<Program>();
  program->input_names = complete(std::move(source.input_names), graph, graph.inputs);
  program->output_names = complete(std::move(source.output_names), graph, graph.outputs);
  program->target = *target;
  program->run_reference = run_any_reference;
  program->loop_iterations = options.limits.loop_iterations;
  program->keep_alive = std::move(source.keep_alive);

  simplify_and_tabulate(graph);
  const std::vector<std::uint8_t> varies = varying_values(graph);
  for (const Variable& variable : graph.variables) {
    if (varies[variable.initial] != 0) return fail("a variable's initial value must be a constant");
  }
  share_constants(graph);
  ScheduleOptions scheduling{.planning = options.planning, .threads = options.threads ? options.threads->size() : 1};
  if (*target != nullptr) {
    scheduling.target = (*target)->traits;
    scheduling.target->rounds_to_halves = options.float16_arithmetic && (*target)->has_halves;
  }
  program->schedule = Scheduler<>(graph, scheduling).schedule();
  // Waking a thread takes longer than it could save a small model.
  constexpr std::int64_t least_shared_work = 8'000'000;
  if (program->schedule.shared_work >= least_shared_work) program->team = options.threads;
  TYNE_TRY(check_memory(program->schedule, options.limits.memory_bytes));
  TYNE_TRY(fill_prepared(*program));
  return program;
}

TYNE_ENGINE_FUNCTION Status evaluate(const ops::Operator& op, const ops::Site& site, std::span<void* const> data) {
  const kernels::Needs needs = std::visit([&](const auto& chosen) { return ops::reference_needs(chosen, site); }, op);
  const Result<AlignedBuffer> scratch = AlignedBuffer::allocate(needs.scratch_bytes);
  TYNE_TRY(scratch);
  ops::Fault fault;
  run_any_reference(op, {site, data.data(), scratch->data(), nullptr, &fault});
  if (fault) return fail(ops::name_of(op), ": ", fault);
  return {};
}

// NOLINTEND(misc-definitions-in-headers)

}  // namespace tyne::detail
