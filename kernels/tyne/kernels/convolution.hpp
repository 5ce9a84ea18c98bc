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

  /// How much of `needs().packed_bytes` the packer has used.
  [[nodiscard]] std::size_t used_bytes(const std::byte* packed) const {
    std::size_t bytes = plan.positions_bytes();
    for (int index = 0; index < plan.panels; ++index)
      bytes += reinterpret_cast<const PanelHeader*>(packed + bytes)->bytes;
    return bytes;
  }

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
        run_panels<T>(buffers.packed + plan.positions_bytes(), band, rows);
      }
    }
  }

 private:
  template <simd::Target T>
  TYNE_INLINE void run_panels(const std::byte* panel, const Band<E>& band, int rows) const {
    const int even_positions = plan.band_positions(rows);
    const int odd_positions = rows * plan.row_positions() - even_positions;
    for (int index = 0; index < plan.panels; ++index) {
      const auto& header = *reinterpret_cast<const PanelHeader*>(panel);
      run_panel<T, T::traits.lone_vectors>(header, band, header.phase == 0 ? even_positions : odd_positions);
      panel += header.bytes;
    }
  }

  template <simd::Target T, int Vectors>
  TYNE_INLINE static void run_panel(const PanelHeader& header, const Band<E>& band, int positions) {
    if constexpr (access == Access::dense || Vectors <= T::traits.tile_vectors) {
      if (header.vectors == Vectors) return Panel<T, E, access, Vectors>::run(header, band, positions);
    }
    if constexpr (Vectors > 1) run_panel<T, Vectors / 2>(header, band, positions);
  }
};

}  // namespace tyne::kernels
