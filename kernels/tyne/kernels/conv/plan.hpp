// How a convolution, a depthwise convolution or a dense layer is laid out for one target.
//
// The output is a matrix: a row per position, a column per channel. A band of output rows is done at
// a time. Its input is first staged: padded, and converted to what the dot product takes. The columns
// are cut into panels. A panel is a list of steps, each an offset from a position's staged input and
// the weights for the 32-bit word there, so the hot loop knows nothing of strides, dilation or edges.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "tyne/kernels/buffers.hpp"
#include "tyne/kernels/window.hpp"
#include "tyne/simd/target.hpp"
#include "tyne/tensor/tensor_info.hpp"

namespace tyne::kernels {

struct ConvShape {
  Window window{};
  int inputs = 1;   ///< channels
  int outputs = 1;  ///< channels
  int groups = 1;

  [[nodiscard]] constexpr int group_inputs() const { return inputs / groups; }
  [[nodiscard]] constexpr int group_outputs() const { return outputs / groups; }
};

enum class Access : std::uint8_t {
  dense,      ///< every column of a step takes the same word: neighbouring channels of a pixel
  depthwise,  ///< each column takes its own word: one channel of neighbouring rows
};

/// Where a row of the output matrix starts within a band.
struct Position {
  std::int32_t input;   ///< bytes
  std::int32_t output;  ///< elements
};

/// Starts a packed panel. After it come, a vector apart: the bias; for 8 bits, the multipliers'
/// mantissas and exponents; the weights of the quads, then of the singles; the offsets of both.
struct PanelHeader {
  std::int32_t bytes;   ///< to the next panel
  std::int32_t output;  ///< elements from a position's output
  std::int32_t quads;   ///< runs of four steps over consecutive words, which share one offset
  std::int32_t singles;
  std::uint8_t columns;
  std::uint8_t vectors;
  std::uint8_t phase;
  bool amplifies;  ///< some multiplier is at least one half
};

/// The most vectors in any target's panel.
inline constexpr int widest_panel = 8;

constexpr int tile_rows(const simd::Traits& target, int vectors) {
  if (vectors == target.tile_vectors) return target.tile_rows;
  return vectors < target.tile_vectors ? target.narrow_rows : 1;
}

struct ConvPlan {
  ConvShape shape{};  ///< for a pointwise layer, with all its pixels in one column
  Access access = Access::dense;
  bool pointwise = false;
  bool staged = true;  ///< otherwise the input is read where it is
  // Bytes, as a microcontroller keeps a plan for every layer in its flash.
  std::uint8_t lanes = 1;
  std::uint8_t depth = 1;          ///< operands in a word
  std::uint8_t operand_flip = 0;   ///< from a uint8 code to its operand
  std::uint8_t spread = 1;         ///< neighbouring pixels in a position, so that few channels fill the lanes
  std::uint8_t panel_vectors = 1;  ///< at most
  std::uint8_t passes = 1;         ///< at most, when a weight less its zero point is too big for an operand
  std::uint8_t pitch = 1;          ///< input rows from one staged line to the next
  std::uint8_t phases = 1;         ///< output rows before the taps again fall on the lines in the same way
  int line_pixels = 1;
  int pixel_bytes = 1;
  int band_rows = 1;
  int panels = 1;

  [[nodiscard]] TYNE_INLINE constexpr int element_bytes() const { return depth == 1 ? sizeof(float) : 1; }
  [[nodiscard]] TYNE_INLINE constexpr int line_bytes() const { return line_pixels * pixel_bytes; }
  [[nodiscard]] TYNE_INLINE constexpr int row_positions() const { return divide_up(shape.window.x.output, spread); }
  /// Of the first phase.
  [[nodiscard]] TYNE_INLINE constexpr int band_positions(int rows) const {
    return divide_up(rows, phases) * row_positions();
  }
  [[nodiscard]] TYNE_INLINE constexpr std::size_t positions_bytes() const {
    return round_up(band_positions(band_rows) * sizeof(Position), alignment);
  }

  [[nodiscard]] constexpr int groups() const { return access == Access::dense ? shape.groups : 1; }
  [[nodiscard]] constexpr int columns() const { return spread * (shape.outputs / groups()); }
  [[nodiscard]] constexpr int vectors_for(int columns_left) const {
    const auto needed = static_cast<unsigned>(divide_up(columns_left, lanes));
    return std::min<int>(panel_vectors, static_cast<int>(std::bit_floor(needed)));
  }

  /// Dense steps read segments of consecutive operands: a row of taps if they touch, else one tap.
  [[nodiscard]] constexpr int segment_taps() const {
    return shape.groups == 1 && shape.window.x.dilation == 1 ? shape.window.x.taps : 1;
  }
  [[nodiscard]] constexpr int segment_operands() const {
    return ((spread - 1) * shape.window.x.stride + segment_taps()) * shape.group_inputs();
  }
  [[nodiscard]] constexpr int segment_words() const { return divide_up(segment_operands(), depth); }

