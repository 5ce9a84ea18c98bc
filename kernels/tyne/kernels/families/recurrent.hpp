// The recurrent family.
#pragma once

#include "tyne/kernels/recurrent.hpp"
#include "tyne/kernels/recurrent/stepwise.hpp"
#include "tyne/kernels/recurrent/svdf.hpp"
#include "tyne/tensor/variant_of.hpp"

namespace tyne::kernels {

using RecurrentKernels = TypeList<Recurrent<LstmCell>, Recurrent<GruCell>, Stepwise, Svdf>;

}  // namespace tyne::kernels
