// The statistics family.
#pragma once

#include "tyne/ops/detection.hpp"
#include "tyne/ops/normalization.hpp"
#include "tyne/ops/pooling.hpp"
#include "tyne/ops/ranking.hpp"
#include "tyne/ops/reduction.hpp"
#include "tyne/ops/resize_bilinear.hpp"
#include "tyne/ops/softmax.hpp"
#include "tyne/tensor/variant_of.hpp"

namespace tyne::ops {

using StatisticsOperators =
    TypeList<Pool2d, Reduce, CumulativeSum, ArgExtreme, TopK, Softmax, Normalize, ResizeBilinear, DetectionPostProcess>;

}  // namespace tyne::ops
