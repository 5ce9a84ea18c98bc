// The weighted family.
#pragma once

#include "tyne/ops/convolution.hpp"
#include "tyne/tensor/variant_of.hpp"

namespace tyne::ops {

using WeightedOperators = TypeList<Conv2d, DepthwiseConv2d, FullyConnected>;

}  // namespace tyne::ops
