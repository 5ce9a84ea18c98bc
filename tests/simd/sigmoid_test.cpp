// The vector tanh and logistic against the C library's, in double.
#include "tyne/simd/sigmoid.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>

#include "tyne/simd/native.hpp"
#include "tyne/simd/portable.hpp"

namespace tyne::test {
namespace {

template <simd::Target T>
struct OneLane {
  static float tanh(float x) { return first(simd::tanh<T>(typename T::Floats(x))); }
  static float logistic(float x) { return first(simd::gate_logistic<T>(typename T::Floats(x))); }

  static float first(const typename T::Floats& vector) {
    std::array<float, T::traits.lanes> lanes{};
    T::store(lanes.data(), vector);
    return lanes[0];
  }
};

}  // namespace

TEST_CASE_TEMPLATE("tanh and logistic are accurate and stay in range", On, OneLane<simd::Scalar>,
                   OneLane<simd::Native>) {
  double absolute = 0;
  double relative = 0;
  bool in_range = true;
  for (auto bits = std::bit_cast<std::uint32_t>(1e-30F); std::bit_cast<float>(bits) < 30; bits += 4099) {
    for (const float x : {std::bit_cast<float>(bits), -std::bit_cast<float>(bits)}) {
      const float tanh = On::tanh(x);
      const float logistic = On::logistic(x);
      const double exact = std::tanh(double{x});
      absolute = std::max({absolute, std::abs(tanh - exact), std::abs(logistic - 1 / (1 + std::exp(-double{x})))});
      relative = std::max(relative, std::abs(tanh / exact - 1));
      in_range = in_range && std::abs(tanh) <= 1 && logistic >= 0 && logistic <= 1;
    }
  }
  CHECK(absolute < 2e-7);
  CHECK(relative < 5e-7);
  CHECK(in_range);
}

TEST_CASE_TEMPLATE("tanh and logistic are exact at the ends, and keep NaN", On, OneLane<simd::Scalar>,
                   OneLane<simd::Native>) {
  using Limits = std::numeric_limits<float>;
  for (const float large : {20.0F, 1e10F, Limits::max(), Limits::infinity()}) {
    CHECK(On::tanh(large) == 1);
    CHECK(On::tanh(-large) == -1);
    CHECK(On::logistic(large) == 1);
    CHECK(On::logistic(-large) == 0);
  }
  CHECK(std::isnan(On::tanh(Limits::quiet_NaN())));
  CHECK(std::isnan(On::logistic(Limits::quiet_NaN())));
}

}  // namespace tyne::test
