// What expressions compute, on vectors of floats and on single elements.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <limits>
#include <type_traits>
#include <utility>

#include "tyne/simd/compiler.hpp"
#include "tyne/simd/sigmoid.hpp"
#include "tyne/tensor/expression_concepts.hpp"
#include "tyne/tensor/lazy/block.hpp"
#include "tyne/tensor/stop.hpp"

namespace tyne::lazy {

/// Integers are computed unsigned, so that they wrap where C++ would leave overflow undefined.
template <class T>
TYNE_INLINE auto wrapping(const T& x) {
  if constexpr (WholeNumber<T>) {
    return static_cast<std::make_unsigned_t<decltype(+x)>>(x);
  } else {
    return x;
  }
}

struct Unchanged {
  template <class T>
  TYNE_INLINE static T of(const T& x) {
    return x;
  }
};

struct Plus {
  template <class T>
  static constexpr T identity = 0;

  template <class T>
  TYNE_INLINE static T of(const T& a, const T& b) {
    return static_cast<T>(wrapping(a) + wrapping(b));
  }
};

struct Minus {
  template <class T>
  TYNE_INLINE static T of(const T& a, const T& b) {
    return static_cast<T>(wrapping(a) - wrapping(b));
  }
};

struct Times {
  template <class T>
  TYNE_INLINE static T of(const T& a, const T& b) {
    return static_cast<T>(wrapping(a) * wrapping(b));
  }
};

struct Negate {
  template <class T>
  TYNE_INLINE static T of(const T& x) {
    return Times::of(x, static_cast<T>(-1));
  }
};

struct Divide {
  TYNE_INLINE static Floats of(const Floats& a, const Floats& b) { return Native::divide(a, b); }
  template <WholeNumber T>
  TYNE_INLINE static T of(T a, T b) {
    if (b == 0) detail::stop("integer division by zero");
    // The lowest value over -1 would overflow.
    return std::cmp_equal(b, -1) ? Negate::of(a) : static_cast<T>(a / b);
  }
};

struct Square {
  template <class T>
  TYNE_INLINE static T of(const T& x) {
    return Times::of(x, x);
  }
};

struct Abs {
  TYNE_INLINE static Floats of(const Floats& x) { return Native::abs(x); }
  template <WholeNumber T>
  TYNE_INLINE static T of(T x) {
    return std::cmp_less(x, 0) ? Negate::of(x) : x;
  }
};

struct Min {
  template <class T, class Limits = std::numeric_limits<T>>
  static constexpr T identity = Limits::has_infinity ? Limits::infinity() : Limits::max();

  TYNE_INLINE static Floats of(const Floats& a, const Floats& b) { return Native::min(a, b); }
  template <Storage T>
  TYNE_INLINE static T of(T a, T b) {
    return std::min(a, b);
  }
};

struct Max {
  template <class T, class Limits = std::numeric_limits<T>>
  static constexpr T identity = Limits::has_infinity ? -Limits::infinity() : Limits::lowest();

  TYNE_INLINE static Floats of(const Floats& a, const Floats& b) { return Native::max(a, b); }
  template <Storage T>
  TYNE_INLINE static T of(T a, T b) {
    return std::max(a, b);
  }
};

struct Sqrt {
  TYNE_INLINE static Floats of(const Floats& x) { return Native::sqrt(x); }
};
struct Exp {
  TYNE_INLINE static Floats of(const Floats& x) { return Native::exp(x); }
};
struct Log {
  TYNE_INLINE static Floats of(const Floats& x) { return Native::log(x); }
};
struct Tanh {
  TYNE_INLINE static Floats of(const Floats& x) { return simd::tanh<Native>(x); }
};
struct Logistic {
  TYNE_INLINE static Floats of(const Floats& x) { return simd::logistic<Native>(x); }
};

/// A quantised element whose type alone gives its real value.
template <class E>
concept ScaledElement = QuantizedElement<E> && requires { E::from(0.0F); };

template <class E>
concept HasRealValue = RealElement<E> || ScaledElement<E>;

template <class From, class To>
concept Castable = (Storage<From> && Storage<To>) || (HasRealValue<From> && HasRealValue<To>);

template <Element To>
struct Convert {
  template <Castable<To> From>
  TYNE_INLINE To operator()(From x) const {
    if constexpr (std::integral<From> && std::integral<To>) {
      return static_cast<To>(x);
    } else if constexpr (ScaledElement<To>) {
      return To::from(static_cast<float>(x));
    } else if constexpr (WholeNumber<To>) {
      return saturate(static_cast<float>(x));
    } else {
      return static_cast<To>(static_cast<float>(x));
    }
  }

 private:
  TYNE_INLINE static To saturate(float x) {
    using Limits = std::numeric_limits<To>;
    if (x >= static_cast<float>(Limits::max())) return Limits::max();
    if (x <= static_cast<float>(Limits::lowest())) return Limits::lowest();
    return std::isnan(x) ? To{0} : static_cast<To>(x);
  }
};

/// Makes a function of blocks from a function of elements. It is never called on a lane that is not in use.
template <Element E, class Function>
struct LaneByLane {
  [[no_unique_address]] Function function;

  TYNE_INLINE Block<E> operator()(LaneCount auto count, const auto&... blocks) const {
    return [&](const auto&... values) TYNE_INLINE_LAMBDA {
      return make_block<E>(count,
                           [&](int lane) TYNE_INLINE_LAMBDA { return static_cast<E>(function(values[lane]...)); });
    }(lanes_of(blocks)...);
  }
};

template <Element To>
using ConvertBlock = LaneByLane<To, Convert<To>>;

/// An operation on blocks of `E`. 16-bit floats go through float.
template <class Operation, Element E>
struct OnBlocks {
  TYNE_INLINE Block<E> operator()([[maybe_unused]] LaneCount auto count, const auto&... blocks) const {
    if constexpr (std::same_as<E, float>) {
      return Operation::of(blocks...);
    } else if constexpr (RealElement<E>) {
      return ConvertBlock<E>{}(count, Operation::of(ConvertBlock<float>{}(count, blocks)...));
    } else {
      return LaneByLane<E, OnElements>{}(count, blocks...);
    }
  }

 private:
  struct OnElements {
    TYNE_INLINE E operator()(auto... values) const { return Operation::of(values...); }
  };
};

}  // namespace tyne::lazy
