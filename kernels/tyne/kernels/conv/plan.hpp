// How a convolution, a depthwise convolution or a dense layer is laid out for one target.
//
// The output is a matrix: a row per position, a column per channel. A band of output rows is done at
// a time. Its input is first staged: padded, and converted to what the dot product takes. The columns
// are cut into panels. A panel is a list of steps, each an offset from a position's staged input and
// the weights for the 32-bit word there, so the hot loop knows nothing of strides, dilation or edges.
//
// Other layers wrap this one: winograd.hpp for 3x3 filters, any_convolution.hpp for 16-bit and dynamically quantised
// inputs, folded_convolution.hpp for transposed and 3-D ones, and matrix_product.hpp for weights that change from run
// to run.
#pragma once

#include <algorithm>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>

#include "tyne/kernels/buffers.hpp"
#include "tyne/kernels/window.hpp"
#include "tyne/simd/target.hpp"

namespace tyne::kernels {

struct ConvShape {
  Window window{};
  int inputs = 1;   ///< channels
  int outputs = 1;  ///< channels
  int groups = 1;
  int sections = 1;  ///< of a group's outputs; each has taps of its own, so no panel spans two

  [[nodiscard]] constexpr int group_inputs() const { return inputs / groups; }
  [[nodiscard]] constexpr int group_outputs() const { return outputs / groups; }
};

/// How a step reads its operands and weights.
enum class Access : std::uint8_t {
  dense,       ///< every column takes the same word: neighbouring channels of a pixel
  narrow,      ///< the same, with weights kept as bytes though operands have 16 bits, as each is used only once
  bounded,     ///< as dense, on bytes, with weights so small that two steps cannot overflow 16 bits
  halves,      ///< as dense, on floats that are rounded to 16 bits
  lengthwise,  ///< a column has a whole vector to itself, along the operands, so that few floats fill the lanes
  depthwise,   ///< each column takes its own word: one channel of neighbouring rows
};

/// Neighbouring output rows of one image.
struct BandRows {
  int batch;
  int first;
  int count;
  std::ptrdiff_t first_pixel;  ///< of the whole output
};

/// Where a row of the output matrix starts within a band.
struct Position {
  std::int32_t input;   ///< bytes
  std::int32_t output;  ///< elements
};

/// Starts a packed panel. After it come, a vector apart: the bias; if the plan rescales, the
/// multipliers' mantissas and exponents; the weights of the quads, then of the singles; the offsets of both.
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

/// From a panel's start to its bias.
TYNE_INLINE constexpr int header_bytes(int lanes) { return round_up<int>(sizeof(PanelHeader), 4 * lanes); }

/// The most vectors in any target's panel.
inline constexpr int widest_panel = 8;

/// A target as bounded panels use it. They keep the weights of two steps in registers.
constexpr simd::Traits on_bytes(simd::Traits target) {
  target.operand = simd::DotOperand::uint8;
  target.tile_rows = target.tile_rows * 2 / 3;
  return target;
}

/// That is packed as a byte.
constexpr int least_weight(simd::WeightOrder order) { return order == simd::WeightOrder::rotated ? -127 : -128; }

constexpr int tile_rows(const simd::Traits& target, int vectors) {
  if (vectors == target.tile_vectors) return target.tile_rows;
  if (vectors == 3) return target.tile_rows * target.tile_vectors / 3;
  return vectors < target.tile_vectors ? target.narrow_rows : 1;
}

struct ConvPlan {
  ConvShape shape{};  ///< for a pointwise layer, with all its pixels in one column
  Access access = Access::dense;
  simd::WeightOrder order = simd::WeightOrder::words;
  bool pointwise = false;
  bool staged = true;        ///< otherwise the input is read where it is
  bool rescales = false;     ///< integer sums become 8-bit codes; otherwise they are stored as they are
  bool has_triples = false;  ///< panels of three vectors
  // Bytes, as a microcontroller keeps a plan for every layer in its flash.
  std::uint8_t element_bytes = 1;  ///< of the input
  std::uint8_t lanes = 1;
  std::uint8_t depth = 1;          ///< operands in a word
  std::uint8_t operand_flip = 0;   ///< from a uint8 code to its operand
  std::uint8_t spread = 1;         ///< neighbouring pixels in a position, so that few channels fill the lanes
  std::uint8_t panel_vectors = 1;  ///< at most
  std::uint8_t passes = 1;         ///< at most, when a weight less its zero point is too big for an operand
  std::uint8_t quad_cost = 4;      ///< in singles. From so many steps on, zero weights fill up a quad
  std::uint8_t pitch = 1;          ///< input rows from one staged line to the next
  std::uint8_t phases = 1;         ///< output rows before the taps again fall on the lines in the same way
  int line_pixels = 1;
  int pixel_bytes = 1;
  int band_rows = 1;
  int panels = 1;

