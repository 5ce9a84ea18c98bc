// Errors as values, at compile time and at run time.
#pragma once

#include <concepts>
#include <cstdlib>
#include <optional>
#include <string>
#include <utility>

#include "tyne/tensor/text.hpp"

namespace tyne {

struct Error {
  Text text;

  [[nodiscard]] std::string message() const { return std::string(text.view()); }
};

constexpr void append_text(Text& text, const Error& error) { append_text(text, error.text.view()); }

constexpr Error fail(const Printable auto&... parts) {
  Error error;
  append(error.text, parts...);
  return error;
}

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
