// Text from a model or a file, made safe to print.
#pragma once

#include <iostream>
#include <string>
#include <string_view>

namespace tyne::command {

/// Control characters, which could steer a terminal, become question marks.
inline std::string printable(std::string_view text) {
  std::string result;
  unsigned char previous = 0;
  for (const char character : text) {
    const auto byte = static_cast<unsigned char>(character);
    const bool ends_wide_control = previous == 0xC2 && byte >= 0x80 && byte < 0xA0;
    if (ends_wide_control) result.pop_back();
    result += byte < 0x20 || byte == 0x7F || ends_wide_control ? '?' : character;
    previous = byte;
  }
  return result;
}

/// For errors, and for what the command had to assume.
inline void tell_user(std::string_view message) { std::cerr << "tyne: " << printable(message) << '\n'; }

}  // namespace tyne::command
