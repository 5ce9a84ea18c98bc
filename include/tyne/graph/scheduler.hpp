// From a graph to steps: chooses each node's kernel and gives every tensor its place.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <variant>
#include <vector>

#include "tyne/graph/graph.hpp"
#include "tyne/graph/passes.hpp"
#include "tyne/graph/planner.hpp"
#include "tyne/graph/schedule.hpp"

namespace tyne {

struct ScheduleOptions {
  std::optional<simd::Traits> target{};  ///< without one, every step runs its reference loop
  Planning planning = Planning::speed;
  bool keep_inputs = true;                ///< otherwise a run may overwrite them
  std::span<const char* const> packed{};  ///< ahead of time, for the steps that need it, in order
  int threads = 1;
};

/// The most steps and operands that a graph's schedule can have.
struct ScheduleBounds {
  std::size_t steps = 0;
  std::size_t operands = 0;

  constexpr explicit ScheduleBounds(const Graph& graph) : operands(graph.inputs.size() + graph.outputs.size()) {
    for (const Node& node : graph.nodes) operands += node.inputs.size() + node.outputs.size();
    std::size_t copies = 0;
    for (const Value& value : graph.values) copies += value.is_supplied ? 1 : 0;
    if (!graph.variables.empty()) copies += 3 * graph.variables.size() + graph.outputs.size();
    steps = graph.nodes.size() + copies;
    operands += 2 * copies;
  }
};

namespace detail {

TYNE_WHEN_USED
class Scheduler {
 public:
  constexpr Scheduler(const Graph& graph, const ScheduleOptions& options)
      : graph_(graph), options_(options), storage_(graph.values.size()), slots_(storage_.data()) {
    const ScheduleBounds bounds(graph);
    result_.steps.reserve(bounds.steps);
    result_.infos.reserve(bounds.operands);
    result_.places.reserve(bounds.operands);
    operand_blocks_.reserve(bounds.operands);
    blocks_.reserve(graph.values.size() + bounds.steps);
  }

  constexpr Schedule schedule() && {
    trace_values();
    for (const ValueId input : graph_.inputs) give_block(input);
    for (const Variable& variable : graph_.variables) {
      home(variable.value).place = {.region = Place::Region::arena, .offset = add_state(info(variable.value).bytes())};
    }
    // The outputs have no places yet, but come early in the lists.
    for (const auto* list : {&graph_.inputs, &graph_.outputs}) {
      for (const ValueId id : *list) list_operand(id);
    }
    for (const Node& node : graph_.nodes) add_steps(node);
    for (const Variable& variable : graph_.variables) {
      for (const ValueId source : {variable.initial, variable.next}) keep_if_supplied(source);
      add_copy(Step::Role::resets, variable.initial, variable.value, home(variable.value).place);
      add_copy(Step::Role::runs, variable.next, variable.value, home(variable.value).place);
    }
    for (std::size_t operand = graph_.inputs.size(); const ValueId output : graph_.outputs) {
      keep_if_supplied(output);
      result_.places[operand] = place_of(output);
      operand_blocks_[operand++] = home(output).block;
    }
    place_blocks();
    return std::move(result_);
  }

 private:
  static constexpr std::size_t none = ~std::size_t{0};

  /// What is known of a value. A view, such as a reshape, shares the slot of its `source`.
  struct Slot {
    ValueId source = 0;
    std::size_t offset = 0;     ///< in the source
    std::size_t last_read = 0;  ///< the index of a node
    Place place{};
    std::size_t block = none;
    std::size_t step = 0;  ///< that computes it
    bool is_variable = false;
  };

  constexpr Slot& home(ValueId id) { return slots_[slots_[id].source]; }
  [[nodiscard]] constexpr const TensorInfo& info(ValueId id) const { return graph_.values[id].info; }

  constexpr void trace_values() {
    for (ValueId id = 0; const Value& value : graph_.values) {
      slots_[id] = {.source = id, .place = {.constant = value.data, .supply = value.supply}};
      if (value.is_supplied) slots_[id].place.region = Place::Region::supplied;
      ++id;
    }
    for (const Variable& variable : graph_.variables) slots_[variable.value].is_variable = true;
    for (std::size_t index = 0; const Node& node : graph_.nodes) {
      for (const ValueId input : node.inputs) home(input).last_read = index;
      for (const ValueId output : node.outputs) slots_[output].last_read = index;
      if (const std::optional<std::size_t> offset = view_offset(node)) {
        slots_[node.outputs[0]].source = slots_[node.inputs[0]].source;
        slots_[node.outputs[0]].offset = slots_[node.inputs[0]].offset + *offset;
      }
      ++index;
    }
    for (const ValueId output : graph_.outputs) home(output).last_read = graph_.nodes.size();
    for (const Variable& variable : graph_.variables) home(variable.next).last_read = graph_.nodes.size();
    if (!options_.keep_inputs) return;
    for (const ValueId input : graph_.inputs) home(input).last_read = graph_.nodes.size();
  }

