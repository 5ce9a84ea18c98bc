// The run-time engine is header-only, unless a program links tyne::engine, which defines
// TYNE_COMPILED and holds one copy of the functions marked TYNE_ENGINE_FUNCTION.
#pragma once

#ifdef TYNE_COMPILED
#define TYNE_ENGINE_FUNCTION
#else
#define TYNE_ENGINE_FUNCTION inline
#endif
