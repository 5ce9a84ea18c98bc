// Tyne at run time: build a Graph, prepare it, run the Model. tyne/parsers/load.hpp reads files.
#pragma once

#include "tyne/graph/graph.hpp"
#include "tyne/runtime/model.hpp"
#include "tyne/runtime/prepare.hpp"
#include "tyne/runtime/profile.hpp"
#include "tyne/runtime/targets.hpp"
#include "tyne/tensor/any_tensor.hpp"
#include "tyne/tensor/tensor.hpp"
