// The recurrent family.
#pragma once

#include "tyne/ops/delay_line.hpp"
#include "tyne/ops/recurrent.hpp"
#include "tyne/tensor/variant_of.hpp"

namespace tyne::ops {

using RecurrentOperators = TypeList<DelayLine, Gru, Lstm>;

}  // namespace tyne::ops
