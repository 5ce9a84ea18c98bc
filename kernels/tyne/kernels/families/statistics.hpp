// The statistics family.
#pragma once

#include "tyne/kernels/arg_extreme.hpp"
#include "tyne/kernels/normalize.hpp"
#include "tyne/kernels/pool.hpp"
#include "tyne/kernels/reduce.hpp"
#include "tyne/kernels/resize_bilinear.hpp"
#include "tyne/kernels/softmax.hpp"
#include "tyne/tensor/variant_of.hpp"

namespace tyne::kernels {

using StatisticsKernels =
    TypeList<Pool, ReduceRows, ArgExtreme, NormalizeRows, NormalizeLocally, CodeSoftmax, Bilinear>;

}  // namespace tyne::kernels
