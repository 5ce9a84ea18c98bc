#include "examples/example.hpp"

namespace tyne::test {

std::vector<Drawer> statistics_drawers() { return {}; }

}  // namespace tyne::test
