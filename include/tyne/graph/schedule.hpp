// From a graph to steps: chooses each node's kernel and gives every tensor its place.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <variant>
#include <vector>

#include "tyne/graph/graph.hpp"
#include "tyne/graph/passes.hpp"
#include "tyne/graph/planner.hpp"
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
};

struct ScheduleOptions {
  std::optional<simd::Traits> target{};  ///< without one, every step runs its reference loop
  bool keep_inputs = true;               ///< otherwise a run may overwrite them
};

namespace detail {

/// Until the arena is planned, an offset into it is the index of a block.
class Scheduler {
 public:
  constexpr Scheduler(const Graph& graph, const ScheduleOptions& options)
      : graph_(graph), options_(options), places_(graph.values.size()) {}

  constexpr Schedule schedule() && {
    for (ValueId id = 0; id < places_.size(); ++id) places_[id].constant = graph_.values[id].data;
    for (const ValueId input : graph_.inputs) places_[input] = {Place::Region::arena, add_block(bytes_of(input))};
    for (const auto* list : {&graph_.inputs, &graph_.outputs}) list_operands(*list);
    result_.steps.reserve(graph_.nodes.size());
    for (const Node& node : graph_.nodes) result_.steps.push_back(make_step(node));
    keep_until_now(graph_.outputs);
    if (options_.keep_inputs) keep_until_now(graph_.inputs);

    result_.arena_bytes = result_.state_bytes + plan_arena(blocks_);
    for (Block& block : blocks_) block.offset += result_.state_bytes;
    for (const ValueId id : operands_) {
      result_.places.push_back(places_[id]);
      if (varies(id)) result_.places.back().offset = blocks_[places_[id].offset].offset;
    }
    for (Step& step : result_.steps) step.scratch = step.scratch == no_block ? 0 : blocks_[step.scratch].offset;
    return std::move(result_);
  }

 private:
  static constexpr std::uint64_t no_block = ~std::uint64_t{0};

  constexpr Step make_step(const Node& node) {
    Step step{.op = node.op,
              .role = node.folded ? Step::Role::folded : Step::Role::runs,
              .name = graph_.values[node.outputs[0]].name,
              .first_operand = operands_.size(),
              .inputs = node.inputs.size(),
              .outputs = node.outputs.size(),
              .scratch = no_block};
    list_operands(node.inputs);
    list_operands(node.outputs);
    keep_until_now(node.inputs);
    if (std::holds_alternative<ops::Reshape>(node.op)) {
      step.role = Step::Role::alias;
      places_[node.outputs[0]] = places_[node.inputs[0]];
      return step;
    }
    for (const ValueId output : node.outputs) {
      places_[output] = node.folded ? Place{Place::Region::prepared, add_prepared(bytes_of(output))}
                                    : Place{Place::Region::arena, add_block(bytes_of(output))};
    }
    const kernels::Needs needs = choose_kernel(node, step);
    step.packed = add_prepared(needs.packed_bytes);
    step.state = result_.state_bytes;
    result_.state_bytes += kernels::round_up(needs.state_bytes, kernels::alignment);
    if (needs.scratch_bytes > 0) step.scratch = add_block(needs.scratch_bytes);
    return step;
  }

  constexpr kernels::Needs choose_kernel(const Node& node, Step& step) const {
    ops::Site site = step.site(result_.infos.data());
    site.constant_parameters =
        std::none_of(node.inputs.begin() + 1, node.inputs.end(), [&](ValueId id) { return varies(id); });
    return std::visit(
        [&](const auto& op) -> kernels::Needs {
          if (options_.target && !node.folded) step.kernel = ops::choose_kernel(op, site, *options_.target);
          if (kernels::is_tuned(step.kernel)) return kernels::needs_of(step.kernel);
          return ops::reference_needs(op, site);
        },
        node.op);
  }

  constexpr void list_operands(const std::vector<ValueId>& ids) {
    for (const ValueId id : ids) {
      operands_.push_back(id);
      result_.infos.push_back(graph_.values[id].info);
    }
  }

  constexpr void keep_until_now(const std::vector<ValueId>& ids) {
    for (const ValueId id : ids) {
      if (varies(id)) blocks_[places_[id].offset].last = now();
    }
  }

  constexpr std::uint64_t add_block(std::uint64_t bytes) {
    blocks_.push_back({kernels::round_up(bytes, kernels::alignment), now(), now()});
    return blocks_.size() - 1;
  }

  constexpr std::uint64_t add_prepared(std::uint64_t bytes) {
    return std::exchange(result_.prepared_bytes, result_.prepared_bytes + kernels::round_up(bytes, kernels::alignment));
  }

  [[nodiscard]] constexpr std::size_t now() const { return result_.steps.size(); }
  [[nodiscard]] constexpr std::uint64_t bytes_of(ValueId id) const { return graph_.values[id].info.bytes(); }
  [[nodiscard]] constexpr bool varies(ValueId id) const { return places_[id].region == Place::Region::arena; }

  const Graph& graph_;
  ScheduleOptions options_;
  std::vector<Place> places_;  ///< by ValueId
  std::vector<ValueId> operands_;
  std::vector<Block> blocks_;
  Schedule result_;
};

}  // namespace detail

/// Simplifies the graph and plans it.
constexpr Schedule make_schedule(Graph graph, const ScheduleOptions& options) {
  simplify(graph);
  return detail::Scheduler(graph, options).schedule();
}

}  // namespace tyne
