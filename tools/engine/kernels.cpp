// The kernels of one target. CMake compiles this once per instruction set, with that set's flags.
#include "tables.hpp"
#include "tyne/simd/native.hpp"
#include "tyne/simd/portable.hpp"

namespace tyne::engine {

template <class Target>
const kernels::Table& table_of() {
  return kernels::table<Target>;
}

template const kernels::Table& table_of<simd::TYNE_TARGET>();

}  // namespace tyne::engine
