// Turns the weights of some columns into the steps of one panel.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "tyne/kernels/conv/bounded_quad.hpp"
#include "tyne/kernels/conv/filter.hpp"
#include "tyne/kernels/conv/order.hpp"
#include "tyne/kernels/conv/plan.hpp"
#include "tyne/kernels/conv/step_list.hpp"
#include "tyne/tensor/half.hpp"

namespace tyne::kernels::detail {

/// The columns of the output matrix that one panel computes.
struct PanelPlace {
  int group;
  int phase;
  int first_column;
  int columns;
  int vectors;
};

/// A word holds `Depth` operands, and a weight is packed as `Packed`.
template <WeightSource Source, OneOf<float, Float16, std::int8_t, std::int16_t> Packed, int Depth>
class PanelPacker {
 public:
  PanelPacker(const ConvPlan& plan, const Source& source, PanelPlace place, std::byte* start)
      : plan_(plan),
        source_(source),
        place_(place),
        start_(start),
        lanes_(place.columns * (plan.lanes / plan.vector_columns())),
        group_channels_(plan.shape.outputs / plan.groups()),
        array_bytes_(std::ptrdiff_t{4} * plan.lanes * place.vectors),
        step_bytes_(std::ptrdiff_t{plan.vector_bytes()} * place.vectors),
        channels_(start + header_bytes(plan.lanes)),
        steps_(channels_ + channel_arrays() * array_bytes_, plan.steps() * plan.passes, step_bytes_) {}

  /// Returns the end of the panel, or null if its steps do not fit.
  std::byte* pack(int operand_zero) {
    const Window& window = plan_.shape.window;
    if (plan_.is_depthwise()) {
      add_depthwise_steps();
    } else {
      for (int tap = 0; tap < window.y.taps * window.x.taps; tap += plan_.segment_taps()) add_segment(tap);
    }
    if (overflows_) return nullptr;
    PanelHeader header{};
    header.output =
        place_.group * plan_.columns() + place_.first_column + place_.phase * window.x.output * plan_.shape.outputs;
    header.columns = static_cast<std::uint8_t>(place_.columns);
    header.vectors = static_cast<std::uint8_t>(place_.vectors);
    header.phase = static_cast<std::uint8_t>(place_.phase);
    header.amplifies = write_channels(operand_zero);
    header.bytes = round_up(static_cast<std::int32_t>(steps_.finish(header) - start_), 4 * plan_.lanes);
    write_at(start_, 0, header);
    if constexpr (Depth == 4) put_in_order(plan_, header, channels_ + channel_arrays() * array_bytes_);
    return start_ + header.bytes;
  }

 private:
  using Centred = typename Source::Centred;
  static constexpr std::ptrdiff_t word_bytes = Depth * sizeof(Packed);
  static constexpr bool is_float = std::same_as<Centred, float>;

  /// What one lane of the panel works on.
  struct Lane {
    int channel;
    int place;  ///< the pixel within a spread position, or the operand within a lengthwise step
  };

  [[nodiscard]] int channel_arrays() const { return plan_.rescales ? 3 : 1; }
  [[nodiscard]] bool is_lengthwise() const { return is_float && plan_.access == Access::lengthwise; }

  [[nodiscard]] Lane lane(int index) const {
    if (is_lengthwise()) return {place_.first_column + index / plan_.lanes, index % plan_.lanes};
    const int in_group = place_.first_column + index;
    const int pixel = in_group < group_channels_ ? 0 : in_group / group_channels_;
    return {(place_.group - pixel) * group_channels_ + in_group, pixel};
  }

