#include "examples/example.hpp"

namespace tyne::test {

std::vector<Drawer> recurrent_drawers() { return {}; }

}  // namespace tyne::test
