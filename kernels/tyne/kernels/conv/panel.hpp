// The hot loop: one panel of columns over a band's positions, a tile of registers at a time.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "tyne/kernels/conv/epilogue.hpp"
#include "tyne/kernels/conv/plan.hpp"

namespace tyne::kernels {

/// `Out` is `E`, or for raw sums std::int32_t. Halves are bytes that give floats.
template <simd::Lane E, PanelOutput Out = E>
struct Band {
  const E* input;
  Out* output;
  const Position* positions;
  std::conditional_t<std::same_as<Out, float>, Bounds, Codes> coding;
};

/// Whether all the columns of a step take the same word.
constexpr bool broadcasts(Access access) { return access != Access::lengthwise && access != Access::depthwise; }

template <simd::Target T, simd::Lane E, PanelOutput Out, Access access, int Vectors>
class Panel {
 public:
  /// Not inlined, so that each width gets all the registers to itself.
  [[gnu::noinline]] static void run(const PanelHeader& header, const Band<E, Out>& band, int count) {
    constexpr int rows =
        access == Access::narrow ? 1 : tile_rows(access == Access::bounded ? on_bytes(T::traits) : T::traits, Vectors);
    Panel(header, band).tiles<rows>(band.positions, band.positions + count, header.bytes);
  }

 private:
  using Finish =
      std::conditional_t<access == Access::lengthwise, LaneSums<T, Vectors>,
                         std::conditional_t<access == Access::halves, HalfSums<T, Vectors>, Epilogue<T, Out, Vectors>>>;
  using Scalar = typename Finish::Scalar;
  using Sum = typename Finish::Sum;
  /// A step's weights are loaded so many vectors at a time.
  static constexpr int piece = Vectors < 4 ? Vectors : 4;
  using Piece = std::array<simd::Vector<T, E>, piece>;
  static constexpr simd::WeightOrder order = std::same_as<Scalar, float> ? simd::WeightOrder::words : T::traits.order;
  static constexpr std::ptrdiff_t lanes = T::traits.lanes;
  static constexpr std::ptrdiff_t width = simd::width<T, E>;
  static constexpr std::ptrdiff_t weights_width = access == Access::narrow ? width / 2 : width;
  static constexpr std::ptrdiff_t step = Vectors * weights_width;
  static constexpr int first_level = 3;
  static constexpr int second_level = 2;
  /// Beside each quad. Narrow vectors read weights slowly enough for the processor's own prefetcher.
  static constexpr std::ptrdiff_t fetched_bytes = lanes > 4 ? 2 * step * sizeof(E) : 0;

  TYNE_INLINE Panel(const PanelHeader& header, const Band<E, Out>& band)
      : furthest_(header.bytes + fetched_bytes),
        input_(reinterpret_cast<const std::uint8_t*>(band.input)),
        output_(band.output + header.output),
        bias_(reinterpret_cast<const Scalar*>(&header) + header_bytes(lanes) / 4),
        weights_(reinterpret_cast<const E*>(bias_ + (1 + Finish::packed_arrays) * Vectors * lanes)),
        quads_(reinterpret_cast<const std::int32_t*>(weights_ +
                                                     (4 * std::ptrdiff_t{header.quads} + header.singles) * step)),
        singles_(quads_ + header.quads),
        end_(singles_ + header.singles),
        epilogue_(header, bias_ + Vectors * lanes, band.coding) {}

  /// What is left over goes to ever lower tiles. The first two each fetch half of the next panel into the cache.
  template <int Rows>
  TYNE_INLINE void tiles(const Position* position, const Position* end, std::ptrdiff_t ahead) const {
    for (; end - position >= Rows; position += Rows) {
      tile<Rows>(position, ahead);
      ahead = std::min(ahead + fetched_bytes, furthest_);
    }
    if constexpr (Rows > 1) tiles<(Rows + 1) / 2>(position, end, ahead);
  }

