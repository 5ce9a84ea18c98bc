// A definition, recorded, simplified and planned by the compiler, with a function for each step.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <tuple>
#include <utility>
#include <variant>

#include "tyne/graph/scheduler.hpp"
#include "tyne/network/symbol.hpp"

namespace tyne::detail {

/// A Schedule in arrays, which unlike its vectors can outlive the compiler's evaluation.
template <ScheduleBounds Bounds>
struct FrozenSchedule {
  std::array<Step, Bounds.steps> steps{};
  std::array<TensorInfo, Bounds.operands> infos{};
  std::array<Place, Bounds.operands> places{};
  std::size_t step_count;
  std::size_t arena_bytes;
  std::size_t state_bytes;
  std::size_t prepared_bytes;
  std::uint32_t fingerprint;

  constexpr explicit FrozenSchedule(const Schedule& schedule)
      : step_count(schedule.steps.size()),
        arena_bytes(static_cast<std::size_t>(schedule.arena_bytes)),
        state_bytes(static_cast<std::size_t>(schedule.state_bytes)),
        prepared_bytes(static_cast<std::size_t>(schedule.prepared_bytes)),
        fingerprint(schedule.fingerprint) {
    std::copy_n(schedule.steps.data(), step_count, steps.begin());
    std::copy_n(schedule.infos.data(), schedule.infos.size(), infos.begin());
    std::copy_n(schedule.places.data(), schedule.places.size(), places.begin());
  }
};

/// One step with copies of just what it uses, so that the whole schedule stays out of the program.
template <const auto& Frozen, std::size_t Index, simd::Target T>
class StaticStep {
 public:
  static void prepare(Memory memory) {
    if constexpr (step.role == Step::Role::folded) {
      ops::run_reference(op, step.call(infos.data(), addresses(memory).data(), memory));
    } else if constexpr (step.needs_packing()) {
      ops::pack(op, kernel, step.call(infos.data(), addresses(memory).data(), memory), T::traits,
                memory.prepared + step.packed.offset);
    }
  }

  TYNE_INLINE static void reset(Memory memory) {
    if constexpr (step.role == Step::Role::resets) {
      ops::run_reference(op, step.call(infos.data(), addresses(memory).data(), memory));
    }
  }

  TYNE_INLINE static void run(Memory memory) {
    if constexpr (kernels::is_tuned(step.kernel)) {
      kernels::run_constant<T, kernel>(step.set_up(addresses(memory).data(), memory));
    } else if constexpr (step.role == Step::Role::runs) {
      ops::run_reference(op, step.call(infos.data(), addresses(memory).data(), memory));
    }
  }

 private:
  static constexpr Step step = [] {
    Step own = Frozen.steps[Index];
    own.first_operand = 0;
    return own;
  }();
  static constexpr auto op = std::get<step.op.index()>(step.op);
  static constexpr auto kernel = std::get<step.kernel.index()>(step.kernel);
  static constexpr std::size_t first = Frozen.steps[Index].first_operand;
  static constexpr std::size_t operands = step.inputs + step.outputs;

  static constexpr auto infos = [] {
    std::array<TensorInfo, operands> own{};
    std::copy_n(Frozen.infos.begin() + first, operands, own.begin());
    return own;
  }();

  TYNE_INLINE static std::array<void*, operands> addresses(Memory memory) {
    std::array<void*, operands> result;
    simd::unroll<operands>([&](auto operand) TYNE_INLINE_LAMBDA {
      constexpr Place place = Frozen.places[first + operand];
      result[operand] = place.in(memory);
    });
    return result;
  }
};

template <class T>
inline constexpr bool is_tuple = false;
template <class... Items>
inline constexpr bool is_tuple<std::tuple<Items...>> = true;

/// What a definition returns, as a tuple.
template <class Returned>
constexpr auto as_tuple(const Returned& returned) {
  if constexpr (is_tuple<Returned>) {
    return returned;
  } else {
    return std::tuple(returned);
  }
}

template <auto Definition, class Options, FixedTensor... Inputs>
struct Compiled {
  static constexpr Graph graph() {
    Graph result;
    const std::tuple inputs{SymbolOf<Inputs>{&result, *result.add_input(operand_info<Inputs>)}...};
    const auto set_outputs = [&](const auto&... outputs) { result.outputs = {value_of(result, outputs)...}; };
    std::apply(set_outputs, as_tuple(std::apply(Definition, inputs)));
    return result;
  }

  static constexpr ScheduleBounds bounds{graph()};
  static constexpr FrozenSchedule<bounds> frozen{make_schedule(graph(), {.target = Options::Target::traits,
                                                                         .planning = Options::planning,
                                                                         .keep_inputs = false,
                                                                         .packed = Options::packed})};

  template <std::size_t Index>
  using Step = StaticStep<frozen, Index, typename Options::Target>;

  static void prepare(Memory memory) {
    for_each_step([&]<class S> { S::prepare(memory); });
    reset_variables(memory);
  }

  TYNE_INLINE static void reset_variables(Memory memory) {
    for_each_step([&]<class S>() TYNE_INLINE_LAMBDA { S::reset(memory); });
  }

  TYNE_INLINE static void run(Memory memory) {
    for_each_step([&]<class S>() TYNE_INLINE_LAMBDA { S::run(memory); });
  }

 private:
  /// An array initialiser rather than a fold, which Clang limits to 256 terms.
  TYNE_INLINE static void for_each_step(auto&& visit) {
    [&]<std::size_t... Index>(std::index_sequence<Index...>) TYNE_INLINE_LAMBDA {
      [[maybe_unused]] const std::array<bool, sizeof...(Index)> in_order{
          (visit.template operator()<Step<Index>>(), true)...};
    }(std::make_index_sequence<frozen.step_count>{});
  }
};

}  // namespace tyne::detail
