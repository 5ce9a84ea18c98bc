// The one copy of the parsers.
#include "tyne/parsers/load_impl.hpp"
