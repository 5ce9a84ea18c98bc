// The little that the firmware needs of a Cortex-M board. Output goes to the debugger, by semihosting.
#pragma once

#include <cstddef>

namespace board {

/// The program, which returns its exit status.
int run();

void print(const char* text);
void print(const char* label, std::size_t number);

/// Static data, and the deepest that the stack has been.
std::size_t ram_used();

}  // namespace board
