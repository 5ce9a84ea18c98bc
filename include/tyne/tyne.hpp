// Tyne's typed API: tensors, layers, and networks that the compiler checks and plans.
#pragma once

#include "tyne/network/custom.hpp"
#include "tyne/network/layers.hpp"
#include "tyne/network/network.hpp"
#include "tyne/network/streaming.hpp"
#include "tyne/network/variables.hpp"
#include "tyne/tensor/expressions.hpp"
#include "tyne/tensor/tensor.hpp"
