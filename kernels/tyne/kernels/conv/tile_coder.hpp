// Turns a tile's integer sums into 8-bit codes. Four sums fill a vector of bytes, whichever rows they belong to.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "tyne/kernels/coding.hpp"
#include "tyne/kernels/conv/estimate.hpp"
#include "tyne/kernels/conv/plan.hpp"

namespace tyne::kernels {

template <simd::Target T, std::size_t Sums>
using TileCodes = std::array<typename T::Bytes, divide_up(Sums, 4)>;

/// Whether the codes are those of a ReLU and fill their type, so that saturation is all the clamp that they need.
TYNE_INLINE constexpr bool is_rectified(Codes codes) {
  return codes.zero_point == 0 && codes.low == 0 && codes.high == 255;
}

/// The results of `of(index)` for one vector of bytes. The last is filled up with copies.
template <simd::Target T, std::size_t Sums>
TYNE_INLINE simd::Widened<T> four_of(std::size_t group, std::invocable<std::size_t> auto&& of) {
  simd::Widened<T> four;
  TYNE_UNROLL
  for (std::size_t q = 0; q < 4; ++q) four[q] = 4 * group + q < Sums ? of(4 * group + q) : four[0];
  return four;
}

/// `packed` has the mantissas of a panel's multipliers, and then their exponents.
template <simd::Target T, int Vectors>
class TileCoder {
 public:
  using Ints = typename T::Ints;

  TYNE_INLINE TileCoder(const PanelHeader& panel, const std::int32_t* packed, Codes codes)
      : coder_(codes), amplifies_(panel.amplifies), rectifies_(is_rectified(codes) && !panel.amplifies) {
    TYNE_UNROLL
    for (std::ptrdiff_t v = 0; v < Vectors; ++v) {
      rescales_[v] = {T::load(packed + v * T::traits.lanes), T::load(packed + (Vectors + v) * T::traits.lanes)};
    }
  }

  template <std::size_t Sums>
  TYNE_INLINE void encode(TileCodes<T, Sums>& codes, std::array<Ints, Sums>& sums) const {
    if constexpr (requires { rescales_[0].apply_rectified(sums[0]); }) {
      if (rectifies_) [[likely]] {
        const auto rescaled = [&](std::size_t i)
                                  TYNE_INLINE_LAMBDA { return rescales_[i % Vectors].apply_rectified(sums[i]); };
        TYNE_UNROLL
        for (std::size_t group = 0; group < codes.size(); ++group) {
          codes[group] = coder_.flip(T::narrow_rectified(four_of<T, Sums>(group, rescaled)));
        }
        return;
      }
    }
    if (amplifies_) [[unlikely]] {
      TYNE_UNROLL
      for (std::size_t i = 0; i < Sums; ++i) sums[i] = rescales_[i % Vectors].amplify(sums[i]);
    }
    const auto rescaled = [&](std::size_t i) TYNE_INLINE_LAMBDA { return rescales_[i % Vectors].apply(sums[i]); };
    TYNE_UNROLL
    for (std::size_t group = 0; group < codes.size(); ++group)
      codes[group] = coder_.encode(four_of<T, Sums>(group, rescaled));
  }

 private:
  std::array<typename T::Rescale, Vectors> rescales_;
  Coder<T, std::uint8_t> coder_;
  bool amplifies_;
  bool rectifies_;
};

/// Gives the same codes. It estimates them, and rescales only the few vectors that it is unsure of.
template <simd::EstimatingTarget T, int Vectors>
class TileCoder<T, Vectors> {
 public:
  using Ints = typename T::Ints;

  TYNE_INLINE TileCoder(const PanelHeader& /*panel*/, const std::int32_t* packed, Codes codes)
      : coder_(codes), packed_(packed), rectifies_(is_rectified(codes)) {
    TYNE_UNROLL
    for (std::ptrdiff_t v = 0; v < Vectors; ++v) {
      estimates_[v] = {T::load(packed + v * lanes), T::load(packed + (Vectors + v) * lanes), codes.zero_point};
    }
  }

  template <std::size_t Sums>
  TYNE_INLINE void encode(TileCodes<T, Sums>& codes, const std::array<Ints, Sums>& sums) const {
    // The call comes last, as it takes all the registers.
    std::array<simd::Widened<T>, divide_up(Sums, 4)> kept;
    const unsigned unsure =
        rectifies_ ? estimate<true>(codes, sums, kept.data()) : estimate<false>(codes, sums, kept.data());
    if (unsure == 0) [[likely]]
      return;
    TileCodes<T, Sums> corrected;
    TYNE_UNROLL
    for (std::size_t group = 0; group < codes.size(); ++group) corrected[group] = codes[group];
    correct(corrected.data(), kept.data(), unsure);
    TYNE_UNROLL
    for (std::size_t group = 0; group < codes.size(); ++group) codes[group] = corrected[group];
  }

 private:
  using Bytes = typename T::Bytes;
  static constexpr std::ptrdiff_t lanes = T::traits.lanes;
  static constexpr std::size_t full_tile = T::traits.tile_rows * T::traits.tile_vectors;

  /// Returns a bit for each vector of codes that may be wrong, and keeps the sums of those.
  template <bool Rectifies, std::size_t Sums>
  TYNE_INLINE unsigned estimate(TileCodes<T, Sums>& codes, const std::array<Ints, Sums>& sums,
                                simd::Widened<T>* kept) const {
    unsigned unsure = 0;
    const TileCoder* self = this;
    TYNE_UNROLL
    for (std::size_t group = 0; group < codes.size(); ++group) {
      // Constants stay in memory until enough sums have left their registers.
      if (Sums - 4 * group + 2 * Vectors >= full_tile) self = &simd::from_memory(*self);
      simd::Widened<T> four =
          four_of<T, Sums>(group, [&](std::size_t i) TYNE_INLINE_LAMBDA { return T::afresh(sums[i]); });
      simd::Widened<T> estimates = four_of<T, Sums>(group, [&](std::size_t i) TYNE_INLINE_LAMBDA {
        return self->estimates_[i % Vectors].template of<Rectifies>(four[i % 4]);
      });
      const Bytes flipped = T::narrow_high_halves(estimates);
      codes[group] = Rectifies ? self->coder_.flip(flipped) : self->coder_.encode(flipped);
      if (!Estimate<T>::are_sure(estimates)) [[unlikely]] {
        TYNE_UNROLL
        for (std::size_t q = 0; q < 4; ++q) kept[group][q] = four[q];
        unsure |= 1U << group;
      }
    }
    return unsure;
  }

  [[gnu::noinline]] void correct(Bytes* codes, const simd::Widened<T>* kept, unsigned unsure) const {
    for (; unsure != 0; unsure &= unsure - 1) {
      const int group = std::countr_zero(unsure);
      simd::Widened<T> steps;
      for (int q = 0; q < 4; ++q) {
        const std::int32_t* const mantissas = packed_ + (4 * group + q) % Vectors * lanes;
        const typename T::Rescale rescale(T::load(mantissas), T::load(mantissas + Vectors * lanes));
        steps[q] = rescale.apply(rescale.amplify(kept[group][q]));
      }
      codes[group] = coder_.encode(steps);
    }
  }

  std::array<Estimate<T>, Vectors> estimates_;
  Coder<T, std::uint8_t> coder_;
  const std::int32_t* packed_;
  bool rectifies_;
};

}  // namespace tyne::kernels
