// The recurrent family.
#pragma once

#include "tyne/ops/delay_line.hpp"
#include "tyne/ops/recurrent.hpp"
#include "tyne/ops/recurrent/svdf.hpp"
#include "tyne/tensor/variant_of.hpp"

namespace tyne::ops {

using RecurrentOperators = TypeList<DelayLine, Recurrent, Svdf>;

}  // namespace tyne::ops
