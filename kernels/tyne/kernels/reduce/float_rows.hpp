// Rows of floats behind one interface, whether the lanes run along a long row or across short ones.
// A formula over a row is so written once.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>

#include "tyne/kernels/buffers.hpp"
#include "tyne/kernels/reduce/lanes.hpp"
#include "tyne/kernels/reduce/reducers.hpp"

namespace tyne::kernels {

/// One row, a vector at a time.
template <simd::Target T>
class LongRow {
 public:
  using Floats = typename T::Floats;
  static constexpr int rows = 1;

  /// `available` elements of the input, and of the output, are left from the start of this row.
  TYNE_INLINE LongRow(const float* values, std::ptrdiff_t available, const RowSplit<T, float>& split)
      : values_(values), available_(available), split_(split) {}

  [[nodiscard]] TYNE_INLINE Floats first() const { return Floats(*values_); }

  /// Gives each lane its row's fold of `term(values, their positions in the row)`.
  template <Statistic::Kind kind>
  [[nodiscard]] TYNE_INLINE Floats fold(std::invocable<Floats, Floats> auto&& term) const {
    using Fold = FloatFold<T, kind>;
    Floats state = Fold::start();
    Floats positions = T::load(counting.data());
    accumulate<T>(Fold{}, state, split_.whole_vectors(), [&](std::ptrdiff_t vector) TYNE_INLINE_LAMBDA {
      const Floats result = term(T::load(values_ + vector * lanes), positions);
      positions = positions + Floats(lanes);
      return result;
    });
    if (split_.is_ragged()) {
      Fold::add(state, split_.padded(term(ragged(), positions), Fold::neutral()));
    }
    return Fold::in_every_lane(state);
  }

  /// Writes `function(values)` to the row's place in the output. A ragged end runs over into the next row's.
  TYNE_INLINE void write(float* output, std::invocable<Floats> auto&& function) const {
    const std::ptrdiff_t last = split_.ragged_start();
    for (std::ptrdiff_t i = 0; i < last; i += lanes) T::store(output + i, function(T::load(values_ + i)));
    if (split_.is_ragged()) store_before<T>(output + last, function(ragged()), output + available_);
  }

  /// Makes `function(values)` the row's values. They may be kept in its place in the output.
  TYNE_INLINE void replace(float* output, std::invocable<Floats> auto&& function) {
    write(output, function);
    values_ = output;
  }

 private:
  static constexpr int lanes = T::traits.lanes;
  static constexpr std::array<float, lanes> counting = [] {
    std::array<float, lanes> numbers{};
    for (int lane = 0; lane < lanes; ++lane) numbers[lane] = static_cast<float>(lane);
    return numbers;
  }();

  [[nodiscard]] TYNE_INLINE Floats ragged() const {
    return load_before<T>(values_ + split_.ragged_start(), values_ + available_);
  }

  const float* values_;
  std::ptrdiff_t available_;
  const RowSplit<T, float>& split_;
};

inline constexpr int longest_short_row = 7;

/// A row in each lane, with the functions of LongRow. `Length` is int, or a constant.
template <simd::Target T, class Length>
class ShortRows {
 public:
  using Floats = typename T::Floats;
  static constexpr int rows = T::traits.lanes;

  TYNE_INLINE ShortRows(const float* values, Length length) : length_(length) {
    columns_[0] = Floats(0.0F);
    for_each_column<T>(values, length, [&](int i, const Floats& column) TYNE_INLINE_LAMBDA { columns_[i] = column; });
  }

  [[nodiscard]] TYNE_INLINE Floats first() const { return columns_[0]; }

  template <Statistic::Kind kind>
  [[nodiscard]] TYNE_INLINE Floats fold(std::invocable<Floats, Floats> auto&& term) const {
    Floats state = FloatFold<T, kind>::start();
    each_index([&](int i) TYNE_INLINE_LAMBDA {
      FloatFold<T, kind>::add(state, term(columns_[i], Floats(static_cast<float>(i))));
    });
    return state;
  }

  TYNE_INLINE void write(float* output, std::invocable<Floats> auto&& function) const {
    std::array<std::array<float, rows>, longest_short_row> results;
    each_index([&](int i) TYNE_INLINE_LAMBDA { T::store(results[i].data(), function(columns_[i])); });
    for (std::ptrdiff_t row = 0; row < rows; ++row) {
      float* const to = output + row * length_;
      each_index([&](int i) TYNE_INLINE_LAMBDA { to[i] = results[i][row]; });
    }
  }

  TYNE_INLINE void replace(float* /*output*/, std::invocable<Floats> auto&& function) {
    each_index([&](int i) TYNE_INLINE_LAMBDA { columns_[i] = function(columns_[i]); });
  }

 private:
  TYNE_INLINE void each_index(std::invocable<int> auto&& body) const {
    if constexpr (std::same_as<Length, int>) {
      for (int i = 0; i < length_; ++i) body(i);
    } else {
      simd::unroll<Length::value>(body);
    }
  }

  std::array<Floats, longest_short_row> columns_;
  Length length_;
};

/// The term of a fold of the values themselves.
inline constexpr auto as_they_are = [](const auto& values, const auto& /*positions*/)
                                        TYNE_INLINE_LAMBDA { return values; };

/// Calls `body(LongRow or ShortRows, index of its first row)` until all rows have had their turn, in order.
template <simd::Target T>
TYNE_INLINE void for_float_rows(const float* input, std::ptrdiff_t rows, std::ptrdiff_t length, auto&& body) {
  std::ptrdiff_t row = 0;
  if constexpr (T::traits.affords_special_cases()) {
    if (length <= longest_short_row) {
      with_short_length<T>(static_cast<int>(length), [&]<class Length>(Length known) TYNE_INLINE_LAMBDA {
        for (; row + T::traits.lanes <= rows; row += T::traits.lanes)
          body(ShortRows<T, Length>(input + row * known, known), row);
      });
    }
  }
  const RowSplit<T, float> split(length);
  for (; row < rows; ++row) body(LongRow<T>(input + row * length, (rows - row) * length, split), row);
}

}  // namespace tyne::kernels
