// What Tyne asks of the compiler.
#pragma once

#include <type_traits>
#include <utility>

// These also keep a helper from becoming a symbol that two instruction sets would share. A sanitizer takes minutes
// over every inlined copy, so Tyne's own instrumented builds do without them.
#ifdef TYNE_NO_FORCED_INLINING
#define TYNE_INLINE inline
#define TYNE_INLINE_LAMBDA
#define TYNE_FLATTEN
#else
#define TYNE_INLINE [[gnu::always_inline]] inline
#define TYNE_INLINE_LAMBDA __attribute__((always_inline))
#define TYNE_FLATTEN [[gnu::flatten]]
#endif

// Makes a function or class a template, so that a file that never uses it does not pay to compile it.
#define TYNE_WHEN_USED template <class = void>

// For loops over arrays of vectors, which live in registers only when every index is a constant.
#define TYNE_UNROLL _Pragma("GCC unroll 32")

namespace tyne::simd {

/// Makes what is used after a hot loop stay in memory until then, so that the loop has all the registers.
template <class Value>
TYNE_INLINE const Value& from_memory(const Value& value) {
  const Value* address = &value;
  asm volatile("" : "+r"(address));
  return *address;
}

/// The same address. What is read or written near it is then addressed from it, and not by new induction variables.
template <class Value>
TYNE_INLINE Value* as_base(Value* address) {
  asm("" : "+r"(address));
  return address;
}

/// Calls `body` with 0 to Count - 1 as constants, for where an index is a template argument.
template <int Count>
TYNE_INLINE void unroll(auto&& body) {
  [&]<int... Index>(std::integer_sequence<int, Index...>) TYNE_INLINE_LAMBDA {
    (body(std::integral_constant<int, Index>{}), ...);
  }(std::make_integer_sequence<int, Count>{});
}

/// Calls `body.operator()<Value>()` with an enumerator from the first to `Last`. Where the compiler knows which, it
/// keeps only that call.
template <auto Last>
  requires std::is_enum_v<decltype(Last)>
TYNE_INLINE void with_constant(decltype(Last) value, auto&& body) {
  using Enum = decltype(Last);
  [&]<int... Index>(std::integer_sequence<int, Index...>) TYNE_INLINE_LAMBDA {
    (void)((value == static_cast<Enum>(Index) && (body.template operator()<static_cast<Enum>(Index)>(), true)) || ...);
  }(std::make_integer_sequence<int, static_cast<int>(Last) + 1>{});
}

}  // namespace tyne::simd
