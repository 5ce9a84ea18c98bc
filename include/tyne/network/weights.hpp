// Weights that are not a constexpr Tensor: those of each instance, and those that `tyne compile` writes.
#pragma once

#include <bit>
#include <cstddef>
#include <type_traits>
#include <utility>

#include "tyne/network/symbol.hpp"

namespace tyne {

namespace detail {

template <class Owner, class Member>
Owner owner_of(Member Owner::*);

/// Its address stands for the type.
template <class T>
inline constexpr char type_tag = 0;

}  // namespace detail

/// A tensor in the struct that a Network is constructed from. More member pointers reach into nested structs.
template <auto First, auto... Nested>
  requires std::is_member_object_pointer_v<decltype(First)>
class Parameter {
  using Owner = decltype(detail::owner_of(First));
  using Member = std::remove_cvref_t<decltype(((std::declval<Owner>().*First).*....*Nested))>;

  static const void* locate(const void* owner) {
    return ((static_cast<const Owner*>(owner)->*First).*....*Nested).data();
  }

 public:
  using value_type = typename Member::value_type;

  static constexpr Supply supply{locate, &detail::type_tag<Owner>};
  static constexpr Shape shape() { return shape_of<Member>; }
};

template <auto... Path>
inline constexpr Parameter<Path...> parameter{};

/// A tensor's little-endian bytes as a string literal, which compiles some 25 times as fast as numbers.
template <Element E, int... Dims>
  requires ValidDims<Dims...> && ConstantDims<Dims...> && (std::endian::native == std::endian::little)
class StoredTensor {
 public:
  using value_type = E;

  /// The array must be aligned for `E`.
  template <std::size_t Size>
    requires(Size == (sizeof(E) * ... * Dims) + 1)
  constexpr explicit StoredTensor(const char (&bytes)[Size]) : bytes_(bytes) {}  // NOLINT(*-avoid-c-arrays)

  static constexpr Shape shape() { return {Dims...}; }
  [[nodiscard]] constexpr const void* data() const { return bytes_; }

 private:
  const char* bytes_;
};

/// Only a type and a shape: the values are in the network's packed data.
template <Element E, int... Dims>
  requires ValidDims<Dims...> && ConstantDims<Dims...>
struct PackedTensor {
  using value_type = E;

  static constexpr Shape shape() { return {Dims...}; }
  static constexpr const void* data() { return nullptr; }
};

}  // namespace tyne
