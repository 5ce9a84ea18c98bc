// An 8-bit layer with small weights, on a target whose quickest multiply saturates.
//
// Where one scale serves all the channels, most weights are far from the ends of their range. Bounded panels then do
// half as much again as 16-bit operands. The packer keeps them exact: it cuts down the few weights that could overflow,
// and adds steps for what remains. A plan is made before weights can be read, so this holds both, and the packer
// chooses.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "tyne/kernels/conv/pack.hpp"
#include "tyne/kernels/conv/planner.hpp"
#include "tyne/kernels/convolution.hpp"

namespace tyne::kernels {

/// The packed data is a cache line that says whether the panels are bounded, then those of the chosen plan.
struct BoundedConvolution {
  static constexpr std::string_view name = Convolution<std::uint8_t, Access::bounded>::name;

  ConvPlan bounded;
  ConvPlan wide;  ///< dense or narrow
  Codes input;
  Codes output;

  static constexpr std::optional<BoundedConvolution> plan(const ConvShape& shape, const ConvPlan& wide, Codes input,
                                                          Codes output, const simd::Traits& target) {
    if (!target.has_pair_products || wide.is_depthwise()) return std::nullopt;
    const ConvDemands demands{.operands = input.flip != 0 ? DataType::int8 : DataType::uint8,
                              .input_bytes = 1,
                              .output_bytes = 1,
                              .passes = 2,
                              .rescales = true};
    std::optional<ConvPlan> bounded = plan_convolution(shape, demands, on_bytes(target));
    // Steps that are not in quads gain little.
    if (!bounded || bounded->segment_words() < 4) return std::nullopt;
    bounded->access = Access::bounded;
    return BoundedConvolution{*bounded, wide, input, output};
  }

  [[nodiscard]] constexpr Needs needs() const {
    const Needs first = bounded.needs();
    const Needs second = wide.needs();
    return {.packed_bytes = alignment + std::max(first.packed_bytes, second.packed_bytes),
            .scratch_bytes = std::max(first.scratch_bytes, second.scratch_bytes),
            .lead = std::max(first.lead, second.lead),
            .work = first.work};
  }

  [[nodiscard]] std::size_t used_bytes(const std::byte* packed) const {
    return alignment + (is_bounded(packed) ? bounded : wide).used_bytes(packed + alignment);
  }

  template <Weight W>
  void pack(const Filter<W>& filter, std::byte* packed) const {
    // With a third more steps, nothing is gained.
    const double most_bytes = bounded.panels_bytes() - 0.7 * bounded.weights_bytes();
    const bool gains = pack_convolution(bounded, filter, input.zero_point, packed + alignment) &&
                       bounded.used_bytes(packed + alignment) - bounded.positions_bytes() <= most_bytes;
    write_at(packed, 0, gains);
    if (!gains) pack_convolution(wide, filter, input.zero_point, packed + alignment);
  }

  template <simd::Target T>
  TYNE_INLINE void run(const Buffers& buffers) const {
    if constexpr (T::traits.has_pair_products) {
      Buffers panels = buffers;
      panels.packed += alignment;
      if (!is_bounded(buffers.packed)) return run_dot<T>(wide, input, output, panels);
      Convolution<std::uint8_t, Access::bounded>{bounded, input, output}.run<T>(panels);
    }
  }

 private:
  TYNE_INLINE static bool is_bounded(const std::byte* packed) { return *packed != std::byte{0}; }
};

}  // namespace tyne::kernels
