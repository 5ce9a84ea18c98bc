#include "board.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

using Handler = void (*)();

// From link.ld. Only their addresses mean anything.
// NOLINTBEGIN(*-avoid-c-arrays)
extern "C" std::uint8_t data_image[], data_begin[], data_end[], bss_end[], stack_top[];
extern "C" const Handler constructors_begin[], constructors_end[];
// NOLINTEND(*-avoid-c-arrays)

namespace {

/// Fills the free RAM at the start, so that the stack leaves a trace.
constexpr std::uint8_t unused = 0xA5;

void semihost(std::uint32_t operation, const void* argument) {
  asm volatile("mov r0, %0\n mov r1, %1\n bkpt 0xab" : : "r"(operation), "r"(argument) : "r0", "r1", "memory");
}

[[noreturn]] void stop(int status) {
  constexpr std::uint32_t exit_extended = 0x20;
  constexpr int application_exit = 0x20026;
  const std::array reason{application_exit, status};
  for (;;) semihost(exit_extended, reason.data());
}

[[noreturn]] void fault() {
  board::print("fault\n");
  stop(1);
}

void enable_floating_point() {
  constexpr std::uintptr_t access_control = 0xE000ED88;
  *reinterpret_cast<volatile std::uint32_t*>(access_control) = 0xFU << 20;  // NOLINT(performance-no-int-to-ptr)
  asm volatile("dsb\n isb" : : : "memory");
}

}  // namespace

extern "C" [[noreturn]] void start() {
  enable_floating_point();
  std::copy_n(data_image, data_end - data_begin, data_begin);
  std::fill(data_end, bss_end, 0);
  constexpr std::ptrdiff_t in_use_now = 64;
  std::fill(bss_end, static_cast<std::uint8_t*>(__builtin_frame_address(0)) - in_use_now, unused);
  for (const Handler construct : std::span(constructors_begin, constructors_end)) construct();
  stop(board::run());
}

/// Reset, then the non-maskable interrupt and the hard fault, into which all other faults escalate.
[[gnu::section(".handlers"), gnu::used]] constexpr std::array<Handler, 3> handlers{start, fault, fault};

void board::print(const char* text) {
  constexpr std::uint32_t write_string = 0x04;
  semihost(write_string, text);
}

void board::print(const char* label, std::size_t number) {
  std::array<char, 12> digits{};
  char* first = &digits.back();
  *--first = '\n';
  do {
    *--first = static_cast<char>('0' + number % 10);
  } while ((number /= 10) != 0);
  print(label);
  print(first);
}

std::size_t board::ram_used() {
  const std::uint8_t* const deepest =
      std::find_if(bss_end, stack_top, [](std::uint8_t byte) { return byte != unused; });
  return (bss_end - data_begin) + (stack_top - deepest);
}