  [[nodiscard]] TYNE_INLINE constexpr bool is_depthwise() const { return access == Access::depthwise; }
  [[nodiscard]] TYNE_INLINE constexpr int output_rows() const { return shape.window.batches * shape.window.y.output; }
  [[nodiscard]] TYNE_INLINE constexpr int line_bytes() const { return line_pixels * pixel_bytes; }
  [[nodiscard]] TYNE_INLINE constexpr int row_positions() const { return divide_up(shape.window.x.output, spread); }
  /// Of the first phase.
  [[nodiscard]] TYNE_INLINE constexpr int band_positions(int rows) const {
    return divide_up(rows, phases) * row_positions();
  }
  [[nodiscard]] TYNE_INLINE constexpr std::size_t positions_bytes() const {
    return round_up(band_positions(band_rows) * sizeof(Position), alignment);
  }

  [[nodiscard]] constexpr int groups() const { return is_depthwise() ? 1 : shape.groups * shape.sections; }
  [[nodiscard]] constexpr int columns() const { return spread * (shape.outputs / groups()); }
  [[nodiscard]] constexpr int vector_columns() const { return access == Access::lengthwise ? 1 : lanes; }
  /// Of the weights of one vector in one step.
  [[nodiscard]] constexpr int vector_bytes() const { return (access == Access::narrow ? 2 : 4) * lanes; }

  /// A panel of one vector would load an operand for every float multiply-add, so the last three stay together.
  [[nodiscard]] constexpr int vectors_for(int columns_left) const {
    const auto needed = static_cast<unsigned>(divide_up(columns_left, vector_columns()));
    if (needed == 3 && has_triples) return 3;
    return std::min<int>(panel_vectors, static_cast<int>(std::bit_floor(needed)));
  }

  /// Dense steps read segments of consecutive operands: a row of taps if they touch, else one tap.
  [[nodiscard]] constexpr int segment_taps() const {
    return shape.groups == 1 && shape.window.x.dilation == 1 ? shape.window.x.taps : 1;
  }
  [[nodiscard]] constexpr int segment_operands() const {
    return ((spread - 1) * shape.window.x.stride + segment_taps()) * shape.group_inputs();
  }
  [[nodiscard]] constexpr int segment_words() const {
    const int words = divide_up(segment_operands(), access == Access::lengthwise ? lanes : depth);
    return words % 4 >= quad_cost ? round_up(words, 4) : words;
  }

  /// From a position's input to the segment that starts at a tap.
  [[nodiscard]] constexpr int segment_offset(int tap) const {
    const Window& window = shape.window;
    return tap / window.x.taps * window.y.dilation * line_bytes() +
           tap % window.x.taps * window.x.dilation * pixel_bytes;
  }

  /// Depthwise steps read every `depth / pitch`-th line from the one that holds the first tap.
  [[nodiscard]] TYNE_INLINE constexpr int tap_lines(int first_row) const {
    return divide_up(first_row % pitch + shape.window.y.span(), depth);
  }

