// Every target as plain data, so that planning and packing for it need none of its instructions.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace tyne::simd {

/// The activations that a target's integer dot product takes. Weights are signed and as wide.
enum class DotOperand : std::uint8_t { int8, uint8, int16 };

struct Traits {
  std::string_view name;
  int lanes;         ///< 32-bit words in a vector
  int tile_rows;     ///< of the fastest tile, which fills the registers
  int tile_vectors;  ///< its width
  int narrow_rows;   ///< of the tiles for the columns that are left over
  int lone_vectors;  ///< the width of a tile with a single row, which has nothing else to hide latency
  DotOperand operand;
  /// Where vectors are arrays in plain C++, special cases cost much code and gain little.
  bool has_vector_registers = true;
  bool has_pair_products = false;  ///< see `multiply_pairs` in portable.hpp

  [[nodiscard]] constexpr int vector_bytes() const { return 4 * lanes; }
  [[nodiscard]] constexpr int operand_bytes() const { return operand == DotOperand::int16 ? 2 : 1; }
};

inline constexpr Traits avx512_vnni{"avx512vnni", 16, 6, 4, 8, 8, DotOperand::uint8};
inline constexpr Traits avx512{"avx512", 16, 6, 4, 8, 8, DotOperand::int16, true, true};
inline constexpr Traits avx_vnni{"avxvnni", 8, 6, 2, 8, 8, DotOperand::uint8};
inline constexpr Traits avx2{"avx2", 8, 6, 2, 8, 8, DotOperand::int16, true, true};
inline constexpr Traits sse2{"sse2", 4, 4, 2, 6, 8, DotOperand::int16};
inline constexpr Traits neon_dot{"neondot", 4, 5, 4, 8, 8, DotOperand::int8};
inline constexpr Traits portable{"portable", 4, 2, 2, 4, 4, DotOperand::int8, false};
inline constexpr Traits scalar{"scalar", 1, 2, 2, 1, 2, DotOperand::int8, false};

inline constexpr std::array all_traits{avx512_vnni, avx512, avx_vnni, avx2, sse2, neon_dot, portable, scalar};

}  // namespace tyne::simd
