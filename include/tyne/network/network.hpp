// A network as a type: the compiler checks its shapes, picks its kernels and sizes its memory.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <tuple>
#include <type_traits>
#include <utility>

#include "tyne/network/compiled.hpp"
#include "tyne/network/record.hpp"
#include "tyne/network/weights.hpp"
#include "tyne/simd/native.hpp"

namespace tyne {

template <Planning Policy = kernels::default_planning(simd::Native::traits), simd::Target T = simd::Native>
struct NetworkOptions {
  using Target = T;
  static constexpr Planning planning = Policy;

  // A header from `tyne compile --target` hides these two.
  static constexpr std::span<const char* const> packed{};
  static constexpr std::optional<std::uint32_t> fingerprint{};
};

template <class O>
concept OptionsOfNetwork = std::derived_from<O, NetworkOptions<O::planning, typename O::Target>>;

namespace detail {

template <class Returned>
inline constexpr bool is_refused = std::same_as<Returned, Refused>;
template <class... Outputs>
inline constexpr bool is_refused<std::tuple<Outputs...>> = OneOf<Refused, Outputs...>;

inline constexpr auto first_input = [](const auto& first, const auto&... /*others*/) { return first; };

/// After a layer's error, a definition that cannot cause another.
template <auto Definition, class Returned>
inline constexpr auto unless_refused = Definition;
template <auto Definition, class Returned>
  requires is_refused<Returned>
inline constexpr auto unless_refused<Definition, Returned> = first_input;

}  // namespace detail

/// `Definition` takes a symbol for each input and returns one, or a std::tuple of them.
/// The object holds all the memory that it needs; a large one belongs in static storage or on the heap.
template <OptionsOfNetwork Options, auto Definition, FixedTensor... Inputs>
  requires(sizeof...(Inputs) > 0)
class BasicNetwork {
  using Declared = decltype(Definition(std::declval<const detail::SymbolOf<Inputs>&>()...));
  static constexpr auto definition = detail::unless_refused<Definition, Declared>;
  using Compiled = detail::Compiled<definition, Options, Inputs...>;
  using Results = decltype(detail::as_tuple(definition(std::declval<const detail::SymbolOf<Inputs>&>()...)));
  static constexpr const auto& frozen = Compiled::frozen;

  static_assert(!Options::fingerprint || Options::fingerprint == frozen.fingerprint,
                "this model was packed by another version of Tyne: run tyne compile again");

  /// Whether every `parameter` of the definition is in a struct with this tag.
  static constexpr bool parameters_are_in(const void* tag) {
    return std::all_of(frozen.places.begin(), frozen.places.end(), [=](const Place& place) {
      return place.region != Place::Region::supplied || place.supply->owner == tag;
    });
  }
  static constexpr bool has_parameters = !parameters_are_in(&detail::type_tag<void>);

 public:
  /// Inputs, outputs, state and everything in between.
  static constexpr std::size_t arena_bytes = frozen.arena_bytes;
  /// Packed weights, unless `tyne compile --target` has put them in read-only memory.
  static constexpr std::size_t prepared_bytes = frozen.prepared_bytes;
  /// What is left after fusion, with each step's kernel.
  static constexpr std::span<const Step> steps{frozen.steps.data(), frozen.step_count};

  /// Packs the weights.
  BasicNetwork() {
    static_assert(!has_parameters, "this network has parameters: construct it from the struct that holds them");
    Compiled::prepare(memory());
  }

  /// Copies or packs the parameters, so `weights` need not outlive the call.
  template <class Weights>
    requires has_parameters && (!std::derived_from<Weights, BasicNetwork>)
  explicit BasicNetwork(const Weights& weights) {
    static_assert(parameters_are_in(&detail::type_tag<Weights>),
                  "the network's parameters are members of another struct");
    Compiled::prepare({memory().prepared, memory().arena, &weights, &fault_});
  }

  /// An input's own place in the arena, to be filled before each `run()`, which may overwrite it.
  template <std::size_t Index = 0>
  [[nodiscard]] auto input() {
    using Input = std::tuple_element_t<Index, std::tuple<Inputs...>>;
    return detail::ViewOf<Input>(static_cast<typename Input::value_type*>(address<Index>()));
  }

