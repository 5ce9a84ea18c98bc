// The geometry of any weighted layer, and how it folds into a plain 2-D convolution.
//
// The planes under a 3-D window become input channels. A transposed convolution becomes a small ordinary one for
// each output phase (a position modulo the stride), and the phases become output channels.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>

#include "tyne/kernels/conv/plan.hpp"
#include "tyne/kernels/window.hpp"
#include "tyne/tensor/tensor_info.hpp"

namespace tyne::kernels {

struct FoldedAxis {
  WindowAxis own;  ///< when transposed, an input adds to the outputs at input * stride - padding + tap * dilation
  bool transposed;

  [[nodiscard]] TYNE_INLINE constexpr int phases() const { return transposed ? own.stride : 1; }
  /// The phases of the first folded output that lie before the first real one.
  [[nodiscard]] TYNE_INLINE constexpr int cropped() const { return own.padding % phases(); }
  /// Whether every phase uses every folded tap.
  [[nodiscard]] constexpr bool is_even() const {
    return phases() == 1 || (own.dilation == 1 && own.taps % own.stride == 0);
  }

  [[nodiscard]] TYNE_INLINE constexpr WindowAxis folded() const {
    if (!transposed) return own;
    const int taps = divide_up(own.span(), own.stride);
    return {.input = own.input,
            .output = divide_up(cropped() + own.output, own.stride),
            .taps = taps,
            .padding = taps - 1 - own.padding / own.stride};
  }

  /// The layer's own tap that a phase has at a folded one, or -1.
  [[nodiscard]] constexpr int own_tap(int phase, int tap) const {
    if (!transposed) return tap;
    const int distance = phase + (folded().taps - 1 - tap) * own.stride;
    return distance < own.span() && distance % own.dilation == 0 ? distance / own.dilation : -1;
  }
};

struct WeightIndex {
  int output;
  int tap;  ///< row-major over depth, height and width
  int input;
};

struct Layer {
  ConvShape shape{};
  WindowAxis z{};  ///< the depth of a 3-D convolution
  bool transposed = false;

  [[nodiscard]] TYNE_INLINE constexpr FoldedAxis planes() const { return {z, transposed}; }
  [[nodiscard]] TYNE_INLINE constexpr FoldedAxis rows() const { return {shape.window.y, transposed}; }
  [[nodiscard]] TYNE_INLINE constexpr FoldedAxis columns() const { return {shape.window.x, transposed}; }

  [[nodiscard]] constexpr int taps() const { return z.taps * shape.window.y.taps * shape.window.x.taps; }
  /// The elements of one item of the batch.
  [[nodiscard]] constexpr int image_inputs() const {
    return z.input * shape.window.y.input * shape.window.x.input * shape.inputs;
  }
  [[nodiscard]] constexpr int image_outputs() const {
    return z.output * shape.window.y.output * shape.window.x.output * shape.outputs;
  }

  /// Whether each output plane reads just the input plane of the same index.
  [[nodiscard]] TYNE_INLINE constexpr bool is_flat() const {
    return z.input == 1 && z.output == 1 && z.span() == 1 && z.padding == 0;
  }
  [[nodiscard]] constexpr bool needs_folding() const { return transposed || !is_flat(); }

  /// The convolution for one plane of one image. None if it would be absurdly large, or start outside the input.
  [[nodiscard]] constexpr std::optional<ConvShape> folded() const {
    const Window window{.y = rows().folded(), .x = columns().folded()};
    const double phases = 1.0 * planes().phases() * rows().phases() * columns().phases();
    const double inputs = 1.0 * planes().folded().taps * shape.inputs;
    const double depth = inputs * window.y.taps * window.x.taps;
    for (const double elements : {inputs * window.y.input * window.x.input, depth,
                                  phases * shape.outputs * window.y.output * window.x.output}) {
      if (sizeof(float) * elements > max_tensor_bytes) return std::nullopt;
    }
    // Strides and dilations that leave nearly all of it empty.
    if (phases * shape.outputs > 64.0 * image_outputs() || depth > 64.0 * taps() * shape.inputs) {
      return std::nullopt;
    }
    if (window.y.padding < 0 || window.x.padding < 0) return std::nullopt;
    const bool is_even = planes().is_even() && rows().is_even() && columns().is_even();
    return ConvShape{.window = window,
                     .inputs = static_cast<int>(inputs),
                     .outputs = static_cast<int>(phases) * shape.outputs,
                     .sections = is_even ? 1 : static_cast<int>(phases)};
  }

  /// The weight for an index of the folded layer, whose `input` may run on into the following taps.
  [[nodiscard]] constexpr std::optional<WeightIndex> unfold(WeightIndex index) const {
    const int depth_taps = planes().folded().taps;
    const int width_taps = columns().folded().taps;
    const int plane = index.input / shape.inputs;
    const int tap = index.tap + plane / depth_taps;
    const int phase = index.output / shape.outputs;
    const int row_phase = phase / columns().phases();
    const int tap_z = planes().own_tap(row_phase / rows().phases(), plane % depth_taps);
    const int tap_y = rows().own_tap(row_phase % rows().phases(), tap / width_taps);
    const int tap_x = columns().own_tap(phase % columns().phases(), tap % width_taps);
    if (tap_z < 0 || tap_y < 0 || tap_x < 0) return std::nullopt;
    return WeightIndex{index.output % shape.outputs,
                       (tap_z * shape.window.y.taps + tap_y) * shape.window.x.taps + tap_x, index.input % shape.inputs};
  }
};

}  // namespace tyne::kernels
