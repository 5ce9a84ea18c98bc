// The one packer: lays a filter out as the positions and panels of a ConvPlan, for any target.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <type_traits>

#include "tyne/kernels/coding.hpp"
#include "tyne/kernels/conv/filter.hpp"
#include "tyne/kernels/conv/plan.hpp"

namespace tyne::kernels {

template <class T>
TYNE_INLINE void write_at(std::byte* array, std::ptrdiff_t index, T value) {
  std::memcpy(array + index * static_cast<std::ptrdiff_t>(sizeof value), &value, sizeof value);
}

TYNE_INLINE void pack_positions(const ConvPlan& plan, std::byte* packed) {
  const Window& window = plan.shape.window;
  int index = 0;
  for (int row = 0; row < plan.band_rows; row += plan.phases) {
    for (int position = 0; position < plan.row_positions(); ++position) {
      // The last position of a row steps back over its neighbour rather than past the edge.
      const int x = std::min(position * plan.spread, window.x.output - plan.spread);
      write_at(packed, index++,
               Position{.input = row * window.y.stride / plan.pitch * plan.line_bytes() +
                                 x * window.x.stride * plan.pixel_bytes,
                        .output = (row * window.x.output + x) * plan.shape.outputs});
    }
  }
}

namespace detail {

/// Collects a panel's steps in room for `capacity`: quads from the front and singles from the back.
class StepList {
 public:
  StepList(std::byte* start, std::ptrdiff_t capacity, std::ptrdiff_t step_bytes)
      : weights_(start), offsets_(start + capacity * step_bytes), capacity_(capacity), step_bytes_(step_bytes) {}

  /// Room for the weights of the next `count` steps, zeroed.
  std::byte* draft(int count) {
    std::memset(weights_at(4 * quads_), 0, count * step_bytes_);
    return weights_at(4 * quads_);
  }

  /// Keeps the drafted steps, which read consecutive words from `offset`, if their bit is set.
  void keep(unsigned step_bits, std::int32_t offset) {
    if (step_bits == 0b1111) return write_at(offsets_, quads_++, offset);
    for (int step = 3; step >= 0; --step) {
      if ((step_bits >> step & 1U) == 0) continue;
      const std::ptrdiff_t slot = capacity_ - ++singles_;
      std::memmove(weights_at(slot), weights_at(4 * quads_ + step), step_bytes_);
      write_at(offsets_, slot, offset + 4 * step);
    }
  }

  /// Closes the gaps and returns the end of the list.
  std::byte* finish(PanelHeader& header) {
    header.quads = static_cast<std::int32_t>(quads_);
    header.singles = static_cast<std::int32_t>(singles_);
    const std::ptrdiff_t first_single = capacity_ - singles_;
    std::byte* const offsets = weights_at(4 * quads_ + singles_);
    std::memmove(weights_at(4 * quads_), weights_at(first_single), singles_ * step_bytes_);
    std::memmove(offsets, offsets_, 4 * quads_);
    std::memmove(offsets + 4 * quads_, offsets_ + 4 * first_single, 4 * singles_);
    return offsets + 4 * (quads_ + singles_);
  }

 private:
  [[nodiscard]] std::byte* weights_at(std::ptrdiff_t step) const { return weights_ + step * step_bytes_; }

  std::byte* weights_;
  std::byte* offsets_;
  std::ptrdiff_t capacity_;
  std::ptrdiff_t step_bytes_;
  std::ptrdiff_t quads_ = 0;
  std::ptrdiff_t singles_ = 0;
};

/// The columns of the output matrix that one panel computes.
struct PanelPlace {
  int group;
  int phase;
  int first_column;
  int columns;
  int vectors;
};

/// Packs one panel. `Operand` is the type of a packed weight.
template <Weight W, OneOf<float, std::int8_t, std::int16_t> Operand>
class PanelPacker {
 public:
  PanelPacker(const ConvPlan& plan, const Filter<W>& filter, PanelPlace place, std::byte* start)
      : plan_(plan),
        filter_(filter),
        place_(place),
        start_(start),
        step_bytes_(std::ptrdiff_t{4} * plan.lanes * place.vectors),
        channels_(start + header_bytes(plan.lanes)),
        steps_(channels_ + channel_arrays() * step_bytes_, plan.steps() * plan.passes, step_bytes_) {}

