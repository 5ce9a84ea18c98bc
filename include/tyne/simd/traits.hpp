// Every target as plain data, so that planning and packing for it need none of its instructions.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace tyne::simd {

/// The activations that a target's integer dot product takes. Weights are signed and as wide.
enum class DotOperand : std::uint8_t { int8, uint8, int16 };

/// How the 16 integer weights of each of four columns fill the four vectors of a quad. kernels/conv/order.hpp has the
/// formulas.
enum class WeightOrder : std::uint8_t {
  words,     ///< a vector has one word of every column, as `multiply_add` takes them
  rotated,   ///< in halves of words, for operands that turn by 16 bits a step. No weight is -128
  matrices,  ///< a vector has two words of two columns
  columns,   ///< a vector has all of one column
};

enum class Machine : std::uint8_t {
  vectors,          ///< an application processor
  plain,            ///< one whose vectors are arrays in plain C++
  microcontroller,  ///< has no threads, and little room for code or data
};

struct Traits {
  std::string_view name;
  int lanes;         ///< 32-bit words in a vector
  int tile_rows;     ///< of the fastest tile, which fills the registers
  int tile_vectors;  ///< its width
  int narrow_rows;   ///< of the tiles for the columns that are left over
  int lone_vectors;  ///< the width of a tile with a single row, which has nothing else to hide latency
  DotOperand operand;
  WeightOrder order = WeightOrder::words;
  Machine machine = Machine::vectors;
  bool has_pair_products = false;  ///< see `multiply_pairs` in portable.hpp
  bool rounds_to_halves = false;   ///< set on request, for a target that can multiply float16

  [[nodiscard]] constexpr int vector_bytes() const { return 4 * lanes; }
  [[nodiscard]] constexpr int operand_bytes() const { return operand == DotOperand::int16 ? 2 : 1; }
  /// Elsewhere they cost much code and gain little.
  [[nodiscard]] constexpr bool affords_special_cases() const { return machine == Machine::vectors; }
  [[nodiscard]] constexpr bool is_microcontroller() const { return machine == Machine::microcontroller; }

  [[nodiscard]] constexpr Traits with_pair_products() const {
    Traits traits = *this;
    traits.has_pair_products = true;
    return traits;
  }
};

inline constexpr Traits avx512_vnni{"avx512vnni", 16, 6, 4, 8, 8, DotOperand::uint8};
inline constexpr Traits avx512 = Traits{"avx512", 16, 6, 4, 8, 8, DotOperand::int16}.with_pair_products();
inline constexpr Traits avx_vnni{"avxvnni", 8, 6, 2, 8, 8, DotOperand::uint8};
inline constexpr Traits avx2 = Traits{"avx2", 8, 6, 2, 8, 8, DotOperand::int16}.with_pair_products();
inline constexpr Traits sse2{"sse2", 4, 4, 2, 6, 8, DotOperand::int16};
inline constexpr Traits neon_i8mm{"neoni8mm", 4, 4, 4, 8, 8, DotOperand::int8, WeightOrder::matrices};
inline constexpr Traits neon_dot{"neondot", 4, 5, 4, 8, 8, DotOperand::int8};
inline constexpr Traits neon{"neon", 4, 4, 4, 8, 8, DotOperand::int8, WeightOrder::rotated};
inline constexpr Traits neon_v7{"neonv7", 4, 4, 2, 4, 4, DotOperand::int8, WeightOrder::rotated};
inline constexpr Traits helium{
    "helium", 4, 4, 1, 4, 1, DotOperand::int8, WeightOrder::columns, Machine::microcontroller};
inline constexpr Traits dsp{"dsp", 1, 2, 2, 1, 2, DotOperand::int8, WeightOrder::words, Machine::microcontroller};
inline constexpr Traits portable{"portable", 4, 2, 2, 4, 4, DotOperand::int8, WeightOrder::words, Machine::plain};
inline constexpr Traits scalar{"scalar", 1, 2, 2, 1, 2, DotOperand::int8, WeightOrder::words, Machine::microcontroller};

inline constexpr std::array all_traits{avx512_vnni, avx512,  avx_vnni, avx2, sse2,     neon_i8mm, neon_dot,
                                       neon,        neon_v7, helium,   dsp,  portable, scalar};

}  // namespace tyne::simd
