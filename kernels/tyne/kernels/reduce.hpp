// Reductions that include the last axis.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <string_view>

#include "tyne/kernels/buffers.hpp"
#include "tyne/kernels/reduce/reducers.hpp"

namespace tyne::kernels {

/// Reduces [batches, segments, rows, length] to [batches, rows], a vector of results at a time.
struct ReduceRows {
  static constexpr std::string_view name = "reduce_rows";

  int batches;
  int segments;
  int rows;
  int length;
  Statistic statistic;

  template <simd::Target T>
  TYNE_INLINE void run(const Buffers& buffers) const {
    // A copy, which no store can change.
    const ReduceRows self = *this;
    with_reducer<T>(statistic, [&](const auto& reducer) TYNE_INLINE_LAMBDA { self.sweep<T>(reducer, buffers); });
  }

 private:
  template <simd::Target T, Reducer R>
  TYNE_INLINE void sweep(const R& reducer, const Buffers& buffers) const {
    using E = typename R::Element;
    constexpr int width = per_vector<T, E>;
    // Below this, fetching elements one by one is quicker than merging the lanes of every row.
    constexpr int long_enough = width < 16 ? width : 16;
    const RowSplit<T, E> split(length);
    const int count = segments * length;
    const E* batch = buffers.in<E>();
    const E* const input_end = batch + batches * (segments * segment_size());
    E* output = buffers.out<E>();
    const E* const output_end = output + std::ptrdiff_t{batches} * rows;

    for (; batch != input_end; batch += segments * segment_size(), output += rows) {
      for (std::ptrdiff_t row = 0; row < rows; row += width) {
        const E* const first = batch + row * length;
        const std::ptrdiff_t taken = rows - row < width ? rows - row : width;
        const auto state = T::traits.affords_special_cases() && length < long_enough && taken == width
                               ? across<T>(reducer, first)
                               : along<T>(reducer, split, first, taken, input_end);
        store_before<T>(output + row, reducer.finish(state, count), output_end);
      }
    }
  }

  [[nodiscard]] TYNE_INLINE std::ptrdiff_t segment_size() const { return std::ptrdiff_t{rows} * length; }

  template <simd::Target T, Reducer R>
  TYNE_INLINE typename R::State across(const R& reducer, const typename R::Element* first) const {
    auto state = R::start();
    int segment = 0;
    do {
      with_short_length<T>(length, [&](auto known) TYNE_INLINE_LAMBDA {
        for_each_column<T>(first + segment * segment_size(), known,
                           [&](int /*index*/, const auto& column) TYNE_INLINE_LAMBDA { reducer.add(state, column); });
      });
    } while (++segment < segments);
    return state;
  }

  template <simd::Target T, Reducer R, SweptElement E>
  TYNE_INLINE typename R::State along(const R& reducer, const RowSplit<T, E>& split, const E* first,
                                      std::ptrdiff_t count, const E* end) const {
    std::array<typename R::Total, per_vector<T, E>> totals{};
    for (std::ptrdiff_t row = 0; row < count; ++row) {
      auto state = R::start();
      for (int segment = 0; segment < segments; ++segment) {
        const E* const values = first + row * length + segment * segment_size();
        accumulate<T>(reducer, state, split.whole_vectors(),
                      [&](std::ptrdiff_t vector) TYNE_INLINE_LAMBDA { return T::load(values + vector * split.width); });
        if (split.is_ragged()) {
          reducer.add(state, split.padded(load_before<T>(values + split.ragged_start(), end), reducer.neutral()));
        }
      }
      totals[row] = R::total(state);
    }
    return std::bit_cast<typename R::State>(totals);
  }
};

}  // namespace tyne::kernels