  /// Depthwise steps read every `depth / pitch`-th line from the one that holds the first tap.
  [[nodiscard]] TYNE_INLINE constexpr int tap_lines(int first_row) const {
    return divide_up(first_row % pitch + shape.window.y.span(), depth);
  }

  /// The lines that a band of so many output rows reads.
  [[nodiscard]] TYNE_INLINE constexpr int band_lines(int rows) const {
    if (access == Access::dense) return shape.window.y.span(rows);
    const auto lines_to = [&](int row) TYNE_INLINE_LAMBDA {
      const int first_row = row * shape.window.y.stride;
      return (first_row + (tap_lines(first_row) - 1) * depth) / pitch + 1;
    };
    // An odd row can reach further than the even one after it.
    const int last = lines_to(rows - 1);
    const int before_last = rows > 1 ? lines_to(rows - 2) : 0;
    return last > before_last ? last : before_last;
  }

  /// Depthwise staging keeps a row of padding, and for a depth multiplier `depth` repeated rows.
  [[nodiscard]] TYNE_INLINE constexpr std::size_t spare_row_bytes() const {
    return round_up(std::size_t{1} * element_bytes() * shape.window.x.input * shape.outputs, alignment);
  }
  [[nodiscard]] TYNE_INLINE constexpr std::size_t spare_bytes() const {
    return access == Access::dense ? 0 : spare_row_bytes() * (shape.outputs > shape.inputs ? 1 + depth : 1);
  }

  /// At most, in one pass over one panel.
  [[nodiscard]] constexpr std::int64_t steps() const {
    const Window& window = shape.window;
    if (access == Access::dense) {
      return std::int64_t{window.y.taps} * (window.x.taps / segment_taps()) * segment_words();
    }
    return std::int64_t{std::min(window.y.taps, tap_lines(phases - 1))} * window.x.taps;
  }

  [[nodiscard]] constexpr int panels_in_group() const {
    const int vectors = divide_up(columns(), lanes);
    return vectors / panel_vectors + std::popcount(static_cast<unsigned>(vectors % panel_vectors));
  }

  // In double, which a hostile shape cannot overflow.
  [[nodiscard]] constexpr double weights_bytes() const {
    return 4.0 * lanes * divide_up(columns(), lanes) * groups() * phases * static_cast<double>(steps());
  }
  /// At most. Beside its weights a panel has three arrays of channels, a header, offsets and padding.
  [[nodiscard]] constexpr double panels_bytes() const {
    const auto count = static_cast<double>(steps());
    return weights_bytes() * (passes + 3 / count) + panels * (sizeof(PanelHeader) + 8.0 * lanes + 4 * count * passes);
  }

