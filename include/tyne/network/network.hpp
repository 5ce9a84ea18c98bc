// The compile-time executor: the compiler records, simplifies and plans a network, and calls each
// step's kernel directly.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstring>
#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>

#include "tyne/graph/schedule.hpp"
#include "tyne/network/symbol.hpp"
#include "tyne/simd/native.hpp"

namespace tyne {

namespace detail {

template <FixedTensor T>
using SymbolOf = Symbol<typename T::value_type, T::shape()>;

template <class E, Shape S, int... Axis>
auto view_of(std::integer_sequence<int, Axis...>) -> TensorView<E, S.extents[Axis]...>;

template <Operand T>
using ReadOnlyView =
    decltype(view_of<const typename T::value_type, T::shape()>(std::make_integer_sequence<int, T::shape().rank>{}));

/// A Schedule in arrays, which unlike its vectors can outlive the compiler's evaluation.
template <std::size_t Steps, std::size_t Operands>
struct FrozenSchedule {
  std::array<Step, Steps> steps{};
  std::array<TensorInfo, Operands> infos{};
  std::array<Place, Operands> places{};
  std::size_t arena_bytes;
  std::size_t state_bytes;
  std::size_t prepared_bytes;

  constexpr explicit FrozenSchedule(const Schedule& schedule)
      : arena_bytes(static_cast<std::size_t>(schedule.arena_bytes)),
        state_bytes(static_cast<std::size_t>(schedule.state_bytes)),
        prepared_bytes(static_cast<std::size_t>(schedule.prepared_bytes)) {
    std::copy_n(schedule.steps.data(), Steps, steps.begin());
    std::copy_n(schedule.infos.data(), Operands, infos.begin());
    std::copy_n(schedule.places.data(), Operands, places.begin());
  }
};

/// One step with copies of just its own operands, so that the whole schedule stays out of the program.
template <const auto& Frozen, std::size_t Index, simd::Target T>
class StaticStep {
 public:
  static void prepare(Memory memory) {
    if constexpr (step.role == Step::Role::folded) {
      ops::run_reference(op, step.call(infos.data(), addresses(memory).data(), memory));
    } else if constexpr (step.needs_packing()) {
      ops::pack(op, step.call(infos.data(), addresses(memory).data(), memory), T::traits,
                memory.prepared + step.packed);
    }
  }

  static void run(Memory memory) {
    if constexpr (kernels::is_tuned(step.kernel)) {
      kernel.template run<T>(step.buffers(addresses(memory).data(), memory));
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

  template <class Item, std::size_t Count>
  static constexpr auto operands(const std::array<Item, Count>& all) {
    std::array<Item, step.inputs + step.outputs> own{};
    std::copy_n(all.begin() + Frozen.steps[Index].first_operand, own.size(), own.begin());
    return own;
  }
  static constexpr auto infos = operands(Frozen.infos);
  static constexpr auto places = operands(Frozen.places);

  static auto addresses(Memory memory) {
    return std::apply([&](const auto&... place) { return std::array{place.in(memory)...}; }, places);
  }
};

template <auto Definition, simd::Target T, FixedTensor... Inputs>
struct Compiled {
  static constexpr Graph graph() {
    Graph result;
    const std::tuple inputs{SymbolOf<Inputs>{&result, *result.add_input(operand_info<Inputs>)}...};
    result.outputs.push_back(std::apply(Definition, inputs).id);
    return result;
  }

  static constexpr Schedule schedule() { return make_schedule(graph(), {.target = T::traits, .keep_inputs = false}); }

  static constexpr std::pair<std::size_t, std::size_t> sizes = [] {
    const Schedule planned = schedule();
    return std::pair{planned.steps.size(), planned.places.size()};
  }();
  static constexpr FrozenSchedule<sizes.first, sizes.second> frozen{schedule()};
};

}  // namespace detail

/// `Definition` is a function from symbols to a symbol. The object holds all the memory that it needs.
template <simd::Target T, auto Definition, FixedTensor... Inputs>
  requires(sizeof...(Inputs) > 0)
class NetworkFor {
  using Compiled = detail::Compiled<Definition, T, Inputs...>;
  using Returned = decltype(Definition(std::declval<const detail::SymbolOf<Inputs>&>()...));
  static_assert(Symbolic<Returned>, "a network's definition must return the result of a layer");

 public:
  /// A view into the network, which holds until the next run.
  using Output = detail::ReadOnlyView<Returned>;

  static constexpr std::size_t arena_bytes = Compiled::frozen.arena_bytes;
  static constexpr std::size_t prepared_bytes = Compiled::frozen.prepared_bytes;
  /// What is left after fusion, with each step's kernel.
  static constexpr const auto& steps = Compiled::frozen.steps;

  /// The same network as a graph, which `prepare` can run on any back end.
  static constexpr Graph graph() { return Compiled::graph(); }

  /// Packs the weights.
  NetworkFor() {
    for_each_step([this]<class S> { S::prepare(memory()); });
  }

  /// Takes a Tensor or a TensorView for each input.
  Output operator()(detail::ReadOnlyView<Inputs>... inputs) {
    simd::unroll<sizeof...(Inputs)>([&](auto index) {
      constexpr Place place = Compiled::frozen.places[index];
      constexpr std::size_t bytes = Compiled::frozen.infos[index].bytes();
      std::memmove(place.in(memory()), std::get<index>(std::tie(inputs...)).data(), bytes);
    });
    for_each_step([this]<class S> { S::run(memory()); });
    constexpr Place output = Compiled::frozen.places[sizeof...(Inputs)];
    return Output(static_cast<const typename Returned::value_type*>(output.in(memory())));
  }

  /// Makes stateful layers forget earlier runs.
  void reset() { std::fill_n(arena_.begin(), Compiled::frozen.state_bytes, std::byte{0}); }

 private:
  Memory memory() { return {prepared_.data(), arena_.data()}; }

  static void for_each_step(auto&& action) {
    [&]<std::size_t... Index>(std::index_sequence<Index...>) {
      // Not a fold, which Clang limits to 256 terms.
      [[maybe_unused]] const std::array<bool, sizeof...(Index)> in_order {
        (action.template operator()<detail::StaticStep<Compiled::frozen, Index, T>>(), true)...
      };
    }(std::make_index_sequence<steps.size()>{});
  }

  alignas(kernels::alignment) std::array<std::byte, arena_bytes> arena_{};
  // Never empty, so that it has an address.
  alignas(kernels::alignment) std::array<std::byte, std::max<std::size_t>(prepared_bytes, 1)> prepared_{};
};

/// A network on the best instruction set that the compiler's flags allow.
template <auto Definition, FixedTensor... Inputs>
using Network = NetworkFor<simd::Native, Definition, Inputs...>;

}  // namespace tyne
