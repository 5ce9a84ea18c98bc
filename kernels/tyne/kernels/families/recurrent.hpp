// The recurrent family.
#pragma once

#include "tyne/kernels/recurrent.hpp"
#include "tyne/tensor/variant_of.hpp"

namespace tyne::kernels {

using RecurrentKernels = TypeList<Recurrent<LstmCell>, Recurrent<GruCell>>;

}  // namespace tyne::kernels
