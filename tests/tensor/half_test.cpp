#include "tyne/tensor/half.hpp"

#include <doctest/doctest.h>

#include <bit>
#include <cmath>
#include <limits>

namespace tyne {

TEST_CASE("float16 has IEEE 754's values") {
  static_assert(Float16(1.0F).bits == 0x3C00 && Float16(-2.0F).bits == 0xC000);
  static_assert(Float16(65504.0F).bits == 0x7BFF && Float16(0x1p-24F).bits == 1);
  CHECK(Float16(65520.0F).bits == 0x7C00);
  CHECK(Float16(1e30F).bits == 0x7C00);
  CHECK(Float16(1e-30F).bits == 0);
  CHECK(std::isnan(static_cast<float>(Float16(std::numeric_limits<float>::quiet_NaN()))));
}

TEST_CASE_TEMPLATE("16-bit floats survive a round trip, and ties go to even", Half, Float16, BFloat16) {
  const int infinity = Half(std::numeric_limits<float>::infinity()).bits;
  const auto value = [](int bits) { return static_cast<float>(std::bit_cast<Half>(static_cast<std::uint16_t>(bits))); };
  int wrong = 0;
  for (int bits = 0; bits + 1 < infinity; ++bits) {
    const float tie = value(bits) + (value(bits + 1) - value(bits)) / 2;
    const bool is_right = Half(value(bits)).bits == bits && Half(-value(bits)).bits == (bits | 0x8000) &&
                          Half(tie).bits == bits + bits % 2 && Half(std::nextafter(tie, 0.0F)).bits == bits;
    wrong += is_right ? 0 : 1;
  }
  CHECK(wrong == 0);
}

}  // namespace tyne