  /// Where in its input a node's output is, if the node need not run. A part of a tensor keeps all of it alive, and a
  /// slice of a variable may be there to be a copy.
  constexpr std::optional<std::size_t> view_offset(const Node& node) {
    if (std::holds_alternative<ops::Reshape>(node.op)) return 0;
    const bool is_slice = std::holds_alternative<ops::Slice>(node.op);
    if (is_slice ? options_.planning != Planning::speed : !std::holds_alternative<ops::Transpose>(node.op))
      return std::nullopt;
    if (node.folded || home(node.inputs[0]).is_variable) return std::nullopt;
    const ops::Site site{{&info(node.inputs[0]), 1}, {&info(node.outputs[0]), 1}};
    return (is_slice ? std::get<ops::Slice>(node.op).lower(site) : std::get<ops::Transpose>(node.op).lower(site))
        .offset_in_place();
  }

  /// Until `place_blocks`, an offset in the arena counts from the start of a block.
  constexpr Place place_of(ValueId id) {
    Place place = home(id).place;
    place.offset += slots_[id].offset;
    return place;
  }

  constexpr void add_steps(const Node& node) {
    Step step{.op = node.op,
              .role = node.folded ? Step::Role::folded : Step::Role::runs,
              .planning = options_.planning,
              .name = graph_.values[node.outputs[0]].name,
              .inputs = node.inputs.size(),
              .outputs = node.outputs.size(),
              .scratch = none};
    if (slots_[node.outputs[0]].source != node.outputs[0]) step.role = Step::Role::alias;
    const kernels::Needs needs = step.role == Step::Role::alias ? kernels::Needs{} : choose_kernel(node, step);
    if (needs.packed_bytes > 0 && !needs.reads_all_inputs) step.inputs_read = 1;
    if (options_.threads > 1) divide(step, needs);
    for (std::size_t i = 0; step.role == Step::Role::runs && i < step.inputs_read; ++i)
      keep_if_supplied(node.inputs[i]);

    step.first_operand = result_.places.size();
    for (const ValueId input : node.inputs) list_operand(input);
    const bool overlaps =
        needs.lead && (step.parts == 1 || needs.parts_may_overlap) && take_over_input(node, *needs.lead, step);
    for (const ValueId output : node.outputs) {
      if (step.role == Step::Role::folded) home(output).place = add_prepared(info(output).bytes());
      if (step.role == Step::Role::runs && !overlaps) give_block(output);
      list_operand(output);
    }
    give_memory(node, step, needs);
    slots_[node.outputs[0]].step = result_.steps.size();
    result_.steps.push_back(step);
    ++now_;
  }

  constexpr kernels::Needs choose_kernel(const Node& node, Step& step) {
    site_infos_.clear();
    bool constant_parameters = true;
    for (const ValueId input : node.inputs) {
      constant_parameters =
          constant_parameters && (site_infos_.empty() || home(input).place.region != Place::Region::arena);
      site_infos_.push_back(info(input));
    }
    for (const ValueId output : node.outputs) site_infos_.push_back(info(output));
    ops::Site site = step.site(site_infos_.data());
    site.constant_parameters = constant_parameters;
    return std::visit(
        [&](const auto& op) -> kernels::Needs {
          if (options_.target && !node.folded) step.kernel = ops::choose_kernel(op, site, *options_.target);
          if (kernels::is_tuned(step.kernel)) return kernels::needs_of(step.kernel);
          return ops::reference_needs(op, site);
        },
        node.op);
  }

  /// Handing a part to another thread, and fetching its results, takes about a microsecond.
  constexpr void divide(Step& step, const kernels::Needs& needs) {
    constexpr std::int64_t least_work = 100'000;
    if (needs.work < 2 * least_work || !options_.target || !kernels::has_parts(*options_.target)) return;
    step.parts = static_cast<int>(std::min<std::int64_t>(needs.work / least_work, options_.threads));
    step.part_scratch_bytes = kernels::round_up(needs.scratch_bytes, kernels::alignment);
    result_.shared_work += std::min(needs.work, std::int64_t{1} << 32);
  }

