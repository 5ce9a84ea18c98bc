// Gets a computed sentence into a compile error, as template arguments, which compilers print.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string_view>
#include <utility>

namespace tyne::detail {

template <std::size_t Size>
struct Words {
  char text[Size];  // NOLINT(*-avoid-c-arrays): printed as a string, which a std::array is not
};

template <Words... Reason>
struct Because {};

// Clang cuts longer strings short.
#ifdef __clang__
inline constexpr std::size_t longest_piece = 35;
#else
inline constexpr std::size_t longest_piece = 1000;
#endif

/// Breaks at spaces. Past the last piece it is empty.
constexpr std::string_view piece_of(std::string_view text, std::size_t index) {
  for (;; --index) {
    const std::size_t end = text.size() <= longest_piece ? text.size() : text.rfind(' ', longest_piece);
    if (index == 0) return text.substr(0, end);
    if (end >= text.size()) return {};
    text.remove_prefix(end + 1);
  }
}

/// `Source::text()` returns a Text.
template <class Source>
struct Explanation {
  static constexpr std::size_t pieces = [] {
    const auto text = Source::text();
    std::size_t count = 1;
    while (!piece_of(text.view(), count).empty()) ++count;
    return count;
  }();

  template <std::size_t Index>
  static constexpr auto piece() {
    constexpr std::size_t size = piece_of(Source::text().view(), Index).size();
    Words<size + 1> words{};
    const auto text = Source::text();
    std::copy_n(piece_of(text.view(), Index).begin(), size, words.text);
    words.text[size] = '\0';
    return words;
  }

  template <std::size_t... Index>
  static auto spell(std::index_sequence<Index...>) -> Because<piece<Index>()...>;

  using Type = decltype(spell(std::make_index_sequence<pieces>{}));
};

template <class Reason>
inline constexpr bool layer_accepts = false;

}  // namespace tyne::detail
