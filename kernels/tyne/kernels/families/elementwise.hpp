// The elementwise family.
#pragma once

#include "tyne/kernels/binary.hpp"
#include "tyne/kernels/unary.hpp"
#include "tyne/tensor/variant_of.hpp"

namespace tyne::kernels {

using ElementwiseKernels =
    TypeList<Binary<FloatArithmetic<Arithmetic::add>>, Binary<FloatArithmetic<Arithmetic::multiply>>,
             Binary<FloatArithmetic<Arithmetic::prelu>>, Binary<CodeArithmetic<Arithmetic::add>>,
             Binary<CodeArithmetic<Arithmetic::multiply>>, Binary<CodeArithmetic<Arithmetic::prelu>>, Clamp, Leak,
             Sigmoid, Lookup, FloatsToCodes, CodesToFloats>;

}  // namespace tyne::kernels
