// Real numbers from a file, for an input of another type.
#pragma once

#include <cstddef>
#include <vector>

#include "tyne/parsers/npy.hpp"
#include "tyne/tensor/tensor_info.hpp"

namespace tyne::command {

/// Whether the array holds floats, and the input takes floats or quantised codes.
bool can_convert(const NpyArray& array, const TensorInfo& input);

struct Converted {
  std::vector<std::byte> bytes;
  std::size_t clipped = 0;  ///< values beyond the range of the input's codes
};

/// The array holds the input's elements once or several times over.
Converted convert(const NpyArray& array, const TensorInfo& input);

}  // namespace tyne::command
