// Where each row's largest or smallest value is.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "tyne/kernels/buffers.hpp"
#include "tyne/kernels/coding.hpp"
#include "tyne/kernels/reduce/float_rows.hpp"

namespace tyne::kernels {

/// Finds the extreme, then the least position that holds it, without a branch. Codes first become floats.
struct ArgExtreme {
  static constexpr std::string_view name = "arg_extreme";
  static constexpr int longest = 1 << 24;  ///< positions are floats

  int rows;
  int length;
  DataType input;   ///< float32, int8 or uint8
  DataType output;  ///< int32 or int64
  float sign;       ///< 1 for the largest, -1 for the smallest

  [[nodiscard]] constexpr Needs needs() const {
    if (input == DataType::float32) return {};
    return {.scratch_bytes = round_up<std::size_t>(band() * length, alignment) * sizeof(float)};
  }

  template <simd::Target T>
  TYNE_INLINE void run(const Buffers& buffers) const {
    const bool is_float = input == DataType::float32;
    auto* const decoded = reinterpret_cast<float*>(buffers.scratch);
    for (int first = 0, count = 0; first < rows; first += count) {
      count = is_float || rows - first < band() ? rows - first : band();
      if (!is_float) {
        codes_as_floats<T>(buffers.in<std::uint8_t>() + std::ptrdiff_t{first} * length, decoded, count * length,
                           input == DataType::int8);
      }
      for_float_rows<T>(is_float ? buffers.in<float>() : decoded, count, length,
                        [&]<class Row>(const Row& row, std::ptrdiff_t index) TYNE_INLINE_LAMBDA {
                          store<T, Row::rows>(buffers, first + index, T::truncate(find<T>(row)));
                        });
    }
  }

 private:
  /// The rows of codes that are decoded at once.
  [[nodiscard]] TYNE_INLINE constexpr int band() const {
    const int wanted = length < 64 ? 32 : 1;
    return rows < wanted ? rows : wanted;
  }

  template <simd::Target T>
  [[nodiscard]] TYNE_INLINE typename T::Floats find(const auto& row) const {
    using Floats = typename T::Floats;
    const Floats factor(sign);
    const auto signed_value = [&](const Floats& x, const Floats& /*positions*/)
                                  TYNE_INLINE_LAMBDA { return x * factor; };
    const auto is_equal = [](const auto& a, const auto& b) TYNE_INLINE_LAMBDA { return a == b; };
    // A NaN wins if it comes first, and never otherwise.
    const Floats best = T::max(row.first() * factor, row.template fold<Statistic::Kind::max>(signed_value)) * factor;
    const Floats otherwise = T::where(is_equal, best, best, Floats(longest), Floats(0.0F));
    return row.template fold<Statistic::Kind::min>([&](const Floats& x, const Floats& positions) TYNE_INLINE_LAMBDA {
      return T::where(is_equal, x, best, positions, otherwise);
    });
  }

  template <simd::Target T, int Count>
  TYNE_INLINE void store(const Buffers& buffers, std::ptrdiff_t row, const typename T::Ints& positions) const {
    const auto lanes = std::bit_cast<std::array<std::int32_t, T::traits.lanes>>(positions);
    if (output == DataType::int32) {
      for (int lane = 0; lane < Count; ++lane) buffers.out<std::int32_t>()[row + lane] = lanes[lane];
    } else {
      for (int lane = 0; lane < Count; ++lane) buffers.out<std::int64_t>()[row + lane] = lanes[lane];
    }
  }
};

}  // namespace tyne::kernels
