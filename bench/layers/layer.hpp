// Benchmarks of one layer, run as a loaded model runs it. A program defines `add_layers`, and gets its `main`.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "tyne/ops/operator.hpp"

namespace tyne::bench {

struct Layer {
  ops::Operator op;
  std::vector<TensorInfo> inputs;
  std::vector<TensorInfo> constants{};  ///< the operands after the inputs
  std::optional<TensorInfo> output{};   ///< its type and scale; by default, the first input's
  std::size_t outputs = 1;
};

/// Codes get a typical scale. The values will be noise.
inline TensorInfo tensor(DataType type, const Shape& shape) {
  if (type == DataType::int16) return {type, shape, {0x1p-12F}};
  return {type, shape, {is_8_bit(type) ? 0.03F : 0, type == DataType::uint8 ? 128 : 0}};
}

/// Reports multiply-adds a second, or for a layer that has none, the bytes that it reads and writes.
void add(const Layer& layer);

void add_layers();

}  // namespace tyne::bench
