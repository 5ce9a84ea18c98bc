// What pooling and reductions compute of many vectors, lane by lane.
#pragma once

#include <array>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>

#include "tyne/kernels/coding.hpp"
#include "tyne/kernels/reduce/lanes.hpp"
#include "tyne/kernels/steps.hpp"

namespace tyne::kernels {

/// It adds vectors to a state, which holds a `Total` for each lane, and gives the total of a state's lanes. Adding
/// `neutral` does nothing.
template <class R>
concept Reducer = requires(const R reducer, typename R::State state, typename R::Vector vector) {
  { reducer.neutral() } -> std::same_as<typename R::Element>;
  { R::start() } -> std::same_as<typename R::State>;
  reducer.add(state, vector);
  { R::total(state) } -> std::same_as<typename R::Total>;
};

/// The constants of a reducer, as plain data.
struct Statistic {
  enum class Kind : std::uint8_t {
    sum,               ///< of codes: their steps from the zero point, times the multiplier
    float_sum,         ///< of codes: the sum of the codes themselves, times the scale, plus the bias, in floats
    average,           ///< of codes: of the codes themselves, with ties away from code zero
    root_mean_square,  ///< of floats only
    max,
    min,
  };

  Kind kind;
  CodeFormat input;  ///< float32, int8, uint8, int16, or bool for an extreme
  CodeFormat output = input;
  Bounds bounds{};
  Multiplier multiplier{};
  float scale = 0;
  float bias = 0;

  /// Whether the reducer is exact for so many values.
  [[nodiscard]] constexpr bool can_count(std::int64_t count) const {
    if (input.type == DataType::float32 || kind == Kind::max || kind == Kind::min) return true;
    return count <= (kind != Kind::average && is_8_bit(input.type) ? 1 << 22 : 1 << 15);
  }

  /// Turns stored bytes into unsigned ones in the same order.
  [[nodiscard]] TYNE_INLINE constexpr int flip() const { return input.type == DataType::int8 ? 128 : 0; }
};

/// An extreme passes over NaN.
template <simd::Target T, Statistic::Kind kind>
struct FloatFold {
  using Element = float;
  using Total = float;
  using Vector = typename T::Floats;
  using State = Vector;
  using enum Statistic::Kind;

  TYNE_INLINE static float neutral() {
    constexpr float infinity = std::numeric_limits<float>::infinity();
    if constexpr (kind == max) return -infinity;
    return kind == min ? infinity : 0;
  }
  TYNE_INLINE static State start() { return State(neutral()); }
  TYNE_INLINE static void add(State& state, const Vector& x) {
    state = kind == root_mean_square ? T::multiply_add(state, x, x) : merge(state, x);
  }
  TYNE_INLINE static State merge(const State& a, const State& b) {
    if constexpr (kind == max) return T::max(a, b);
    return kind == min ? T::min(a, b) : a + b;
  }
  TYNE_INLINE static float total(const State& state) { return first_lane<float>(in_every_lane(state)); }
  TYNE_INLINE static State in_every_lane(const State& state) {
    return merge_lanes<float>(state, [](const State& a, const State& b) TYNE_INLINE_LAMBDA { return merge(a, b); });
  }
};

template <simd::Target T, Statistic::Kind kind>
class FloatReducer : public FloatFold<T, kind> {
 public:
  using Floats = typename T::Floats;

  TYNE_INLINE explicit FloatReducer(const Statistic& statistic)
      : coder_(statistic.bounds), averages_(statistic.kind == Statistic::Kind::average) {}

  [[nodiscard]] TYNE_INLINE Floats finish(const Floats& state, int count) const {
    const Floats divisor(static_cast<float>(count));
    if constexpr (kind == Statistic::Kind::root_mean_square) return coder_.encode(T::sqrt(T::divide(state, divisor)));
    return coder_.encode(kind == Statistic::Kind::sum && averages_ ? T::divide(state, divisor) : state);
  }

 private:
  Coder<T, float> coder_;
  bool averages_;
};

/// Finds a minimum as the maximum of the complements.
template <simd::Target T, CodeLane E>
class CodeExtreme {
 public:
  using Element = E;
  using Total = E;
  using Vector = VectorOf<T, E>;
  using State = Vector;

  TYNE_INLINE explicit CodeExtreme(const Statistic& statistic)
      : flip_(static_cast<E>(is_min(statistic) ? ~statistic.flip() : statistic.flip())),
        low_(static_cast<E>(flip_ ^ (is_min(statistic) ? statistic.output.range.high : statistic.output.range.low))),
        high_(static_cast<E>(flip_ ^ (is_min(statistic) ? statistic.output.range.low : statistic.output.range.high))) {}

  [[nodiscard]] TYNE_INLINE E neutral() const { return static_cast<E>(lowest ^ flip_); }
  TYNE_INLINE static State start() { return State(lowest); }
  TYNE_INLINE void add(State& largest, const Vector& codes) const { largest = T::max(largest, codes ^ Vector(flip_)); }
  TYNE_INLINE static E total(const State& largest) {
    E result = lowest;
    for (const E lane : std::bit_cast<std::array<E, per_vector<T, E>>>(largest)) result = result < lane ? lane : result;
    return result;
  }
  [[nodiscard]] TYNE_INLINE Vector finish(const State& largest, int /*count*/) const {
    return T::clamp(largest, low_, high_) ^ Vector(flip_);
  }

 private:
  static constexpr E lowest = std::numeric_limits<E>::min();

