// A function for each operator. On symbols it records a node; on tensors it returns the result.
// The first template argument is the operator's attributes, and the second the output's element type.
#pragma once

#include "tyne/network/layers/elementwise.hpp"
#include "tyne/network/layers/movement.hpp"
#include "tyne/network/layers/statistics.hpp"
#include "tyne/network/layers/weighted.hpp"
