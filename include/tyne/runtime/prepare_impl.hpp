// The definition of `prepare`.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "tyne/graph/schedule.hpp"
#include "tyne/runtime/prepare.hpp"  // NOLINT(misc-header-include-cycle): either may be included first
#include "tyne/runtime/targets.hpp"

namespace tyne {

namespace detail {

inline Result<const kernels::Table*> choose_target(const Options& options) {
  if (options.backend == Backend::reference) return nullptr;
  std::string names;
  for (const kernels::Table* const target : available_targets()) {
    if (options.instruction_set.empty() || options.instruction_set == target->traits.name) return target;
    names += to_text(names.empty() ? "" : ", ", target->traits.name);
  }
  return fail("the instruction set '", options.instruction_set, "' is not available here, only ", names);
}

inline Result<std::vector<std::string_view>> names_of(const Graph& graph, const std::vector<ValueId>& ids) {
  std::vector<std::string_view> names;
  for (const ValueId id : ids) {
    if (id >= graph.values.size()) return fail("the graph has no value ", id);
    names.push_back(graph.values[id].name);
  }
  return names;
}

/// Folds constants and packs weights.
inline Status fill_prepared(Program& program) {
  const Schedule& schedule = program.schedule;
  Result<AlignedBuffer> prepared = AlignedBuffer::allocate(schedule.prepared_bytes);
  TYNE_TRY(prepared);
  program.prepared = *std::move(prepared);
  const Result<AlignedBuffer> scratch = AlignedBuffer::allocate(schedule.arena_bytes);
  TYNE_TRY(scratch);

  const Memory memory{program.prepared.data(), scratch->data()};
  const std::vector<void*> addresses = program.addresses(memory);
  for (const Step& step : schedule.steps) {
    const ops::Call call = step.call(schedule.infos.data(), &addresses[step.first_operand], memory);
    if (step.role == Step::Role::folded) program.run_reference(step.op, call);
    if (program.target == nullptr || !step.needs_packing()) continue;
    std::visit(
        [&](const auto& op) { ops::pack(op, call, program.target->traits, memory.prepared + step.packed.offset); },
        step.op);
  }
  return {};
}

}  // namespace detail

// NOLINTNEXTLINE(misc-definitions-in-headers): inline, or included by one file of tyne::engine
TYNE_ENGINE_FUNCTION Result<Model> prepare(OwningGraph source, const Options& options) {
  const auto target = detail::choose_target(options);
  TYNE_TRY(target);
  auto input_names = detail::names_of(source.graph, source.graph.inputs);
  TYNE_TRY(input_names);
  auto output_names = detail::names_of(source.graph, source.graph.outputs);
  TYNE_TRY(output_names);

  ScheduleOptions scheduling{.planning = options.planning};
  if (*target != nullptr) scheduling.target = (*target)->traits;
  auto program = std::make_shared<detail::Program>();
  program->schedule = make_schedule(std::move(source.graph), scheduling);
  program->input_names = *std::move(input_names);
  program->output_names = *std::move(output_names);
  program->target = *target;
  program->run_reference = [](const ops::Operator& op, const ops::Call& call) {
    std::visit([&](const auto& chosen) { ops::run_reference(chosen, call); }, op);
  };
  program->keep_alive = std::move(source.keep_alive);

  TYNE_TRY(check_memory(program->schedule, options.max_memory_bytes));
  TYNE_TRY(detail::fill_prepared(*program));
  return Model::instantiate(std::move(program));
}

}  // namespace tyne