  [[nodiscard]] constexpr Needs needs() const {
    // Staging writes whole vectors, and a ragged panel reads them.
    const std::size_t overrun = std::size_t{16} * lanes;
    const std::size_t lines_bytes = static_cast<std::size_t>(band_lines(band_rows)) * line_bytes();
    const std::int64_t element = element_bytes();
    return {.packed_bytes = positions_bytes() + static_cast<std::size_t>(panels_bytes()),
            .scratch_bytes = staged ? spare_bytes() + lines_bytes + overrun : 0,
            .lead = shape.window.lead(element * shape.inputs, element * shape.outputs, staged ? 0 : band_rows)};
  }
};

namespace detail {

constexpr int weight_passes(const TensorInfo& weights, const simd::Traits& target) {
  if (weights.type == DataType::float32 || target.operand == simd::DotOperand::int16) return 1;
  if (!weights.quantization.zero_points.empty()) return 3;
  const CodeRange codes = code_range(weights.type);
  const int zero_point = weights.quantization.zero_point;
  return std::max(divide_up(codes.high - zero_point, 127), divide_up(zero_point - codes.low, 128));
}

/// Picks the spread that costs the fewest vector operations for a row of the output.
constexpr void choose_spread(ConvPlan& plan) {
  const WindowAxis& x = plan.shape.window.x;
  // A dense spread adds zero weights, and a float zero times a neighbour's infinity is not zero.
  const bool can_spread =
      plan.access == Access::depthwise ? x.stride == 1 : plan.depth > 1 && plan.shape.groups == 1 && x.dilation == 1;
  if (!can_spread || plan.shape.outputs > 16 * plan.lanes) return;

  const auto cost = [](const ConvPlan& trial) {
    constexpr int epilogue = 5;
    constexpr int ragged_store = 4;
    const std::int64_t position = divide_up(trial.columns(), trial.lanes) * (trial.steps() + epilogue) +
                                  trial.panels_in_group() + (trial.columns() % trial.lanes != 0 ? ragged_store : 0);
    return static_cast<double>(position) * trial.row_positions();
  };
  for (ConvPlan trial = plan; trial.spread * 2 <= std::min<int>(x.output, plan.lanes);) {
    trial.spread *= 2;
    if (plan.pointwise && x.output % trial.spread != 0) break;
    // Each doubling also doubles the weights, so it has to earn its place.
    if (cost(trial) < 0.95 * cost(plan)) plan = trial;
  }
}

/// A band should fit the first-level cache, but every band reads all the weights again and stages
/// the rows that it shares with the next band again.
constexpr int rows_for_speed(const ConvPlan& plan, const simd::Traits& target) {
  const WindowAxis& y = plan.shape.window.y;
  const double budget = std::clamp(plan.weights_bytes(), 20e3, 160e3);
  const double row_bytes = 1.0 * plan.line_bytes() * y.stride / plan.pitch +
                           1.0 * plan.element_bytes() * plan.shape.window.x.output * plan.shape.outputs;
  constexpr int least_positions = 48;
  const int wanted =
      std::max({static_cast<int>(budget / row_bytes), divide_up(least_positions, plan.row_positions()) * plan.phases,
                std::min((y.span() - 1) / y.stride, y.output / 2) * 2});
  const int multiple = plan.pointwise ? tile_rows(target, plan.panel_vectors) : plan.phases;
  const int even_rows = divide_up(y.output, divide_up(y.output, wanted));
  return static_cast<int>(std::min<std::int64_t>(round_up<std::int64_t>(even_rows, multiple), y.output));
}

/// One row; for a pointwise layer, whose rows are single pixels, enough of them to repay a band's set-up.
constexpr int rows_for_least_ram(const ConvPlan& plan, const simd::Traits& target) {
  if (!plan.pointwise) return 1;
  constexpr int band_values = 256;
  const int rows = std::max(band_values / plan.spread / std::max(plan.shape.inputs, plan.shape.outputs), 1);
  return std::min(round_up(rows, tile_rows(target, plan.panel_vectors)), plan.shape.window.y.output);
}

}  // namespace detail

/// Declines a layer whose padding or dilation would make the staged input absurdly large.
constexpr std::optional<ConvPlan> plan_convolution(const ConvShape& shape, const TensorInfo& input,
                                                   const TensorInfo& weights, const simd::Traits& target,
                                                   Planning planning) {
  ConvPlan plan{.shape = shape};
  plan.lanes = target.lanes;
  plan.passes = detail::weight_passes(weights, target);
  WindowAxis& y = plan.shape.window.y;
  WindowAxis& x = plan.shape.window.x;
  const bool is_float = input.type == DataType::float32;
  const bool is_padded = y.is_padded() || x.is_padded();
  const double padded_pixels = 1.0 * y.span(y.output) * x.span(x.output);
  const double real_pixels = 1.0 * y.input * x.input + 1.0 * y.output * x.output + 1.0 * y.taps * x.taps;
  const bool is_depthwise = shape.groups > 1 && shape.groups == shape.inputs;
  const int channels = is_depthwise ? shape.outputs : shape.inputs;
  if (padded_pixels > 64 * real_pixels + 4096 || 16 * padded_pixels * channels > max_tensor_bytes) return std::nullopt;

  plan.access = is_depthwise ? Access::depthwise : Access::dense;
  plan.depth = is_float ? 1 : 4 / target.operand_bytes();
  plan.operand_flip = target.operand == simd::DotOperand::int8 ? 128 : 0;
  const auto is_identity = [](const WindowAxis& axis) { return axis.taps == 1 && axis.input == axis.output; };
  plan.pointwise = !is_depthwise && !is_padded && is_identity(y) && is_identity(x);
  if (plan.pointwise) {
    const int pixels = shape.window.batches * y.input * x.input;
    plan.shape.window = {.x = {.input = pixels, .output = pixels}};
  }
  if (is_depthwise && !is_float) {
    plan.pitch = 2;
    plan.phases = y.stride % 2 == 1 && y.output > 1 && planning == Planning::speed ? 2 : 1;
  }
  plan.panel_vectors = !is_depthwise && y.output == 1 && x.output == 1 ? target.lone_vectors : target.tile_vectors;
  detail::choose_spread(plan);
  if (plan.pointwise) {
    y = {.input = x.input / plan.spread, .output = x.input / plan.spread};
    x = {.input = plan.spread, .output = plan.spread};
  }

  const auto as_stored = input.type == DataType::int8 ? simd::DotOperand::int8 : simd::DotOperand::uint8;
  const bool is_operand = is_float || (target.operand == as_stored && plan.segment_operands() % plan.depth == 0);
  plan.staged = is_depthwise || is_padded || !is_operand;
  plan.line_pixels = plan.staged ? x.span(x.output) : x.input;
  plan.pixel_bytes = channels * (is_depthwise ? 4 : 4 / plan.depth);
  plan.band_rows =
      planning == Planning::speed ? detail::rows_for_speed(plan, target) : detail::rows_for_least_ram(plan, target);

  plan.panels = plan.groups() * plan.phases * plan.panels_in_group();
  if (plan.panels_bytes() > max_tensor_bytes) return std::nullopt;
  return plan;
}

}  // namespace tyne::kernels