  void add_segment(int tap) {
    const int inputs = plan_.shape.group_inputs();
    const int length = plan_.segment_taps() * inputs;
    const int offset = plan_.segment_offset(tap) + place_.group / plan_.shape.sections * inputs * (4 / Depth);
    if constexpr (is_float) {
      if (is_lengthwise()) return add_lengthwise_steps(offset, tap, length);
    }
    const bool is_plain = plan_.spread == 1 && source_.has_plain_rows();
    const int pixel_operands = plan_.shape.window.x.stride * inputs;
    for (int word = 0, words = plan_.segment_words(); word < words; word += 4) {
      if (is_plain && (word + 4) * Depth <= length) {
        add_steps<4>(offset + 4 * word, 4, source_.template plain_rows<4 * Depth>(lane(0).channel, tap, word * Depth));
        continue;
      }
      add_steps<4>(offset + 4 * word, std::min(4, words - word), [&](int index) {
        const Lane at = lane(index);
        return source_.template read<4 * Depth>(at.channel, tap, word * Depth - at.place * pixel_operands, length);
      });
    }
  }

  /// The last step of a ragged segment steps back. What two steps read has half its weight in each, as a zero weight
  /// would turn an infinity into NaN.
  void add_lengthwise_steps(int offset, int tap, int length) {
    const Interval read_twice{length - plan_.lanes, (plan_.segment_words() - 1) * plan_.lanes};
    for (int start = 0; start < length; start += plan_.lanes) {
      const int first = std::min(start, length - plan_.lanes);
      add_steps<1>(offset + 4 * first, 1, [&](int index) {
        const Lane at = lane(index);
        const int input = first + at.place;
        auto run = source_.template read<1>(at.channel, tap, input, length);
        if (input >= read_twice.first && input < read_twice.last) run.weights[0] /= 2;
        return run;
      });
    }
  }

  void add_depthwise_steps() {
    const Window& window = plan_.shape.window;
    const int first_row = place_.phase * window.y.stride;
    for (int line = 0; line < plan_.tap_lines(first_row); ++line) {
      const int top = line * Depth - first_row % plan_.pitch;
      std::array<int, Depth> tap_rows;
      bool has_tap = false;
      for (int slot = 0, row = top; slot < Depth; ++slot, ++row) {
        const bool is_tap = row >= 0 && row < window.y.span() && row % window.y.dilation == 0;
        tap_rows[slot] = is_tap ? row / window.y.dilation : -1;
        has_tap = has_tap || is_tap;
      }
      for (int x = 0; has_tap && x < window.x.taps; ++x) {
        const int offset = (first_row + top) / plan_.pitch * plan_.line_bytes() +
                           x * window.x.dilation * plan_.pixel_bytes + 4 * place_.first_column;
        add_steps<1>(offset, 1, [&](int index) {
          const int channel = lane(index).channel;
          WeightRun<Centred, Depth> run{.present = 1};
          for (int slot = 0; slot < Depth; ++slot) {
            if (tap_rows[slot] < 0) continue;
            run.weights[slot] = source_.template read<1>(channel, tap_rows[slot] * window.x.taps + x, 0, 1).weights[0];
          }
          return run;
        });
      }
    }
  }

  /// Adds `count` steps, at most `Most`, over consecutive words. An integer step of zeros is left out, and one with a
  /// weight that is too big to pack is repeated with what remains of it.
  template <int Most>
  void add_steps(int offset, int count, const std::invocable<int> auto read_lane) {
    using Weights = std::array<Centred, std::size_t{Most} * Depth>;
    const std::ptrdiff_t step_bytes = step_bytes_;
    for (int pass = 0, remains = 1; remains != 0; ++pass) {
      overflows_ = overflows_ || !steps_.has_room(count);
      if (overflows_) return;
      std::byte* const draft = steps_.draft(count);
      Weights used{};
      Weights left_over{};
      unsigned present = 0;
      for (int index = 0, lanes = lanes_; index < lanes; ++index) {
        auto run = read_lane(index);
        std::array<Packed, std::size_t{Most} * Depth> parts;
        if constexpr (is_float) {
          for (int i = 0; i < Most * Depth; ++i) parts[i] = static_cast<Packed>(run.weights[i]);
          present |= Depth == 1 ? run.present : (1U << count) - 1;
        } else {
          take_away(run.weights, pass);
          const Weights taken = fitted(run.weights);
          Centred sum = 0;
          for (int i = 0; i < Most * Depth; ++i) {
            const Centred part = taken[i];
            parts[i] = static_cast<Packed>(part);
            sum += part;
            used[i] |= part;
            left_over[i] |= run.weights[i] ^ part;
          }
          weight_sums_[index] += static_cast<std::uint32_t>(sum);
        }
        write_words<Most>(draft + index * word_bytes, step_bytes, parts.data(), count);
      }
      remains = 0;
      for (int i = 0; !is_float && i < count * Depth; ++i) {
        present |= static_cast<unsigned>(used[i] != 0) << (i / Depth);
        remains |= left_over[i] != 0;
      }
      steps_.keep(count == 4 && std::popcount(present) >= plan_.quad_cost ? 0b1111 : present, offset);
    }
  }

