// Scales floats by a statistic of their row, or of their neighbours in it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "tyne/kernels/buffers.hpp"
#include "tyne/kernels/reduce/float_rows.hpp"
#include "tyne/simd/exponential.hpp"

namespace tyne::kernels {

struct NormalizeRows {
  static constexpr std::string_view name = "normalize_rows";
  static constexpr float least_norm = 1e-6F;

  enum class Kind : std::uint8_t { softmax, log_softmax, l2 };

  Kind kind;
  int rows;
  int length;
  float beta = 1;

  [[nodiscard]] constexpr Needs needs() const { return {.work = Needs::work_per_byte * 16 * rows * length}; }

  template <simd::Target T>
  TYNE_INLINE void run(const Buffers& buffers) const {
    const Interval own = buffers.part.of<T>(rows, alignment / sizeof(float));
    const std::ptrdiff_t start = std::ptrdiff_t{own.first} * length;
    const auto each_row = [&](auto&& formula) TYNE_INLINE_LAMBDA {
      for_float_rows<T>(buffers.in<float>() + start, own.size(), length,
                        [&](auto row, std::ptrdiff_t index)
                            TYNE_INLINE_LAMBDA { formula(row, buffers.out<float>() + start + index * length); });
    };
    switch (kind) {
      case Kind::softmax: return each_row([&](auto& row, float* to) TYNE_INLINE_LAMBDA { softmax<T>(row, to); });
      case Kind::log_softmax:
        return each_row([&](auto& row, float* to) TYNE_INLINE_LAMBDA { log_softmax<T>(row, to); });
      case Kind::l2: return each_row([&](auto& row, float* to) TYNE_INLINE_LAMBDA { unit_length<T>(row, to); });
    }
  }

 private:
  /// Beside the largest term of a row, which is 1, it does no harm that the least become zero early.
  template <simd::Target T>
  TYNE_INLINE static typename T::Floats exp(const typename T::Floats& x) {
    const simd::Exponential<T> parts(x);
    return T::multiply_add(parts.power, parts.power, parts.excess);
  }

  template <simd::Target T, class Floats = typename T::Floats>
  TYNE_INLINE void softmax(auto& row, float* output) const {
    const Floats largest = row.template fold<Statistic::Kind::max>(as_they_are);
    const Floats factor(beta);
    row.replace(output, [&](const Floats& x) TYNE_INLINE_LAMBDA { return exp<T>((x - largest) * factor); });
    const Floats share = T::divide(Floats(1.0F), row.template fold<Statistic::Kind::sum>(as_they_are));
    row.write(output, [&](const Floats& x) TYNE_INLINE_LAMBDA { return x * share; });
  }

  template <simd::Target T, class Floats = typename T::Floats>
  TYNE_INLINE void log_softmax(const auto& row, float* output) const {
    const Floats largest = row.template fold<Statistic::Kind::max>(as_they_are);
    const auto exponent = [&](const Floats& x) TYNE_INLINE_LAMBDA { return (x - largest) * Floats(beta); };
    const Floats logarithm = T::log(row.template fold<Statistic::Kind::sum>(
        [&](const Floats& x, const Floats& /*positions*/) TYNE_INLINE_LAMBDA { return exp<T>(exponent(x)); }));
    row.write(output, [&](const Floats& x) TYNE_INLINE_LAMBDA { return exponent(x) - logarithm; });
  }

  template <simd::Target T, class Floats = typename T::Floats>
  TYNE_INLINE static void unit_length(const auto& row, float* output) {
    const Floats norm = T::sqrt(row.template fold<Statistic::Kind::root_mean_square>(as_they_are));
    const Floats factor = T::divide(Floats(1.0F), T::max(norm, Floats(least_norm)));
    row.write(output, [&](const Floats& x) TYNE_INLINE_LAMBDA { return x * factor; });
  }
};

/// x / (bias + alpha * the sum of the squares within the radius)^beta. The base must be positive.
struct NormalizeLocally {
  static constexpr std::string_view name = "normalize_locally";
  static constexpr int longest = 1 << 24;  ///< so that the scratch's size fits 32 bits

  int rows;
  int length;
  int radius;
  float bias;
  float alpha;
  float beta;

  [[nodiscard]] constexpr Needs needs() const { return {.scratch_bytes = padded_length() * sizeof(float)}; }

  template <simd::Target T>
  TYNE_INLINE void run(const Buffers& buffers) const {
    using Floats = typename T::Floats;
    auto* const squares = reinterpret_cast<float*>(buffers.scratch);
    for (std::size_t i = 0; i < padded_length(); ++i) squares[i] = 0;
    const std::ptrdiff_t size = std::ptrdiff_t{rows} * length;
    const auto* const input = buffers.in<float>();
    auto* const output = buffers.out<float>();
    for (std::ptrdiff_t first = 0; first < size; first += length) {
      const auto values = [&](int i)
                              TYNE_INLINE_LAMBDA { return load_before<T>(input + first + i, input + first + length); };
      for (int i = 0; i < length; i += T::traits.lanes) T::store(squares + radius + i, values(i) * values(i));
      for (int i = 0; i < length; i += T::traits.lanes) {
        Floats sum(0.0F);
        for (int tap = 0; tap <= 2 * radius; ++tap) sum = sum + T::load(squares + i + tap);
        const Floats logarithm = T::log(T::multiply_add(Floats(bias), sum, Floats(alpha)));
        store_before<T>(output + first + i, values(i) * T::exp(logarithm * Floats(-beta)), output + size);
      }
    }
  }

 private:
  [[nodiscard]] TYNE_INLINE constexpr std::size_t padded_length() const {
    return round_up<std::size_t>(length, alignment / sizeof(float)) + 2 * static_cast<std::size_t>(radius);
  }
};

}  // namespace tyne::kernels
