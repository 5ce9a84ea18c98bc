// The weighted family.
#pragma once

#include "tyne/kernels/convolution.hpp"
#include "tyne/tensor/variant_of.hpp"

namespace tyne::kernels {

using WeightedKernels =
    TypeList<Convolution<float, Access::dense>, Convolution<float, Access::depthwise>,
             Convolution<std::uint8_t, Access::dense>, Convolution<std::uint8_t, Access::depthwise>>;

}  // namespace tyne::kernels
