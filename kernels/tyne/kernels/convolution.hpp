// The kernel under convolution, depthwise convolution and dense layers. conv/plan.hpp describes it.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>

#include "tyne/kernels/buffers.hpp"
#include "tyne/kernels/coding.hpp"
#include "tyne/kernels/conv/panel.hpp"
#include "tyne/kernels/conv/plan.hpp"
#include "tyne/kernels/conv/stage.hpp"

namespace tyne::kernels {

template <simd::Lane E, Access access>
struct Convolution {
  static constexpr std::string_view name = std::array{
      "dot", "narrow_dot", "bounded_dot", "float16_dot", "lengthwise_dot", "depthwise"}[static_cast<int>(access)];

  ConvPlan plan;
  Codes input;  ///< unused for floats
  Coding<E> output;

  [[nodiscard]] constexpr Needs needs() const { return plan.needs(); }
  [[nodiscard]] std::size_t used_bytes(const std::byte* packed) const { return plan.used_bytes(packed); }

  template <simd::Target T>
  TYNE_INLINE void run(const Buffers& buffers) const {
    if constexpr (has_panels<T, E>(access, 1)) run_bands<T>(buffers);
  }

  /// Not inlined: its loops follow packed tables, so constant extents would gain nothing for the code.
  template <simd::Target T>
  [[gnu::noinline]] void run_bands(const Buffers& buffers) const {
    using Staged = std::conditional_t<access == Access::halves, std::uint8_t, E>;
    // Parts take rows, and so stage nothing twice, unless there are too few.
    const bool shares_panels = plan.output_rows() < 2 * buffers.part.count && plan.output_rows() < plan.panels;
    const Interval rows = (shares_panels ? Part{} : buffers.part).template of<T>(plan.output_rows());
    const Interval panels = (shares_panels ? buffers.part : Part{}).template of<T>(plan.panels);
    const Stager<T, Staged, access, E> stager(plan, input, buffers.scratch);
    Band<Staged, E> band{nullptr, nullptr, reinterpret_cast<const Position*>(buffers.packed), output};
    plan.for_each_band(rows, [&](BandRows own) TYNE_INLINE_LAMBDA {
      band.input = stager.stage(buffers.in<E>(), own);
      band.output = buffers.out<E>() + own.first_pixel * plan.shape.outputs;
      run_panels<T, access>(plan, buffers.packed + plan.positions_bytes(), band, own.count, panels);
    });
  }
};

/// What a layer that is not depthwise may be planned with instead of dense access.
template <simd::Lane E>
inline constexpr Access other_access = std::same_as<E, float> ? Access::lengthwise : Access::narrow;

/// For a kernel that wraps such a layer.
template <simd::Target T, simd::Lane E>
TYNE_INLINE void run_dot(const ConvPlan& plan, Codes input, Coding<E> output, const Buffers& buffers) {
  if constexpr (has_panels<T, E>(other_access<E>, 1)) {
    if (plan.access != Access::dense)
      return Convolution<E, other_access<E>>{plan, input, output}.template run<T>(buffers);
  }
  Convolution<E, Access::dense>{plan, input, output}.template run<T>(buffers);
}

}  // namespace tyne::kernels
