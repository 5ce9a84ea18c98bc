// The statistics family.
#pragma once

#include "tyne/ops/detection.hpp"
#include "tyne/ops/pooling.hpp"
#include "tyne/ops/reduction.hpp"
#include "tyne/ops/softmax.hpp"
#include "tyne/tensor/variant_of.hpp"

namespace tyne::ops {

using StatisticsOperators = TypeList<AveragePool2d, MaxPool2d, Mean, Softmax, DetectionPostProcess>;

}  // namespace tyne::ops