  template <int Rows>
  TYNE_INLINE void tile(const Position* positions, std::ptrdiff_t ahead) const {
    std::array<const std::uint8_t*, Rows> rows;
    std::array<Sum, std::size_t{Rows} * Vectors> sums;
    TYNE_UNROLL
    for (int row = 0; row < Rows; ++row) rows[row] = simd::as_base(input_ + positions[row].input);
    if constexpr (access != Access::halves) {
      const Scalar* bias = bias_;
      TYNE_UNROLL
      for (int i = 0; i < Rows * Vectors; ++i) {
        // Where one instruction loads several biases, that is less than copying them.
        if (i % Vectors == 0 && requires { T::template take_several<Vectors>(bias); }) bias = &simd::from_memory(*bias);
        sums[i] = T::load(bias + i % Vectors * lanes);
      }
    }

    const E* weights = weights_;
    const auto for_each_quad = [&](auto&& body) TYNE_INLINE_LAMBDA {
      weights = weights_;
      for (const std::int32_t* offset = quads_; offset != singles_; ++offset) {
        body(*offset, weights);
        if constexpr (Rows > 1) fetch<fetched_bytes, second_level>(reinterpret_cast<const std::byte*>(weights) + ahead);
      }
    };
    if constexpr (broadcasts(access) && order != simd::WeightOrder::words) {
      if (quads_ != singles_) T::add_quads(sums, rows, for_each_quad);
    } else if constexpr (broadcasts(access)) {
      for_each_quad([&](std::ptrdiff_t offset, const E*& packed)
                        TYNE_INLINE_LAMBDA { add_quad(sums, rows, offset, packed); });
    }
    for (const std::int32_t* offset = singles_; offset != end_; ++offset) {
      TYNE_UNROLL
      for (int first = 0; first < Vectors; first += piece) {
        Piece taken = take_weights(weights);
        TYNE_UNROLL
        for (int row = 0; row < Rows; ++row)
          add_single(&sums[row * Vectors + first], reinterpret_cast<const E*>(rows[row] + *offset), taken);
      }
    }
    // A lone row is short, and the next one starts with a wait for its operands. Its first weights can come meanwhile.
    if constexpr (Vectors > T::traits.tile_vectors) fetch<4 * fetched_bytes, first_level>(end_);
    simd::from_memory(epilogue_).store(sums, output_, positions);
  }

  template <std::size_t Rows>
  TYNE_INLINE static void add_quad(std::array<Sum, Rows * Vectors>& sums,
                                   const std::array<const std::uint8_t*, Rows>& rows, std::ptrdiff_t offset,
                                   const E*& packed)
    requires(access != Access::bounded)
  {
    std::array<decltype(T::load_quad(packed)), Rows> quads;
    TYNE_UNROLL
    for (std::size_t row = 0; row < Rows; ++row)
      quads[row] = T::load_quad(reinterpret_cast<const E*>(rows[row] + offset));
    simd::unroll<4>([&](auto word) TYNE_INLINE_LAMBDA {
      TYNE_UNROLL
      for (int first = 0; first < Vectors; first += piece) {
        Piece weights = take_weights(packed);
        TYNE_UNROLL
        for (std::size_t row = 0; row < Rows; ++row) {
          T::template multiply_add_row<word>(&sums[row * Vectors + first], quads[row], weights);
        }
      }
    });
  }

  template <std::size_t Rows>
  TYNE_INLINE static void add_quad(std::array<Sum, Rows * Vectors>& sums,
                                   const std::array<const std::uint8_t*, Rows>& rows, std::ptrdiff_t offset,
                                   const E*& packed)
    requires(access == Access::bounded)
  {
    TYNE_UNROLL
    for (int word = 0; word < 4; word += 2, packed += 2 * step) {
      TYNE_UNROLL
      for (std::size_t i = 0; i < Rows * Vectors; ++i) {
        const E* const words = reinterpret_cast<const E*>(rows[i / Vectors] + offset) + 4 * word;
        const E* const weights = packed + i % Vectors * width;
        add_pairs(sums[i], T::multiply_pairs(T::broadcast(words), T::load(weights)) +
                               T::multiply_pairs(T::broadcast(words + 4), T::load(weights + step)));
      }
    }
  }

  template <class Shorts>
  TYNE_INLINE static void add_pairs(Sum& sum, Shorts pairs) {
    sum = T::multiply_add(sum, std::bit_cast<typename T::Bytes>(pairs), std::bit_cast<typename T::Bytes>(Shorts(1)));
  }

