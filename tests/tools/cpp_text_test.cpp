#include "cpp_text.hpp"

#include <doctest/doctest.h>

#include <limits>

namespace tyne::command {

TEST_CASE("floats as C++") {
  CHECK(float_literal(2) == "2.0F");
  CHECK(float_literal(-0.1F) == "-0.1F");
  CHECK(float_literal(1e-20F) == "1e-20F");
  CHECK(float_literal(-std::numeric_limits<float>::infinity()) == "-std::numeric_limits<float>::infinity()");
}

TEST_CASE("a digit never joins the escape before it") { CHECK(string_literal("a1\n12b3") == R"("a1\12\61\62b3")"); }

TEST_CASE("any text gives a usable name") {
  CHECK(to_name("MobileNet-v2.1") == "mobilenet_v2_1");
  for (const char* const text : {"", "int", "std", "3d", "__x", "\xC3\xA9"}) CHECK(is_usable_name(to_name(text)));
  CHECK_FALSE(is_usable_name("class"));
  CHECK_FALSE(is_usable_name("a b"));
}

}  // namespace tyne::command
