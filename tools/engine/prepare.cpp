// The one copy of the graph passes, the packers and the reference loops.
#include "tyne/runtime/prepare_impl.hpp"