  TYNE_INLINE static bool is_min(const Statistic& statistic) { return statistic.kind == Statistic::Kind::min; }

  E flip_;
  Vector low_;
  Vector high_;
};

template <simd::Target T, CodeLane E>
class CodeSum {
 public:
  using Ints = typename T::Ints;
  using Element = E;
  using Total = std::int32_t;
  using Vector = VectorOf<T, E>;
  using State = std::array<Ints, sizeof(Total) / sizeof(E)>;

  TYNE_INLINE explicit CodeSum(const Statistic& statistic)
      : coder_(statistic.output),
        rescale_(statistic.multiplier),
        zero_point_(statistic.input.zero_point + statistic.flip()),
        flip_(static_cast<E>(statistic.flip())),
        kind_(statistic.kind),
        scale_(statistic.scale),
        bias_(statistic.bias) {}

  [[nodiscard]] TYNE_INLINE E neutral() const { return flip_; }

  TYNE_INLINE static State start() {
    State sums;
    TYNE_UNROLL
    for (Ints& part : sums) part = Ints(0);
    return sums;
  }

  TYNE_INLINE void add(State& sums, const Vector& codes) const {
    const State terms = widen(codes);
    TYNE_UNROLL
    for (std::size_t part = 0; part < terms.size(); ++part) sums[part] = sums[part] + terms[part];
  }

  TYNE_INLINE static Total total(const State& sums) {
    Ints sum(0);
    TYNE_UNROLL
    for (const Ints& part : sums) sum = sum + part;
    return first_lane<Total>(
        merge_lanes<Total>(sum, [](const Ints& a, const Ints& b) TYNE_INLINE_LAMBDA { return a + b; }));
  }

  [[nodiscard]] TYNE_INLINE Vector finish(State sums, int count) const {
    const Ints offset(count * zero_point_);
    TYNE_UNROLL
    for (Ints& part : sums) part = steps(part - offset, count);
    return std::bit_cast<Vector>(coder_.encode(sums));
  }

 private:
  [[nodiscard]] TYNE_INLINE Ints steps(const Ints& sum, int count) const {
    using Floats = typename T::Floats;
    if (kind_ == Statistic::Kind::sum) return rescale_(sum);
    if (kind_ == Statistic::Kind::average) return average(sum, count);
    return nearest_steps<T>(rounded_product<T>(T::to_floats(sum), Floats(scale_)) + Floats(bias_));
  }

  /// A float quotient rounds as the true one does while it has 8 bits. A wider one is an estimate and a remainder.
  TYNE_INLINE static Ints average(const Ints& sum, int count) {
    const typename T::Floats divisor(static_cast<float>(count));
    const typename T::Floats quotient = T::divide(T::to_floats(sum), divisor);
    if constexpr (sizeof(E) == 1) return round_away<T>(quotient);
    const Ints whole = T::truncate(quotient);
    return whole + round_away<T>(T::divide(T::to_floats(sum - whole * Ints(count)), divisor));
  }

  [[nodiscard]] TYNE_INLINE State widen(const Vector& codes) const {
    if constexpr (sizeof(E) == 1) {
      return T::widen(codes ^ Vector(flip_));
    } else {
      return T::widen_shorts(std::bit_cast<typename T::Bytes>(codes));
    }
  }

  StepCoder<T, E> coder_;
  Rescaler<T> rescale_;
  std::int32_t zero_point_;  ///< flipped
  E flip_;
  Statistic::Kind kind_;
  float scale_;
  float bias_;
};

/// Calls `body` with the statistic's reducer, whose `finish(state, count)` gives the values to store.
template <simd::Target T>
TYNE_INLINE void with_reducer(const Statistic& statistic, auto&& body) {
  using enum Statistic::Kind;
  if (statistic.input.type == DataType::float32) {
    switch (statistic.kind) {
      case max: return body(FloatReducer<T, max>(statistic));
      case min: return body(FloatReducer<T, min>(statistic));
      case root_mean_square: return body(FloatReducer<T, root_mean_square>(statistic));
      default: return body(FloatReducer<T, sum>(statistic));
    }
  }
  const bool is_extreme = statistic.kind == max || statistic.kind == min;
  if (statistic.input.type == DataType::int16) {
    return is_extreme ? body(CodeExtreme<T, std::int16_t>(statistic)) : body(CodeSum<T, std::int16_t>(statistic));
  }
  return is_extreme ? body(CodeExtreme<T, std::uint8_t>(statistic)) : body(CodeSum<T, std::uint8_t>(statistic));
}

/// Adds `vector_at(0)` up to, but without, `vector_at(count)`.
template <simd::Target T, Reducer R>
TYNE_INLINE void accumulate(const R& reducer, typename R::State& state, std::ptrdiff_t count,
                            std::invocable<std::ptrdiff_t> auto&& vector_at) {
  std::ptrdiff_t i = 0;
  // A float operation takes several cycles, so a long run is dealt out to independent chains.
  if constexpr (std::same_as<typename R::Element, float> && T::traits.lanes > 1) {
    if (count >= 8) {
      std::array chains{state, R::start(), R::start(), R::start()};
      for (; i + 4 <= count; i += 4) {
        TYNE_UNROLL
        for (int chain = 0; chain < 4; ++chain) reducer.add(chains[chain], vector_at(i + chain));
      }
      state = R::merge(R::merge(chains[0], chains[1]), R::merge(chains[2], chains[3]));
    }
  }
  for (; i < count; ++i) reducer.add(state, vector_at(i));
}

}  // namespace tyne::kernels