  /// Gives the output the memory of a first input that is read here for the last time, if that pays.
  constexpr bool take_over_input(const Node& node, std::uint64_t lead, Step& step) {
    const Slot& input = home(node.inputs[0]);
    if (input.block == none || input.last_read != now_) return false;
    const auto is_part = [&](ValueId id) {
      return &home(id) == &input && info(id).bytes() != info(slots_[id].source).bytes();
    };
    if (std::any_of(node.inputs.begin(), node.inputs.end(), is_part)) return false;
    lead = kernels::round_up(lead, kernels::alignment);
    const std::uint64_t input_bytes = info(node.inputs[0]).bytes();
    const std::uint64_t output_bytes = info(node.outputs[0]).bytes();
    const auto reads_input = [&](ValueId id) { return &home(id) == &input; };
    if (lead > 0 && (options_.planning == Planning::speed || lead >= output_bytes ||
                     std::any_of(node.inputs.begin() + 1, node.inputs.end(), reads_input))) {
      return false;
    }

    std::size_t ancestor = input.block;
    if (lead > 0) {
      const std::size_t moved = add_block(lead + input_bytes, now_);
      blocks_[std::exchange(ancestor, moved)].heir = moved;
      result_.places[step.first_operand].offset = lead;
      step.moved_bytes = static_cast<std::size_t>(input_bytes);
    }
    give_block(node.outputs[0]);
    blocks_[ancestor].heir = home(node.outputs[0]).block;
    return true;
  }

  constexpr void give_memory(const Node& node, Step& step, const kernels::Needs& needs) {
    if (needs.scratch_bytes > 0) {
      step.scratch = add_block(needs.scratch_bytes + (step.parts - std::uint64_t{1}) * step.part_scratch_bytes, now_);
    }
    step.state = add_state(needs.state_bytes);
    if (needs.packed_bytes == 0) return;
    step.is_twin = node.twin != 0;
    if (step.is_twin) {
      step.packed = result_.steps[slots_[node.twin].step].packed;
      return;
    }
    const bool is_packed = packed_steps_ < options_.packed.size();
    step.packed = is_packed ? Place{.constant = options_.packed[packed_steps_]} : add_prepared(needs.packed_bytes);
    ++packed_steps_;
    for (const std::size_t fact : {packed_steps_, needs.packed_bytes, needs.scratch_bytes}) {
      result_.fingerprint = (result_.fingerprint ^ static_cast<std::uint32_t>(fact)) * 16777619;
    }
  }

  /// An instance's weights are gone after its construction, so those that are read later get a copy.
  constexpr void keep_if_supplied(ValueId id) {
    if (home(id).place.region != Place::Region::supplied) return;
    add_copy(Step::Role::folded, id, id, add_prepared(info(id).bytes()));
  }

  /// Copies `from` to `place`, which becomes the home of `to`.
  constexpr void add_copy(Step::Role role, ValueId from, ValueId to, Place place) {
    result_.steps.push_back({.op = ops::Reshape{info(to).shape},
                             .role = role,
                             .name = graph_.values[to].name,
                             .first_operand = result_.places.size(),
                             .inputs = 1,
                             .outputs = 1,
                             .scratch = none});
    list_operand(from);
    home(to).place = place;
    list_operand(to);
  }

  constexpr void list_operand(ValueId id) {
    result_.infos.push_back(info(id));
    result_.places.push_back(place_of(id));
    operand_blocks_.push_back(home(id).block);
  }

  constexpr void give_block(ValueId id) {
    Slot& slot = home(id);
    slot.place = {.region = Place::Region::arena};
    slot.block = add_block(info(id).bytes(), slot.last_read);
  }

  constexpr std::size_t add_block(std::uint64_t bytes, std::size_t last) {
    blocks_.push_back({kernels::round_up(bytes, kernels::alignment), now_, last});
    return blocks_.size() - 1;
  }

  constexpr std::uint64_t add_state(std::uint64_t bytes) {
    return std::exchange(result_.state_bytes, result_.state_bytes + kernels::round_up(bytes, kernels::alignment));
  }

  constexpr Place add_prepared(std::uint64_t bytes) {
    const Place place{.region = Place::Region::prepared, .offset = result_.prepared_bytes};
    result_.prepared_bytes += kernels::round_up(bytes, kernels::alignment);
    return place;
  }

  constexpr void place_blocks() {
    result_.arena_bytes = result_.state_bytes + plan_arena(blocks_);
    const auto offset_of = [&, blocks = blocks_.data()](std::uint64_t block) {
      return block == none ? 0 : result_.state_bytes + blocks[block].offset;
    };
    const std::size_t* block = operand_blocks_.data();
    for (Place& place : result_.places) place.offset += offset_of(*block++);
    for (Step& step : result_.steps) step.scratch = offset_of(step.scratch);
  }

  const Graph& graph_;
  ScheduleOptions options_;
  std::vector<Slot> storage_;
  Slot* slots_;  ///< by ValueId
  std::vector<Block> blocks_;
  std::vector<std::size_t> operand_blocks_;  ///< beside the schedule's lists
  std::vector<TensorInfo> site_infos_;
  std::size_t now_ = 0;  ///< the index of a node
  std::size_t packed_steps_ = 0;
  Schedule result_;
};

}  // namespace detail

/// Simplifies the graph and plans it.
template <class Deferred = void>
constexpr Schedule make_schedule(Graph graph, const ScheduleOptions& options) {
  simplify(graph);
  return detail::Scheduler<Deferred>(graph, options).schedule();
}

}  // namespace tyne
