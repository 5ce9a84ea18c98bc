#include "tyne/simd/fixed_point.hpp"

#include <doctest/doctest.h>

#include <cmath>
#include <limits>

namespace tyne {

TEST_CASE("a multiplier is the nearest Q31 mantissa and a power of two") {
  static_assert(Multiplier::from(1.0) == Multiplier{1 << 30, 1});
  static_assert(Multiplier::from(-0.75) == Multiplier{-(3 << 29), 0});
  static_assert(Multiplier::from(1 - 0x1p-40) == Multiplier{1 << 30, 1});
  static_assert(Multiplier::from(0.0) == Multiplier{} && Multiplier::from(0x1p-33) == Multiplier{});
  for (int step = 0; step < 2000; ++step) {
    const double real = 1e-9 * std::pow(1.0137, step);
    int exponent = 0;
    const double fraction = std::frexp(real, &exponent);
    CHECK(Multiplier::from(real) == Multiplier{static_cast<std::int32_t>(std::lround(fraction * 0x1p31)), exponent});
  }
}

TEST_CASE("rescaling rounds twice") {
  // The real product is 11.4991.
  CHECK(rescale(7984, {1583594044, -9}) == 12);
}

TEST_CASE("the product rounds ties upwards, and the shift away from zero") {
  CHECK(rescale(3, Multiplier::from(0.5)) == 2);
  CHECK(rescale(-3, Multiplier::from(0.5)) == -1);
  CHECK(rescale(6, Multiplier::from(0.25)) == 2);
  CHECK(rescale(-6, Multiplier::from(0.25)) == -2);
}

TEST_CASE("an amplified value saturates rather than wraps") {
  CHECK(rescale(1 << 30, Multiplier::from(4.0)) > 1 << 29);
  CHECK(rescale(-5, Multiplier::from(std::numeric_limits<double>::infinity())) < -(1 << 29));
}

}  // namespace tyne
