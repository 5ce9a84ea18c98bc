// Ends a program that has broken a precondition, and says which.
#pragma once

#include <cstdio>
#include <cstdlib>

#include "tyne/tensor/text.hpp"

namespace tyne::detail {

#if defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M'
inline constexpr bool on_microcontroller = true;
#else
inline constexpr bool on_microcontroller = false;
#endif

/// Firmware gets no message, which would link the heap and stdio into it.
[[noreturn, gnu::cold, gnu::noinline]] void stop([[maybe_unused]] Printable auto... parts) {
  if constexpr (!on_microcontroller) std::fputs(to_text("tyne: ", parts..., "\n").c_str(), stderr);
  std::abort();
}

}  // namespace tyne::detail
