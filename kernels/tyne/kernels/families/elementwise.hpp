// The elementwise family.
#pragma once

#include <cstdint>

#include "tyne/kernels/binary.hpp"
#include "tyne/kernels/conversion.hpp"
#include "tyne/kernels/power.hpp"
#include "tyne/kernels/unary.hpp"
#include "tyne/tensor/variant_of.hpp"

namespace tyne::kernels {

using ElementwiseKernels =
    TypeList<FloatFunction, Lookup, Interpolation, FloatArithmetic, CodeArithmetic<std::uint8_t>,
             CodeArithmetic<std::int16_t>, Power, Choice, FloatsToCodes, CodesToFloats, HalvesToFloats, Slopes>;

}  // namespace tyne::kernels
