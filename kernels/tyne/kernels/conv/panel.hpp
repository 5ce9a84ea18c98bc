// The hot loop: one panel of columns over a band's positions, a tile of registers at a time.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "tyne/kernels/conv/epilogue.hpp"
#include "tyne/kernels/conv/plan.hpp"

namespace tyne::kernels {

/// `Out` is `E`, or for raw sums std::int32_t.
template <simd::Lane E, PanelOutput Out = E>
struct Band {
  const E* input;
  Out* output;
  const Position* positions;
  Coding<E> coding;
};

template <simd::Target T, simd::Lane E, PanelOutput Out, Access access, int Vectors>
class Panel {
 public:
  /// Not inlined, so that each width gets all the registers to itself.
  [[gnu::noinline]] static void run(const PanelHeader& header, const Band<E, Out>& band, int count) {
    constexpr int rows = tile_rows(T::traits, Vectors);
    const Panel panel(header, band);
    const Position* position = band.positions;
    const Position* const end = position + count;
    for (; end - position >= rows; position += rows) panel.tile<rows>(position);
    if constexpr (rows > 2) {
      for (; end - position >= 2; position += 2) panel.tile<2>(position);
    }
    if constexpr (rows > 1) {
      if (position != end) panel.tile<1>(position);
    }
  }

 private:
  using Finish = Epilogue<T, Out, Vectors>;
  using Scalar = typename Finish::Scalar;
  using Sum = typename Finish::Sum;
  using Weights = std::array<simd::Vector<T, E>, Vectors>;
  static constexpr std::ptrdiff_t lanes = T::traits.lanes;
  static constexpr std::ptrdiff_t width = simd::width<T, E>;
  static constexpr std::ptrdiff_t step = Vectors * width;

  TYNE_INLINE Panel(const PanelHeader& header, const Band<E, Out>& band)
      : input_(reinterpret_cast<const std::byte*>(band.input)),
        output_(band.output + header.output),
        bias_(reinterpret_cast<const Scalar*>(&header) + header_bytes(lanes) / 4),
        weights_(reinterpret_cast<const E*>(bias_ + (1 + Finish::packed_arrays) * Vectors * lanes)),
        quads_(reinterpret_cast<const std::int32_t*>(weights_ +
                                                     (4 * std::ptrdiff_t{header.quads} + header.singles) * step)),
        singles_(quads_ + header.quads),
        end_(singles_ + header.singles),
        epilogue_(header, bias_ + Vectors * lanes, band.coding) {}

  template <int Rows>
  TYNE_INLINE void tile(const Position* positions) const {
    std::array<const std::byte*, Rows> rows;
    std::array<Sum, std::size_t{Rows} * Vectors> sums;
    TYNE_UNROLL
    for (int row = 0; row < Rows; ++row) rows[row] = input_ + positions[row].input;
    TYNE_UNROLL
    for (int i = 0; i < Rows * Vectors; ++i) sums[i] = T::load(bias_ + i % Vectors * lanes);

    const E* weights = weights_;
    if constexpr (access == Access::dense) {
      for (const std::int32_t* offset = quads_; offset != singles_; ++offset, weights += 4 * step) {
        add_quad(sums, rows, *offset, weights);
      }
    }
    for (const std::int32_t* offset = singles_; offset != end_; ++offset, weights += step) {
      add_single(sums, rows, *offset, weights);
    }
    epilogue_.store(sums, output_, positions);
  }

  template <std::size_t Rows>
  TYNE_INLINE static void add_quad(std::array<Sum, Rows * Vectors>& sums,
                                   const std::array<const std::byte*, Rows>& rows, std::ptrdiff_t offset,
                                   const E* packed) {
    std::array<decltype(T::load_quad(packed)), Rows> quads;
    TYNE_UNROLL
    for (std::size_t row = 0; row < Rows; ++row)
      quads[row] = T::load_quad(reinterpret_cast<const E*>(rows[row] + offset));
    simd::unroll<4>([&](auto word) TYNE_INLINE_LAMBDA {
      const Weights weights = load_weights(packed + word * step);
      TYNE_UNROLL
      for (std::size_t i = 0; i < Rows * Vectors; ++i) {
        sums[i] = T::template multiply_add_word<word>(sums[i], quads[i / Vectors], weights[i % Vectors]);
      }
    });
  }

  template <std::size_t Rows>
  TYNE_INLINE static void add_single(std::array<Sum, Rows * Vectors>& sums,
                                     const std::array<const std::byte*, Rows>& rows, std::ptrdiff_t offset,
                                     const E* packed) {
    const Weights weights = load_weights(packed);
    TYNE_UNROLL
    for (std::size_t i = 0; i < Rows * Vectors; ++i) {
      const E* const words = reinterpret_cast<const E*>(rows[i / Vectors] + offset);
      const auto operands = access == Access::dense ? T::broadcast(words) : T::load(words + i % Vectors * width);
      sums[i] = T::multiply_add(sums[i], operands, weights[i % Vectors]);
    }
  }

  TYNE_INLINE static Weights load_weights(const E* packed) {
    Weights weights;
    TYNE_UNROLL
    for (int v = 0; v < Vectors; ++v) weights[v] = T::load(packed + v * width);
    return weights;
  }

  const std::byte* input_;
  Out* output_;
  const Scalar* bias_;
  const E* weights_;
  const std::int32_t* quads_;
  const std::int32_t* singles_;
  const std::int32_t* end_;
  Finish epilogue_;
};

template <simd::Target T, Access access, int Vectors, simd::Lane E, PanelOutput Out>
TYNE_INLINE void run_panel(const PanelHeader& header, const Band<E, Out>& band, int positions) {
  if constexpr (access == Access::dense || Vectors <= T::traits.tile_vectors) {
    if (header.vectors == Vectors) return Panel<T, E, Out, access, Vectors>::run(header, band, positions);
  }
  if constexpr (Vectors > 1) run_panel<T, access, Vectors / 2>(header, band, positions);
}

/// Computes a band of so many output rows.
template <simd::Target T, Access access, simd::Lane E, PanelOutput Out>
TYNE_INLINE void run_panels(const ConvPlan& plan, const std::byte* panel, const Band<E, Out>& band, int rows) {
  const int even_positions = plan.band_positions(rows);
  const int odd_positions = rows * plan.row_positions() - even_positions;
  for (int index = 0; index < plan.panels; ++index) {
    const auto& header = *reinterpret_cast<const PanelHeader*>(panel);
    run_panel<T, access, T::traits.lone_vectors>(header, band, header.phase == 0 ? even_positions : odd_positions);
    panel += header.bytes;
  }
}

}  // namespace tyne::kernels
