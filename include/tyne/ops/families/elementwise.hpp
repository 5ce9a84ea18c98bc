// The elementwise family.
#pragma once

#include "tyne/ops/arithmetic.hpp"
#include "tyne/ops/conversion.hpp"
#include "tyne/ops/unary.hpp"
#include "tyne/tensor/variant_of.hpp"

namespace tyne::ops {

using ElementwiseOperators = TypeList<Unary, Binary, Select, Quantize, Dequantize, Cast>;

}  // namespace tyne::ops
