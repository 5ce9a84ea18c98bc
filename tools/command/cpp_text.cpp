#include "cpp_text.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>

#include "tyne/tensor/text.hpp"

namespace tyne::command {
namespace {

// Keywords, then lower-case macros and namespaces that the header's own includes bring in.
constexpr std::string_view taken_names =
    " alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t char32_t class"
    " co_await co_return co_yield compl concept const const_cast consteval constexpr constinit continue decltype"
    " default delete do double dynamic_cast else enum explicit export extern false float for friend goto if inline int"
    " long mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected public register"
    " reinterpret_cast requires return short signed sizeof static static_assert static_cast struct switch template"
    " this thread_local throw true try typedef typeid typename typeof union unsigned using virtual void volatile"
    " wchar_t while xor xor_eq"
    " assert errno linux main std stderr stdin stdout tyne unix xsimd ";

bool is_alphanumeric(char character) { return std::isalnum(static_cast<unsigned char>(character)) != 0; }

}  // namespace

std::string float_literal(float value) {
  if (std::isnan(value)) return "std::numeric_limits<float>::quiet_NaN()";
  if (std::isinf(value)) return to_text(value < 0 ? "-" : "", "std::numeric_limits<float>::infinity()");
  std::array<char, 32> digits{};
  const std::string text(digits.data(), std::to_chars(digits.begin(), digits.end(), value).ptr);
  return text + (text.find_first_of(".e") == std::string::npos ? ".0F" : "F");
}

std::string string_literal(std::span<const std::byte> bytes) {
  constexpr std::size_t line_length = 110;
  constexpr std::string_view next_line = "\n    \"";
  std::string text(bytes.size() > line_length / 2 ? next_line : "\"");
  std::size_t line_start = 0;
  bool after_escape = false;
  for (const std::byte byte : bytes) {
    if (text.size() - line_start > line_length) {
      text += '"';
      line_start = text.size();
      text += next_line;
    }
    // A digit would join the escape before it, and question marks can make trigraphs.
    const auto code = std::to_integer<unsigned char>(byte);
    after_escape = code < ' ' || code > '~' || code == '"' || code == '\\' || code == '?' ||
                   (after_escape && std::isdigit(code) != 0);
    if (after_escape) {
      std::array<char, 4> escape{'\\'};
      text.append(escape.data(), std::to_chars(escape.begin() + 1, escape.end(), code, 8).ptr);
    } else {
      text += static_cast<char>(code);
    }
  }
  return text + '"';
}

std::string string_literal(std::string_view text) { return string_literal(std::as_bytes(std::span(text))); }

bool is_usable_name(std::string_view name) {
  const auto is_allowed = [](char character) { return is_alphanumeric(character) || character == '_'; };
  return !name.empty() && std::isalpha(static_cast<unsigned char>(name[0])) != 0 &&
         std::ranges::all_of(name, is_allowed) && name.find("__") == std::string_view::npos &&
         taken_names.find(to_text(" ", name, " ")) == std::string_view::npos;
}

std::string to_name(std::string_view text) {
  std::string name;
  for (const char character : text) {
    if (is_alphanumeric(character)) {
      name += static_cast<char>(std::tolower(character));
    } else if (!name.empty() && name.back() != '_') {
      name += '_';
    }
  }
  return is_usable_name(name) ? name : "model_" + name;
}

}  // namespace tyne::command