  /// Returns the end of the panel.
  std::byte* pack(int operand_zero) {
    if (plan_.access == Access::dense) {
      add_dense_steps();
    } else {
      add_depthwise_steps();
    }
    PanelHeader header{};
    header.output = place_.group * plan_.columns() + place_.first_column +
                    place_.phase * plan_.shape.window.x.output * plan_.shape.outputs;
    header.columns = static_cast<std::uint8_t>(place_.columns);
    header.vectors = static_cast<std::uint8_t>(place_.vectors);
    header.phase = static_cast<std::uint8_t>(place_.phase);
    header.amplifies = write_channels(operand_zero);
    header.bytes = round_up(static_cast<std::int32_t>(steps_.finish(header) - start_), 4 * plan_.lanes);
    write_at(start_, 0, header);
    return start_ + header.bytes;
  }

 private:
  static constexpr bool is_float = std::same_as<W, float>;
  using Sum = std::conditional_t<is_float, float, std::int32_t>;
  static constexpr int depth = 4 / sizeof(Operand);

  struct Column {
    int channel;
    int pixel;  ///< within a spread position
  };

  [[nodiscard]] int channel_arrays() const { return plan_.rescales ? 3 : 1; }

  [[nodiscard]] Column column(int index) const {
    const int channels = plan_.shape.outputs / plan_.groups();
    const int in_group = place_.first_column + index;
    return {place_.group * channels + in_group % channels, in_group / channels};
  }

  void add_dense_steps() {
    const Window& window = plan_.shape.window;
    const int inputs = plan_.shape.group_inputs();
    const int length = plan_.segment_taps() * inputs;
    const int group_offset = place_.group / plan_.shape.sections * inputs * static_cast<int>(sizeof(Operand));
    for (int tap = 0; tap < window.y.taps * window.x.taps; tap += plan_.segment_taps()) {
      const int segment = plan_.segment_offset(tap) + group_offset;
      for (int word = 0; word < plan_.segment_words(); word += 4) {
        add_steps(segment + 4 * word, std::min(4, plan_.segment_words() - word), [&](Column at, int operand) {
          const int index = word * depth + operand - at.pixel * window.x.stride * inputs;
          return index >= 0 && index < length ? filter_.find(at.channel, tap, index) : nullptr;
        });
      }
    }
  }

  void add_depthwise_steps() {
    const Window& window = plan_.shape.window;
    const int first_row = place_.phase * window.y.stride;
    for (int line = 0; line < plan_.tap_lines(first_row); ++line) {
      const int top = line * depth - first_row % plan_.pitch;
      const auto tap_row = [&](int slot) {
        const int row = top + slot;
        return row >= 0 && row < window.y.span() && row % window.y.dilation == 0 ? row / window.y.dilation : -1;
      };
      bool has_tap = false;
      for (int slot = 0; slot < depth; ++slot) has_tap = has_tap || tap_row(slot) >= 0;
      for (int x = 0; has_tap && x < window.x.taps; ++x) {
        const int offset = (first_row + top) / plan_.pitch * plan_.line_bytes() +
                           x * window.x.dilation * plan_.pixel_bytes + 4 * place_.first_column;
        add_steps(offset, 1, [&](Column at, int slot) {
          return tap_row(slot) >= 0 ? filter_.at(at.channel, tap_row(slot) * window.x.taps + x) : nullptr;
        });
      }
    }
  }

