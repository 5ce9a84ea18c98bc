// Tensors with everything that works on them: slices, arithmetic, reductions and printing.
#pragma once

#include "tyne/tensor/assign.hpp"
#include "tyne/tensor/elementwise.hpp"
#include "tyne/tensor/print.hpp"
#include "tyne/tensor/reductions.hpp"
#include "tyne/tensor/slice.hpp"
#include "tyne/tensor/tensor.hpp"
#include "tyne/tensor/views.hpp"
