// Builds messages, at compile time and at run time.
#pragma once

#include <concepts>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace tyne {

/// Not a std::string, which GCC 12 cannot always move in a constant expression.
class Text {
 public:
  constexpr void operator+=(char character) { characters_.push_back(character); }
  [[nodiscard]] constexpr std::string_view view() const { return {characters_.data(), characters_.size()}; }

 private:
  std::vector<char> characters_;
};

constexpr void append_text(Text& text, std::string_view part) {
  for (const char character : part) text += character;
}

template <std::integral Number>
constexpr void append_text(Text& text, Number number) {
  if (std::cmp_less(number, 0)) text += '-';
  Number place = 1;
  while (number / place / 10 != 0) place *= 10;
  for (; place != 0; place /= 10) {
    const int digit = static_cast<int>(number / place % 10);
    text += static_cast<char>('0' + (digit < 0 ? -digit : digit));
  }
}

/// Strings, integers, and any type with an `append_text` overload.
template <class T>
concept Printable = requires(Text& text, const T& part) { append_text(text, part); };

constexpr void append(Text& text, const Printable auto&... parts) { (append_text(text, parts), ...); }

std::string to_text(const Printable auto&... parts) {
  Text text;
  append(text, parts...);
  return std::string(text.view());
}

}  // namespace tyne
