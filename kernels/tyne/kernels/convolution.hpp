// The kernel under convolution, depthwise convolution and dense layers. conv/plan.hpp describes it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "tyne/kernels/buffers.hpp"
#include "tyne/kernels/coding.hpp"
#include "tyne/kernels/conv/panel.hpp"
#include "tyne/kernels/conv/plan.hpp"
#include "tyne/kernels/conv/stage.hpp"

namespace tyne::kernels {

template <simd::Lane E, Access access>
struct Convolution {
  static constexpr std::string_view name = access == Access::dense ? "dot" : "depthwise";

  ConvPlan plan;
  Codes input;  ///< unused for floats
  Coding<E> output;

  [[nodiscard]] constexpr Needs needs() const { return plan.needs(); }
  [[nodiscard]] std::size_t used_bytes(const std::byte* packed) const { return plan.used_bytes(packed); }

  /// Not inlined: its loops follow packed tables, so constant extents would gain nothing for the code.
  template <simd::Target T>
  [[gnu::noinline]] void run(const Buffers& buffers) const {
    const Window& window = plan.shape.window;
    const std::ptrdiff_t input_row = std::ptrdiff_t{window.x.input} * plan.shape.inputs;
    const std::ptrdiff_t output_row = std::ptrdiff_t{window.x.output} * plan.shape.outputs;
    const Stager<T, E, access> stager(plan, input, buffers.scratch);
    Band<E> band{nullptr, buffers.out<E>(), reinterpret_cast<const Position*>(buffers.packed), output};
    for (int batch = 0; batch < window.batches; ++batch) {
      const E* const image = buffers.in<E>() + batch * input_row * window.y.input;
      for (int row = 0, rows = 0; row < window.y.output; row += rows, band.output += rows * output_row) {
        rows = window.y.output - row < plan.band_rows ? window.y.output - row : plan.band_rows;
        band.input = plan.staged ? stager.stage(image, row, rows) : image + window.y.source(row) * input_row;
        run_panels<T, access>(plan, buffers.packed + plan.positions_bytes(), band, rows);
      }
    }
  }
};

}  // namespace tyne::kernels