  /// Adds up to four steps over consecutive words. An integer step of zeros is left out, and one
  /// with a weight that is too big for an operand is repeated with what remains of it.
  void add_steps(int offset, int count, std::invocable<Column, int> auto&& find_weight) {
    bool remains = true;
    for (int pass = 0; remains; ++pass) {
      remains = false;
      unsigned step_bits = 0;
      std::byte* const draft = steps_.draft(count);
      for (int index = 0; index < place_.columns; ++index) {
        const Column at = column(index);
        const auto zero_point = static_cast<Sum>(is_float ? 0 : filter_.channels.zero_point(at.channel));
        for (int operand = 0; operand < count * depth; ++operand) {
          const W* const weight = find_weight(at, operand);
          if (weight == nullptr) continue;
          Sum rest = *weight - zero_point;
          for (int earlier = 0; earlier < pass; ++earlier) rest -= fitted(rest);
          const Operand part = fitted(rest);
          write_at(draft + operand / depth * step_bytes_, index * depth + operand % depth, part);
          if (is_float || part != 0) step_bits |= 1U << (operand / depth);
          if constexpr (!is_float) {
            remains = remains || part != rest;
            weight_sums_[index] += static_cast<std::uint32_t>(part);
          }
        }
      }
      steps_.keep(step_bits, offset);
    }
  }

  static Operand fitted(Sum weight) {
    using Limits = std::numeric_limits<Operand>;
    return static_cast<Operand>(is_float ? weight : std::clamp<Sum>(weight, Limits::lowest(), Limits::max()));
  }

  /// Returns whether a multiplier amplifies.
  bool write_channels(int operand_zero) {
    std::memset(channels_, 0, channel_arrays() * step_bytes_);
    bool amplifies = false;
    for (int index = 0; index < place_.columns; ++index) {
      const int channel = column(index).channel;
      if constexpr (is_float) {
        write_at(channels_, index, filter_.channels.real_bias(channel));
      } else {
        // The input's zero point leaves the hot loop by way of the bias.
        const auto bias = static_cast<std::uint32_t>(plan_.rescales ? filter_.channels.integer_bias(channel) : 0);
        write_at(channels_, index, bias - operand_zero * weight_sums_[index]);
        if (!plan_.rescales) continue;
        const Multiplier multiplier = filter_.channels.multiplier(channel);
        write_at(channels_ + step_bytes_, index, multiplier.mantissa);
        write_at(channels_ + 2 * step_bytes_, index, multiplier.exponent);
        amplifies = amplifies || (multiplier.exponent >= 0 && multiplier.mantissa != 0);
      }
    }
    return amplifies;
  }

  const ConvPlan& plan_;
  const Filter<W>& filter_;
  PanelPlace place_;
  std::byte* start_;
  std::ptrdiff_t step_bytes_;
  std::byte* channels_;
  StepList steps_;
  std::array<std::uint32_t, widest_panel * alignment / 4> weight_sums_{};
};

template <Weight W>
std::byte* pack_panel(const ConvPlan& plan, const Filter<W>& filter, PanelPlace place, int operand_zero,
                      std::byte* to) {
  if constexpr (std::same_as<W, float>) {
    return PanelPacker<W, float>(plan, filter, place, to).pack(operand_zero);
  } else if (plan.depth == 2) {
    return PanelPacker<W, std::int16_t>(plan, filter, place, to).pack(operand_zero);
  } else {
    return PanelPacker<W, std::int8_t>(plan, filter, place, to).pack(operand_zero);
  }
}

}  // namespace detail

/// Writes at most `plan.needs().packed_bytes`. The zero point is the input's, as a uint8 code.
template <Weight W>
void pack_convolution(const ConvPlan& plan, const Filter<W>& filter, int input_zero_point, std::byte* packed) {
  pack_positions(plan, packed);
  packed += plan.positions_bytes();
  for (int group = 0; group < plan.groups(); ++group) {
    for (int first = 0; first < plan.columns();) {
      const int vectors = plan.vectors_for(plan.columns() - first);
      const int columns = std::min(vectors * plan.lanes, plan.columns() - first);
      for (int phase = 0; phase < plan.phases; ++phase) {
        packed = detail::pack_panel(plan, filter, {group, phase, first, columns, vectors},
                                    input_zero_point - plan.operand_flip, packed);
      }
      first += columns;
    }
  }
}

}  // namespace tyne::kernels
