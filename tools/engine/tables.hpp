// The kernel tables of the compiled engine. Naming a target here needs none of its instructions.
#pragma once

#include "tyne/kernels/table.hpp"

namespace tyne::engine {

/// kernels.cpp defines it for each target. Call it only on a processor that has the target's instructions.
template <class Target>
const kernels::Table& table_of();

}  // namespace tyne::engine
