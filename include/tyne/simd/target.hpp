// A target is an instruction set's handful of primitives. portable.hpp documents each of them.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "tyne/simd/compiler.hpp"
#include "tyne/simd/traits.hpp"

namespace tyne::simd {

template <class T>
concept Target = requires(typename T::Floats floats, typename T::Ints ints, typename T::Bytes bytes,
                          typename T::Rescale rescale, const std::uint8_t* memory) {
  { T::traits } -> std::convertible_to<Traits>;
  { T::multiply_add(floats, floats, floats) } -> std::same_as<typename T::Floats>;
  { T::multiply_add(ints, bytes, bytes) } -> std::same_as<typename T::Ints>;
  { T::load(memory) } -> std::same_as<typename T::Bytes>;
  { T::load(memory, 1) } -> std::same_as<typename T::Bytes>;
  { T::broadcast(memory) } -> std::same_as<typename T::Bytes>;
  { typename T::ByteTable(memory)(bytes) } -> std::same_as<typename T::Bytes>;
  { T::narrow(T::widen(bytes), 0) } -> std::same_as<typename T::Bytes>;
  { T::narrow_shorts(T::widen_shorts(bytes)[0], ints) } -> std::same_as<typename T::Bytes>;
  { rescale.apply(rescale.amplify(ints)) } -> std::same_as<typename T::Ints>;
};

/// What kernels read and write: floats, or the bytes of either 8-bit type.
template <class E>
concept Lane = std::same_as<E, float> || std::same_as<E, std::uint8_t>;

template <Target T, Lane E>
using Vector = std::conditional_t<std::same_as<E, float>, typename T::Floats, typename T::Bytes>;

template <Target T, Lane E>
inline constexpr int width = T::traits.vector_bytes() / static_cast<int>(sizeof(E));

/// As many 32-bit values as a vector has bytes.
template <Target T>
using Widened = std::array<typename T::Ints, 4>;

/// Calls its argument with the offset of each quad's operands, and with a pointer to move past its weights.
template <class Loop>
concept QuadLoop = std::invocable<Loop, void (&)(std::ptrdiff_t, const std::uint8_t*&)>;

template <class T>
concept HalfTarget = Target<T> && requires { typename T::Halves; };

template <class T>
concept EstimatingTarget = Target<T> && requires(Widened<T> estimates) { T::narrow_high_halves(estimates); };

/// Reads neighbouring vectors, and moves on past them.
template <Target T, std::size_t Count, class E>
TYNE_INLINE auto take_vectors(const E*& from) {
  if constexpr (requires { T::template take_several<Count>(from); }) {
    return T::template take_several<Count>(from);
  } else {
    std::array<decltype(T::load(from)), Count> vectors;
    TYNE_UNROLL
    for (std::size_t v = 0; v < Count; ++v, from += width<T, E>) vectors[v] = T::load(from);
    return vectors;
  }
}

template <Target T, std::size_t Count, class E>
TYNE_INLINE auto load_vectors(const E* from) {
  return take_vectors<T, Count>(from);
}

/// A test for a target's `where`.
inline constexpr auto is_less = [](const auto& a, const auto& b) TYNE_INLINE_LAMBDA { return a < b; };

}  // namespace tyne::simd
