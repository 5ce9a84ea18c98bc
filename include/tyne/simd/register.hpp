// A vector as the compiler's own type, for a core that has such registers and that xsimd does not know.
#pragma once

#include <concepts>

#include "tyne/simd/compiler.hpp"

namespace tyne::simd {

/// Has the interface of Lanes.
template <class E, int Count>
struct Register {
  using Native [[gnu::vector_size(Count * sizeof(E))]] = E;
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
