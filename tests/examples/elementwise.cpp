#include "examples/example.hpp"

namespace tyne::test {

std::vector<Drawer> elementwise_drawers() { return {}; }

}  // namespace tyne::test
