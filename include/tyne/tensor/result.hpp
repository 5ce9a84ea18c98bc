// Errors as values, at compile time and at run time.
#pragma once

#include <concepts>
#include <cstdlib>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

namespace tyne {

constexpr void append_text(std::string& text, std::string_view part) { text += part; }

template <std::integral Number>
constexpr void append_text(std::string& text, Number number) {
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
concept Printable = requires(std::string& text, const T& part) { append_text(text, part); };

constexpr std::string to_text(const Printable auto&... parts) {
  std::string text;
  (append_text(text, parts), ...);
  return text;
}

struct Error {
  std::string message;
};

constexpr Error fail(const Printable auto&... parts) { return {to_text(parts...)}; }

/// Stops the program, or the compiler, when a caller breaks a documented precondition.
constexpr void expects(bool condition) {
  if (!condition) std::abort();
}

/// A value, or the error that took its place.
template <class T>
class [[nodiscard]] Result {
 public:
  template <std::convertible_to<T> From = T>
  constexpr Result(From&& value) : value_(std::in_place, std::forward<From>(value)) {}
  constexpr Result(Error error) : error_(std::move(error)) {}

  constexpr explicit operator bool() const { return value_.has_value(); }
  [[nodiscard]] constexpr const Error& error() const { return error_; }

  // Taking the value of a failure aborts.
  constexpr T& operator*() & { return value_of(*this); }
  constexpr const T& operator*() const& { return value_of(*this); }
  constexpr T operator*() && { return std::move(value_of(*this)); }
  constexpr T* operator->() { return &value_of(*this); }
  constexpr const T* operator->() const { return &value_of(*this); }

 private:
  static constexpr auto& value_of(auto& result) {
    if (!result.value_) std::abort();
    return *result.value_;
  }

  std::optional<T> value_;
  Error error_;
};

/// Success, or an error.
class [[nodiscard]] Status {
 public:
  constexpr Status() = default;
  constexpr Status(Error error) : error_(std::move(error)), failed_(true) {}

  constexpr explicit operator bool() const { return !failed_; }
  [[nodiscard]] constexpr const Error& error() const { return error_; }

 private:
  Error error_;
  bool failed_ = false;
};

}  // namespace tyne

/// Returns the error of a failed Status or Result to the caller.
#define TYNE_TRY(...)                               \
  do {                                              \
    const auto& tyne_outcome = (__VA_ARGS__);       \
    if (!tyne_outcome) return tyne_outcome.error(); \
  } while (false)