  TYNE_INLINE static void add_single(Sum* sums, const E* words, const Piece& weights) {
    if constexpr (access == Access::depthwise) {
      Piece operands = simd::load_vectors<T, piece>(words);
      if constexpr (order == simd::WeightOrder::rotated) {
        T::multiply_add_packed(sums, operands, weights);
      } else {
        TYNE_UNROLL
        for (int v = 0; v < piece; ++v) add_product(sums[v], operands[v], weights[v]);
      }
    } else if constexpr (broadcasts(access) &&
                         requires { T::template multiply_add_row<0>(sums, T::load_word(words), weights); }) {
      T::template multiply_add_row<0>(sums, T::load_word(words), weights);
    } else {
      simd::Vector<T, E> operands = load_shared(words);
      TYNE_UNROLL
      for (int v = 0; v < piece; ++v) add_product(sums[v], operands, weights[v]);
    }
  }

  TYNE_INLINE static void add_product(Sum& sum, const simd::Vector<T, E>& operands, const simd::Vector<T, E>& weights) {
    if constexpr (access == Access::bounded) {
      add_pairs(sum, T::multiply_pairs(operands, weights));
    } else {
      sum = T::multiply_add(sum, operands, weights);
    }
  }

  template <std::ptrdiff_t Bytes, int Cache>
  TYNE_INLINE static void fetch(const void* from) {
    TYNE_UNROLL
    for (std::ptrdiff_t at = 0; at < Bytes; at += alignment)
      __builtin_prefetch(static_cast<const std::byte*>(from) + at, 0, Cache);
  }

  TYNE_INLINE static simd::Vector<T, E> load_shared(const E* words) {
    if constexpr (access == Access::lengthwise) return T::load_once(words);
    return T::broadcast(words);
  }

  TYNE_INLINE static Piece take_weights(const E*& packed) {
    if constexpr (access == Access::narrow) {
      Piece weights;
      TYNE_UNROLL
      for (int v = 0; v < piece; ++v, packed += weights_width) weights[v] = T::load_widened(packed);
      return weights;
    } else {
      return simd::take_vectors<T, piece>(packed);
    }
  }

  std::ptrdiff_t furthest_;  ///< that a tile fetches ahead
  const std::uint8_t* input_;
  Out* output_;
  const Scalar* bias_;
  const E* weights_;
  const std::int32_t* quads_;
  const std::int32_t* singles_;
  const std::int32_t* end_;
  Finish epilogue_;
};

/// Whether the planner gives a target such panels.
template <simd::Target T, simd::Lane E>
constexpr bool has_panels(Access access, int vectors) {
  constexpr simd::Traits target = T::traits;
  constexpr bool has_float_vectors = std::same_as<E, float> && target.affords_special_cases();
  if (access == Access::lengthwise && !has_float_vectors) return false;
  if (access == Access::narrow && (std::same_as<E, float> || target.operand != simd::DotOperand::int16)) return false;
  if (access == Access::bounded && !target.has_pair_products) return false;
  if (access == Access::halves && !simd::HalfTarget<T>) return false;
  if (vectors == 3) return has_float_vectors && access != Access::depthwise;
  return std::has_single_bit(static_cast<unsigned>(vectors)) &&
         vectors <= (broadcasts(access) ? target.lone_vectors : target.tile_vectors);
}

/// Computes some of the panels, over a band of so many output rows.
template <simd::Target T, Access access, simd::Lane E, PanelOutput Out>
TYNE_INLINE void run_panels(const ConvPlan& plan, const std::byte* panel, const Band<E, Out>& band, int rows,
                            Interval panels) {
  const int even_positions = plan.band_positions(rows);
  const int odd_positions = rows * plan.row_positions() - even_positions;
  for (int index = 0; index < panels.last; ++index) {
    const auto& header = *reinterpret_cast<const PanelHeader*>(panel);
    panel += header.bytes;
    if (index < panels.first) continue;
    simd::unroll<widest_panel + 1>([&](auto vectors) TYNE_INLINE_LAMBDA {
      if constexpr (has_panels<T, E>(access, vectors)) {
        if (header.vectors != vectors) return;
        Panel<T, E, Out, access, vectors>::run(header, band, header.phase == 0 ? even_positions : odd_positions);
      }
    });
  }
}

}  // namespace tyne::kernels
