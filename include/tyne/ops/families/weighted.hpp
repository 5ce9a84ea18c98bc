// The weighted family.
#pragma once

#include "tyne/ops/convolution.hpp"
#include "tyne/ops/matmul.hpp"
#include "tyne/tensor/variant_of.hpp"

namespace tyne::ops {

using WeightedOperators = TypeList<Conv2d, DepthwiseConv2d, TransposeConv2d, Conv3d, FullyConnected, MatMul>;

}  // namespace tyne::ops
