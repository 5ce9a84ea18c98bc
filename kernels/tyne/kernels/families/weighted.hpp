// The weighted family.
#pragma once

#include "tyne/kernels/any_convolution.hpp"
#include "tyne/kernels/convolution.hpp"
#include "tyne/kernels/folded_convolution.hpp"
#include "tyne/kernels/matrix_product.hpp"
#include "tyne/tensor/variant_of.hpp"

namespace tyne::kernels {

using WeightedKernels = TypeList<Convolution<float, Access::dense>, Convolution<float, Access::depthwise>,
                                 Convolution<std::uint8_t, Access::dense>, Convolution<std::uint8_t, Access::depthwise>,
                                 AnyConvolution, FoldedConvolution, MatrixProduct>;

}  // namespace tyne::kernels