  /// Returns a view of the output, or a tuple of views. They hold until an input is written.
  auto run() {
    Compiled::run(memory());
    return outputs(std::make_index_sequence<std::tuple_size_v<Results>>{});
  }

  /// Copies in a Tensor or a TensorView for each input, and runs.
  auto operator()(detail::ConstViewOf<Inputs>... inputs) {
    copy_in(std::index_sequence_for<Inputs...>{}, inputs...);
    return run();
  }

  /// Makes stateful layers forget earlier runs.
  void reset() {
    std::fill_n(memory().arena, frozen.state_bytes, std::byte{0});
    Compiled::reset_variables(memory());
    fault_ = {};
  }

  /// The first thing to go wrong since the last reset, such as an index that was out of range. Without a fault it
  /// converts to false.
  [[nodiscard]] const ops::Fault& fault() const { return fault_; }

  /// The same network as a graph, which `prepare` can run on any back end.
  static constexpr Graph graph()
    requires(!has_parameters && !Options::fingerprint)
  {
    return Compiled::graph();
  }

  /// The graph borrows from `weights`.
  template <class Weights>
    requires has_parameters
  static Graph graph(const Weights& weights) {
    static_assert(parameters_are_in(&detail::type_tag<Weights>),
                  "the network's parameters are members of another struct");
    Graph result = Compiled::graph();
    for (Value& value : result.values) {
      if (std::exchange(value.is_supplied, false)) value.data = value.supply->locate(&weights);
    }
    return result;
  }

 private:
  TYNE_INLINE Memory memory() { return {bytes_.data() + arena_bytes, bytes_.data(), nullptr, &fault_}; }

  template <std::size_t Operand>
  TYNE_INLINE void* address() {
    constexpr Place place = frozen.places[Operand];
    return place.in(memory());
  }

  template <std::size_t... Index>
  void copy_in(std::index_sequence<Index...> /*inputs*/, detail::ConstViewOf<Inputs>... inputs) {
    constexpr std::array bytes{detail::operand_info<Inputs>.bytes()...};
    // An output that is fed back lies in the arena, where an earlier input could overwrite it.
    if constexpr (sizeof...(Inputs) > 1) {
      const auto start = reinterpret_cast<std::uintptr_t>(memory().arena);
      if (((reinterpret_cast<std::uintptr_t>(inputs.data()) - start < arena_bytes) || ...)) [[unlikely]] {
        return copy_in_by_way_of_the_stack(inputs...);
      }
    }
    (std::memmove(address<Index>(), inputs.data(), bytes[Index]), ...);
  }

  [[gnu::noinline]] void copy_in_by_way_of_the_stack(detail::ConstViewOf<Inputs>... inputs) {
    std::tuple<detail::TensorOf<Inputs>...> copies;
    simd::unroll<sizeof...(Inputs)>([&](auto index) {
      std::memcpy(std::get<index>(copies).data(), std::get<index>(std::tie(inputs...)).data(),
                  sizeof std::get<index>(copies));
    });
    simd::unroll<sizeof...(Inputs)>([&](auto index) {
      std::memcpy(address<index>(), std::get<index>(copies).data(), sizeof std::get<index>(copies));
    });
  }

  template <std::size_t... Index>
  auto outputs(std::index_sequence<Index...> /*outputs*/) {
    return detail::one_or_tuple(detail::ConstViewOf<std::tuple_element_t<Index, Results>>(
        static_cast<const typename std::tuple_element_t<Index, Results>::value_type*>(
            address<sizeof...(Inputs) + Index>()))...);
  }

  alignas(kernels::alignment) std::array<std::byte, arena_bytes + prepared_bytes> bytes_{};
  ops::Fault fault_;
};

/// On the best instruction set that the compiler's flags allow.
template <auto Definition, FixedTensor... Inputs>
using Network = BasicNetwork<NetworkOptions<>, Definition, Inputs...>;

}  // namespace tyne
