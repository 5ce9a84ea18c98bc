// A vector as the compiler's own type, for a core that has such registers and that xsimd does not know.
#pragma once

#include <concepts>
#include <cstdint>
#include <type_traits>

#include "tyne/simd/compiler.hpp"

namespace tyne::simd {

/// Outside Register, where GCC would not tell the vector from its element in an overload.
template <class E, int Count>
struct VectorType {
  // Bare-metal compilers make int32_t a long, but the lanes of their intrinsics an int.
  using Lane = std::conditional_t<std::same_as<E, std::int32_t>, int, E>;
  using Type [[gnu::vector_size(Count * sizeof(E))]] = Lane;
};

/// Has the interface of Lanes.
template <class E, int Count>
struct Register {
  using Native = typename VectorType<E, Count>::Type;
  Native lane;

  Register() = default;
  TYNE_INLINE Register(Native native) : lane(native) {}  // NOLINT(*-explicit-*): intrinsics return these
  TYNE_INLINE explicit Register(E value) : lane(value - Native{}) {}

  TYNE_INLINE static Register from(std::invocable<int> auto&& value_of) {
    Native result{};
    TYNE_UNROLL
    for (int i = 0; i < Count; ++i) result[i] = static_cast<E>(value_of(i));
    return result;
  }

  TYNE_INLINE E operator[](int i) const { return lane[i]; }
  TYNE_INLINE Register operator+(Register other) const { return lane + other.lane; }
  TYNE_INLINE Register operator-(Register other) const { return lane - other.lane; }
  TYNE_INLINE Register operator*(Register other) const { return lane * other.lane; }
  TYNE_INLINE Register operator&(Register other) const { return lane & other.lane; }
  TYNE_INLINE Register operator^(Register other) const { return lane ^ other.lane; }
  TYNE_INLINE Register operator<<(int bits) const { return lane << bits; }
};

}  // namespace tyne::simd
