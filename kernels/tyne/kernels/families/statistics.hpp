// The statistics family.
#pragma once

#include "tyne/kernels/pool.hpp"
#include "tyne/kernels/softmax.hpp"
#include "tyne/tensor/variant_of.hpp"

namespace tyne::kernels {

using StatisticsKernels = TypeList<Pool<Maximum<float>>, Pool<Maximum<std::uint8_t>>, Pool<FloatAverage>,
                                   Pool<CodeAverage>, Pool<RescaledSum>, FloatSoftmax, CodeSoftmax>;

}  // namespace tyne::kernels
