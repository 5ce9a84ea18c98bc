#include "examples/example.hpp"

namespace tyne::test {

std::vector<Drawer> weighted_drawers() { return {}; }

}  // namespace tyne::test