  template <int Most>
  TYNE_INLINE static void write_words(std::byte* to, std::ptrdiff_t step_bytes, const Packed* weights, int count) {
    TYNE_UNROLL
    for (int step = 0; step < Most; ++step) {
      if (step < count) std::memcpy(to + step * step_bytes, weights + step * Depth, word_bytes);
    }
  }

  /// Leaves what the earlier passes could not hold.
  template <std::size_t Count>
  TYNE_INLINE void take_away(std::array<Centred, Count>& weights, int passes) const {
    for (int pass = 0; pass < passes; ++pass) {
      const std::array<Centred, Count> taken = fitted(weights);
      for (std::size_t i = 0; i < Count; ++i) weights[i] -= taken[i];
    }
  }

  /// As much of each weight as one pass can hold.
  template <std::size_t Count>
  [[nodiscard]] TYNE_INLINE std::array<Centred, Count> fitted(std::array<Centred, Count> weights) const {
    if constexpr (sizeof(Packed) == 1) {
      const auto least = static_cast<Centred>(least_weight(plan_.order));
      for (Centred& weight : weights) weight = std::min<Centred>(std::max(weight, least), 127);
    }
    if constexpr (Count == 16) {
      if (plan_.access == Access::bounded && !is_surely_bounded(weights)) return cut_to_bounds(weights);
    }
    return weights;
  }

  /// Returns whether a multiplier amplifies.
  bool write_channels(int operand_zero) {
    const Channels& channels = source_.channels;
    std::memset(channels_, 0, channel_arrays() * array_bytes_);
    bool amplifies = false;
    for (int index = 0; index < lanes_; ++index) {
      const auto [channel, place] = lane(index);
      if constexpr (is_float) {
        if (!is_lengthwise() || place == 0) write_at(channels_, index, channels.real_bias(channel));
      } else {
        // The input's zero point leaves the hot loop by way of the bias.
        const auto bias = static_cast<std::uint32_t>(plan_.rescales ? channels.integer_bias(channel) : 0);
        write_at(channels_, index, bias - operand_zero * weight_sums_[index]);
        if (!plan_.rescales) continue;
        const Multiplier multiplier = channels.multiplier(channel);
        write_at(channels_ + array_bytes_, index, multiplier.mantissa);
        write_at(channels_ + 2 * array_bytes_, index, multiplier.exponent);
        amplifies = amplifies || (multiplier.exponent >= 0 && multiplier.mantissa != 0);
      }
    }
    return amplifies;
  }

  const ConvPlan& plan_;
  const Source& source_;
  PanelPlace place_;
  std::byte* start_;
  int lanes_;  ///< that are in use
  int group_channels_;
  std::ptrdiff_t array_bytes_;  ///< of a value for each lane
  std::ptrdiff_t step_bytes_;
  std::byte* channels_;
  StepList steps_;
  bool overflows_ = false;
  std::array<std::uint32_t, widest_panel * alignment / 4> weight_sums_{};
};

}  // namespace tyne::kernels::detail
