#include "conversion.hpp"

#include <cstring>

namespace tyne::command {
namespace {

template <class From>
std::vector<float> as_floats(const NpyArray& array) {
  std::vector<float> reals(array.bytes.size() / sizeof(From));
  for (std::size_t i = 0; i < reals.size(); ++i) {
    From value{};
    std::memcpy(static_cast<void*>(&value), &array.bytes[i * sizeof value], sizeof value);
    reals[i] = static_cast<float>(value);
  }
  return reals;
}

std::vector<float> reals_of(const NpyArray& array) {
  if (array.type_name == "float16") return as_floats<Float16>(array);
  return array.type_name == "float32" ? as_floats<float>(array) : as_floats<double>(array);
}

}  // namespace

bool can_convert(const NpyArray& array, const TensorInfo& input) {
  const bool holds_floats =
      array.type_name == "float16" || array.type_name == "float32" || array.type_name == "float64";
  const bool takes_codes = input.quantization && (is_8_bit(input.type) || input.type == DataType::int16);
  return holds_floats && (is_floating(input.type) || takes_codes);
}

Converted convert(const NpyArray& array, const TensorInfo& input) {
  const std::vector<float> reals = reals_of(array);
  Converted result{std::vector<std::byte>(reals.size() * size_of(input.type))};
  with_storage(input.type, [&]<class To> {
    auto* const values = reinterpret_cast<To*>(result.bytes.data());
    for (std::ptrdiff_t i = 0; i < std::ssize(reals); ++i) {
      if constexpr (Code<To>) {
        const std::int32_t code = quantize(reals[i], input.quantization_at(i), code_range(DataType::int32));
        values[i] = static_cast<To>(code_range(input.type).clamp(code));
        result.clipped += values[i] != code ? 1 : 0;
      } else {
        values[i] = static_cast<To>(reals[i]);
      }
    }
  });
  return result;
}

}  // namespace tyne::command
