// NumPy's .npy files.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "tyne/tensor/data_type.hpp"
#include "tyne/tensor/result.hpp"

namespace tyne::command {

/// Row-major and little-endian, however the file held it.
struct NpyArray {
  std::string type_name;  ///< NumPy's, which for the types that Tyne has is also Tyne's
  std::vector<std::int64_t> shape;
  std::vector<std::byte> bytes;
};

void append_text(Text& text, const NpyArray& array);

bool is_npy(std::span<const std::byte> file);
Result<NpyArray> parse_npy(std::span<const std::byte> file);

/// The whole file.
std::string format_npy(DataType type, std::span<const std::int64_t> shape, std::span<const std::byte> bytes);

}  // namespace tyne::command
