// The weights of winograd.hpp, as the packer reads them.
#pragma once

#include <concepts>

#include "tyne/kernels/conv/filter.hpp"

namespace tyne::kernels {

/// One of the 16 planes of a transformed 3x3 filter, as a dense layer with no bias. Integers are four times as large,
/// which keeps them whole.
template <Weight W>
struct WinogradFilter {
  using Centred = typename Filter<W>::Centred;

  Filter<W> filter;
  int plane;
  Channels channels = {filter.channels.count, nullptr, DataType::int32, {}, 1, 1, false};

  [[nodiscard]] bool has_plain_rows() const { return filter.has_plain_rows(); }

  template <int Count>
  [[nodiscard]] TYNE_INLINE auto plain_rows(int output, int /*tap*/, int first) const {
    return [=, this](int row) TYNE_INLINE_LAMBDA {
      return transform<Count>(output + row, [&](int tap) TYNE_INLINE_LAMBDA {
        return filter.template plain_rows<Count>(output, tap, first)(row);
      });
    };
  }

  template <int Count>
  [[nodiscard]] WeightRun<Centred, Count> read(int output, int /*tap*/, int first, int length) const {
    return transform<Count>(output, [&](int tap) { return filter.template read<Count>(output, tap, first, length); });
  }

  /// The dense layer has spare outputs, with no weights.
  template <int Count>
  [[nodiscard]] TYNE_INLINE WeightRun<Centred, Count> transform(int output, std::invocable<int> auto&& read_tap) const {
    // Along each axis the four planes are 2a, a + b + c, a - b + c and 2c.
    const auto taps = [](int index) { return Interval{index == 3 ? 2 : 0, index == 0 ? 1 : 3}; };
    const auto factor = [](int index, int tap) { return index % 3 == 0 ? 2 : 1 - 2 * (index == 2 && tap == 1); };
    constexpr auto scale = static_cast<Centred>(std::same_as<W, float> ? 0.25 : 1);
    WeightRun<Centred, Count> sum;
    if (output >= channels.count) return sum;
    for (int y = taps(plane / 4).first; y < taps(plane / 4).last; ++y) {
      for (int x = taps(plane % 4).first; x < taps(plane % 4).last; ++x) {
        const auto share = static_cast<Centred>(scale * factor(plane / 4, y) * factor(plane % 4, x));
        WeightRun<Centred, Count> run = read_tap(3 * y + x);
        for (int i = 0; i < Count; ++i) sum.weights[i] += run.weights[i] * share;
        sum.present = run.present;
      }
    }
    return sum;
  }
};

}  // namespace tyne::kernels
