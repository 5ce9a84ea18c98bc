// Recurrent operators.
#pragma once

#include <array>

#include "tyne/parsers/tflite/source.hpp"

namespace tyne::tflite::convert {

inline constexpr auto recurrent_rules = [] { return std::array<Rule, 0>{}; }();

}  // namespace tyne::tflite::convert
