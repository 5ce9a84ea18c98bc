// Turns a tile's sums into output: rescale, clamp, store.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "tyne/kernels/coding.hpp"
#include "tyne/kernels/conv/plan.hpp"
#include "tyne/kernels/conv/tile_coder.hpp"
#include "tyne/kernels/reduce/lanes.hpp"

namespace tyne::kernels {

/// Floats, 8-bit codes, or integer sums as they are.
template <class Out>
concept PanelOutput = simd::Lane<Out> || std::same_as<Out, std::int32_t>;

/// For outputs as wide as the sums. Floats are clamped.
template <simd::Target T, PanelOutput Out, int Vectors>
class Epilogue {
  static constexpr bool is_float = std::same_as<Out, float>;

 public:
  using Scalar = Out;
  using Sum = std::conditional_t<is_float, typename T::Floats, typename T::Ints>;
  static constexpr int packed_arrays = 0;

  TYNE_INLINE Epilogue(const PanelHeader& panel, const Out* /*packed*/, Bounds bounds)
      : coder_(bounds), last_lanes_(panel.columns - (Vectors - 1) * lanes) {}
  TYNE_INLINE Epilogue(const PanelHeader& panel, const Out* packed, Codes /*unused*/)
      : Epilogue(panel, packed, Bounds{}) {}

  /// `sums` holds the tile row by row.
  template <std::size_t Count>
  TYNE_INLINE void store(std::array<Sum, Count>& sums, Out* output, const Position* positions) const {
    if constexpr (is_float) coder_.encode_all(sums);
    const bool is_whole = lanes == 1 || last_lanes_ == lanes;
    TYNE_UNROLL
    for (std::size_t row = 0; row < Count / Vectors; ++row) {
      Out* const to = output + positions[row].output;
      TYNE_UNROLL
      for (std::size_t v = 0; v < Vectors; ++v) {
        const Sum& values = sums[row * Vectors + v];
        if (v + 1 < Vectors || is_whole) [[likely]] {
          T::store(to + v * lanes, values);
        } else {
          T::store(to + v * lanes, values, last_lanes_);
        }
      }
    }
  }

 private:
  static constexpr int lanes = T::traits.lanes;

  Coder<T, float> coder_;
  int last_lanes_;
};

template <simd::Target T, int Vectors>
class Epilogue<T, std::uint8_t, Vectors> {
 public:
  using Scalar = std::int32_t;
  using Sum = typename T::Ints;
  static constexpr int packed_arrays = 2;

  TYNE_INLINE Epilogue(const PanelHeader& panel, const std::int32_t* packed, Codes codes)
      : coder_(panel, packed, codes), columns_(panel.columns) {}

  template <std::size_t Count>
  TYNE_INLINE void store(std::array<Sum, Count>& sums, std::uint8_t* output, const Position* positions) const {
    TileCodes<T, Count> codes;
    coder_.encode(codes, sums);
    if (lanes == 1 || columns_ == Vectors * lanes) [[likely]] {
      store_whole<Count>(codes, output, positions);
    } else {
      store_ragged(codes, Count / Vectors, output, positions);
    }
  }

 private:
  using Bytes = typename T::Bytes;
  static constexpr int lanes = T::traits.lanes;

  template <int Count, std::size_t Groups>
  TYNE_INLINE static void store_whole(const std::array<Bytes, Groups>& codes, std::uint8_t* output,
                                      const Position* positions) {
    constexpr int quarters = Vectors < 4 ? Vectors : 4;
    simd::unroll<Count / quarters>([&](auto piece) TYNE_INLINE_LAMBDA {
      constexpr int i = piece * quarters;
      T::template store_quarters<i % 4, quarters>(output + positions[i / Vectors].output + i % Vectors * lanes,
                                                  codes[i / 4]);
    });
  }

  template <std::size_t Groups>
  TYNE_INLINE void store_ragged(const std::array<Bytes, Groups>& codes, std::size_t rows, std::uint8_t* output,
                                const Position* positions) const {
    constexpr int width = simd::width<T, std::uint8_t>;
    std::array<std::uint8_t, Groups * width> tile;
    TYNE_UNROLL
    for (std::size_t group = 0; group < Groups; ++group) T::store(&tile[group * width], codes[group]);
    for (std::size_t row = 0; row < rows; ++row) {
      for (int column = 0; column < columns_; column += width) {
        T::copy(output + positions[row].output + column, &tile[row * Vectors * lanes + column],
                columns_ - column < width ? columns_ - column : width);
      }
    }
  }

  TileCoder<T, Vectors> coder_;
  int columns_;
};

/// For lengthwise panels, where the lanes of a sum add up to one output.
template <simd::Target T, int Vectors>
class LaneSums {
 public:
  using Scalar = float;
  using Sum = typename T::Floats;
  static constexpr int packed_arrays = 0;

  TYNE_INLINE LaneSums(const PanelHeader& /*panel*/, const float* /*packed*/, Bounds bounds) : coder_(bounds) {}

  template <std::size_t Count>
  TYNE_INLINE void store(std::array<Sum, Count>& sums, float* output, const Position* positions) const {
    const auto add = [](const Sum& a, const Sum& b) TYNE_INLINE_LAMBDA { return a + b; };
    TYNE_UNROLL
    for (Sum& sum : sums) sum = merge_lanes<float>(sum, add);
    coder_.encode_all(sums);
    TYNE_UNROLL
    for (std::size_t i = 0; i < Count; ++i)
      output[positions[i / Vectors].output + i % Vectors] = first_lane<float>(sums[i]);
  }

 private:
  Coder<T, float> coder_;
};

/// For float16 sums, which start from zero so that the bias keeps its digits.
template <simd::Target T, int Vectors>
class HalfSums {
 public:
  using Scalar = float;
  using Sum = typename T::Halves;
  static constexpr int packed_arrays = 0;

  TYNE_INLINE HalfSums(const PanelHeader& panel, const float* packed, Bounds bounds)
      : bias_(packed - Vectors * lanes), epilogue_(panel, packed, bounds) {}

  template <std::size_t Count>
  TYNE_INLINE void store(const std::array<Sum, Count>& sums, float* output, const Position* positions) const {
    std::array<typename T::Floats, Count> floats;
    TYNE_UNROLL
    for (std::size_t i = 0; i < Count; ++i) floats[i] = T::add_halves(sums[i]) + T::load(bias_ + i % Vectors * lanes);
    epilogue_.store(floats, output, positions);
  }

 private:
  static constexpr std::ptrdiff_t lanes = T::traits.lanes;

  const float* bias_;
  Epilogue<T, float, Vectors> epilogue_;
};

}  // namespace tyne::kernels
