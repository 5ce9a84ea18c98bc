// The instruction sets that the cpu back end can use.
#pragma once

#include <vector>

#include "tyne/kernels/table.hpp"
#include "tyne/runtime/linkage.hpp"

#ifndef TYNE_COMPILED
#include "tyne/simd/native.hpp"
#endif

namespace tyne {

/// Best first. tyne::engine asks the processor; in the headers alone, the compiler's flags decide.
TYNE_ENGINE_FUNCTION std::vector<const kernels::Table*> available_targets();

#ifndef TYNE_COMPILED
inline std::vector<const kernels::Table*> available_targets() { return {&kernels::table<simd::Native>}; }
#endif

}  // namespace tyne
