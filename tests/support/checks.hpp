// Small helpers for doctest.
#pragma once

#include <doctest/doctest.h>

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tyne/tensor/any_tensor.hpp"

namespace tyne::test {

/// The value of a Result that has to be one.
template <class T>
T must(Result<T> result) {
  REQUIRE_MESSAGE(static_cast<bool>(result), result.error().message());
  return *std::move(result);
}

inline void must(const Status& status) { REQUIRE_MESSAGE(static_cast<bool>(status), status.error().message()); }

void check_refused(const auto& outcome, std::string_view words) {
  const std::string message = outcome.error().message();
  CHECK_FALSE(static_cast<bool>(outcome));
  CHECK_MESSAGE(message.find(words) != std::string::npos, to_text("'", message, "' lacks '", words, "'"));
}

template <Storage T>
std::vector<T> values_of(const AnyView& view) {
  const std::span<const T> values = must(view.values<T>());
  return {values.begin(), values.end()};
}

template <Storage T>
AnyTensor tensor_of(const Shape& shape, const std::vector<T>& values, Quantization quantization = {}) {
  REQUIRE(std::ssize(values) == shape.size());
  return AnyTensor(AnyView({data_type_of<T>, shape, quantization}, values.data()));
}

}  // namespace tyne::test
