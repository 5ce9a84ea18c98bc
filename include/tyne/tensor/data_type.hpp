// Element types as run-time values, and the way back to C++ types.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>

#include "tyne/tensor/half.hpp"
#include "tyne/tensor/text.hpp"

namespace tyne {

enum class DataType : std::uint8_t { float32, float16, bfloat16, int8, uint8, int16, int32, int64, boolean };

/// Calls `function.operator()<Storage>()` with the C++ type that stores `type`.
constexpr auto with_storage(DataType type, auto&& function) {
  switch (type) {
    case DataType::float16: return function.template operator()<Float16>();
    case DataType::bfloat16: return function.template operator()<BFloat16>();
    case DataType::int8: return function.template operator()<std::int8_t>();
    case DataType::uint8: return function.template operator()<std::uint8_t>();
    case DataType::int16: return function.template operator()<std::int16_t>();
    case DataType::int32: return function.template operator()<std::int32_t>();
    case DataType::int64: return function.template operator()<std::int64_t>();
    case DataType::boolean: return function.template operator()<bool>();
    case DataType::float32: break;
  }
  return function.template operator()<float>();
}

template <class T, class... Choices>
concept OneOf = (std::same_as<T, Choices> || ...);

/// A C++ type that stores a DataType.
template <class T>
concept Storage =
    OneOf<T, float, Float16, BFloat16, std::int8_t, std::uint8_t, std::int16_t, std::int32_t, std::int64_t, bool>;

template <Storage T>
inline constexpr DataType data_type_of = [] {
  for (std::uint8_t index = 0;; ++index) {
    if (with_storage(DataType{index}, []<class Other> { return std::same_as<T, Other>; })) return DataType{index};
  }
}();

constexpr std::size_t size_of(DataType type) {
  return with_storage(type, []<class T> { return sizeof(T); });
}

constexpr bool is_8_bit(DataType type) { return type == DataType::int8 || type == DataType::uint8; }

constexpr bool is_floating(DataType type) {
  return type == DataType::float32 || type == DataType::float16 || type == DataType::bfloat16;
}

constexpr std::string_view name_of(DataType type) {
  constexpr std::array<std::string_view, 9> names{"float32", "float16", "bfloat16", "int8", "uint8",
                                                  "int16",   "int32",   "int64",    "bool"};
  return names[static_cast<std::size_t>(type)];
}

constexpr void append_text(Text& text, DataType type) { append_text(text, name_of(type)); }

}  // namespace tyne