  /// The lines that a band of so many output rows reads.
  [[nodiscard]] TYNE_INLINE constexpr int band_lines(int rows) const {
    if (!is_depthwise()) return shape.window.y.span(rows);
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
    return round_up(std::size_t{1} * element_bytes * shape.window.x.input * shape.outputs, alignment);
  }
  [[nodiscard]] TYNE_INLINE constexpr std::size_t spare_bytes() const {
    return is_depthwise() ? spare_row_bytes() * (shape.outputs > shape.inputs ? 1 + depth : 1) : 0;
  }

  /// At most, in one pass over one panel.
  [[nodiscard]] constexpr std::int64_t steps() const {
    const Window& window = shape.window;
    if (!is_depthwise()) {
      return std::int64_t{window.y.taps} * (window.x.taps / segment_taps()) * segment_words();
    }
    return std::int64_t{std::min(window.y.taps, tap_lines(phases - 1))} * window.x.taps;
  }

  [[nodiscard]] constexpr int panels_in_group() const {
    // Only the last few vectors are in panels of other widths.
    const int whole = std::max(columns() / vector_columns() / panel_vectors - 2, 0);
    int count = whole;
    for (int left = columns() - whole * panel_vectors * vector_columns(); left > 0; ++count) {
      left -= vectors_for(left) * vector_columns();
    }
    return count;
  }

  // In double, which a hostile shape cannot overflow.
  [[nodiscard]] constexpr double vectors() const {
    return 1.0 * divide_up(columns(), vector_columns()) * groups() * phases;
  }
  [[nodiscard]] constexpr double weights_bytes() const {
    return vectors() * vector_bytes() * static_cast<double>(steps());
  }
  /// At most. Beside its weights a panel has three arrays of channels, a header, offsets and padding.
  [[nodiscard]] constexpr double panels_bytes() const {
    const auto count = static_cast<double>(steps());
    return weights_bytes() * passes + vectors() * 12 * lanes +
           panels * (sizeof(PanelHeader) + 8.0 * lanes + 4 * count * passes);
  }

  [[nodiscard]] TYNE_INLINE constexpr std::size_t staging_bytes() const {
    // Staging writes whole vectors, and a ragged panel reads them.
    const std::size_t overrun = std::size_t{16} * lanes;
    return staged ? spare_bytes() + static_cast<std::size_t>(band_lines(band_rows)) * line_bytes() + overrun : 0;
  }

  /// How much of `needs().packed_bytes` the packer has used.
  [[nodiscard]] std::size_t used_bytes(const std::byte* packed) const {
    std::size_t bytes = positions_bytes();
    for (int index = 0; index < panels; ++index) bytes += reinterpret_cast<const PanelHeader*>(packed + bytes)->bytes;
    return bytes;
  }

  [[nodiscard]] constexpr Needs needs() const {
    const std::int64_t element = element_bytes;
    return {.packed_bytes = positions_bytes() + static_cast<std::size_t>(panels_bytes()),
            .scratch_bytes = staging_bytes(),
            .lead = shape.window.lead(element * shape.inputs, element * shape.outputs, staged ? 0 : band_rows),
            .work = work()};
  }

  [[nodiscard]] constexpr std::int64_t work() const {
    // Storing an output costs about as much as 16 multiply-adds, and a depthwise tap three.
    const Window& window = shape.window;
    const double each = 1.0 * window.y.taps * window.x.taps * (is_depthwise() ? 3 : shape.group_inputs()) + 16;
    return static_cast<std::int64_t>(std::min(each * output_rows() * window.x.output * shape.outputs, 1e15));
  }

  /// The rows are counted through all the images.
  TYNE_INLINE void for_each_band(Interval rows, std::invocable<BandRows> auto&& body) const {
    const int height = shape.window.y.output;
    for (int row = rows.first; row < rows.last;) {
      const int first = row % height;
      const int count = std::min(band_rows, std::min(row - first + height, rows.last) - row);
      body(BandRows{row / height, first, count, std::ptrdiff_t{row} * shape.window.x.output});
      row += count;
    }
  }
};

}  // namespace tyne::kernels
