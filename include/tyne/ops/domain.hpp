// The kinds of number that element-wise operators work on, and access to the integer ones whatever their width.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string_view>

#include "tyne/ops/call.hpp"

namespace tyne::ops {

/// A set of these says what a function is defined for.
namespace domain {
inline constexpr unsigned floats = 1;
inline constexpr unsigned bytes = 2;     ///< int8 or uint8 with a scale
inline constexpr unsigned shorts = 4;    ///< int16 with a scale
inline constexpr unsigned integers = 8;  ///< of any width, without a scale
inline constexpr unsigned bools = 16;
inline constexpr unsigned stored = 32;  ///< codes, taken for the integers that they are stored as
inline constexpr unsigned codes = bytes | shorts;
inline constexpr unsigned reals = floats | codes;
}  // namespace domain

struct Signature {
  std::string_view name;
  unsigned domains;

  [[nodiscard]] constexpr bool takes(unsigned some) const { return (domains & some) != 0; }
};

constexpr bool holds_codes(const TensorInfo& info) {
  return (is_8_bit(info.type) || info.type == DataType::int16) && static_cast<bool>(info.quantization);
}

/// The one domain that the function sees the tensor in, or none.
constexpr unsigned domain_of(const TensorInfo& info, const Signature& function) {
  if (is_floating(info.type)) return info.type == DataType::float32 ? domain::floats : 0;
  if (info.type == DataType::boolean) return domain::bools;
  if (!holds_codes(info) || function.takes(domain::stored)) return domain::integers;
  return is_8_bit(info.type) ? domain::bytes : domain::shorts;
}

/// Checks a tensor that the function takes or gives, beside its first input.
constexpr Status check_domain(const TensorInfo& info, const TensorInfo& first, const Signature& function) {
  const unsigned own = domain_of(info, function);
  const unsigned with_scale =
      (is_8_bit(info.type) ? domain::bytes : 0) | (info.type == DataType::int16 ? domain::shorts : 0);
  const bool needs_scale =
      function.takes(with_scale) && (holds_codes(info) || holds_codes(first) || !function.takes(domain::integers));
  if (needs_scale && !info.quantization.per_tensor()) return fail(info, " needs one scale and zero point");
  if (!function.takes(own)) return fail(holds_codes(info) ? "quantised " : "", info.type, " is not supported");
  if (needs_scale && !holds_codes(first)) return fail(first, " needs one scale and zero point");
  if (own == domain::shorts && info.quantization.zero_point != 0) return fail(info, " needs a zero point of 0");
  return {};
}

/// One element of an integer or bool tensor. A single loop can so serve every width.
inline std::int64_t integer_at(const void* data, DataType type, std::ptrdiff_t index) {
  return with_storage(type, [&]<class T>() -> std::int64_t {
    if constexpr (std::integral<T>) return static_cast<const T*>(data)[index];
    return 0;
  });
}

/// What `set_integer` would store.
inline std::int64_t wrap_to(DataType type, std::int64_t value) {
  return with_storage(type, [&]<class T>() -> std::int64_t {
    if constexpr (std::integral<T>) return static_cast<T>(value);
    return 0;
  });
}

/// Keeps the low bits.
inline void set_integer(void* data, DataType type, std::ptrdiff_t index, std::int64_t value) {
  with_storage(type, [&]<class T> {
    if constexpr (std::integral<T>) static_cast<T*>(data)[index] = static_cast<T>(value);
  });
}

/// Rounds towards zero and saturates. NaN is zero.
template <std::integral T>
constexpr T saturate_to(float x) {
  using Limits = std::numeric_limits<T>;
  if (x >= static_cast<float>(Limits::max())) return Limits::max();
  if (x > static_cast<float>(Limits::lowest())) return static_cast<T>(x);
  return x < 1 ? Limits::lowest() : T{0};
}

/// Arithmetic on the result wraps, where C++ would leave overflow undefined.
constexpr std::uint64_t wrapping(std::int64_t x) { return static_cast<std::uint64_t>(x); }

/// The base-two logarithm of a scale, if it is within 0.001 of a whole number. Files give 1/32767 for 2^-15.
constexpr std::optional<int> power_of_two(float scale) {
  const Multiplier split = Multiplier::from(scale);
  constexpr double slack = 1.000693387;
  if (split.mantissa == 0) return std::nullopt;
  if (split.mantissa < 0x1p30 * slack) return split.exponent - 1;
  if (split.mantissa > 0x1p31 / slack) return split.exponent;
  return std::nullopt;
}

/// Writes the table of kernels::Lookup for a function of a code.
void pack_table(DataType input, std::invocable<std::int32_t> auto&& function, std::byte* table) {
  const CodeRange codes = code_range(input);
  for (std::int32_t code = codes.low; code <= codes.high; ++code) {
    table[static_cast<std::uint8_t>(code)] = static_cast<std::byte>(function(code));
  }
}

}  // namespace tyne::ops
