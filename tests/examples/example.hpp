// Random uses of every operator. The property tests and the table of operators are made from them.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <iterator>
#include <optional>
#include <vector>

#include "support/harness.hpp"
#include "support/random.hpp"
#include "tyne/ops/operator.hpp"

namespace tyne::test {

struct Example {
  ops::Operator op;
  std::vector<AnyTensor> inputs;
  TensorInfo output;        ///< the type and quantisation of every output
  std::size_t subject = 0;  ///< which input is `x`
  std::size_t outputs = 1;
  float tolerance = 1e-4F;  ///< for floats, as a share of the largest result
};

/// The first output, if `infer` accepts the example.
inline std::optional<TensorInfo> output_of(const Example& example) {
  std::vector<TensorInfo> inputs(example.inputs.size());
  std::ranges::transform(example.inputs, inputs.begin(), &AnyTensor::info);
  std::vector<TensorInfo> outputs(example.outputs, example.output);
  return infer_all(example.op, inputs, outputs) ? std::optional(outputs[0]) : std::nullopt;
}

/// Draws a use of an operator on `x`, which is of any type, quantised if it is int8, uint8 or int16, and of rank 0
/// to 5. It may draw one that `infer` refuses, as for a type or a rank that the operator lacks, but must not crash on
/// it. A use that is accepted must not fault. A family's drawer picks a kind, or is listed once for each.
using Drawer = std::function<std::optional<Example>(Random&, const AnyTensor& x)>;

std::vector<Drawer> elementwise_drawers();
std::vector<Drawer> movement_drawers();
std::vector<Drawer> recurrent_drawers();
std::vector<Drawer> statistics_drawers();
std::vector<Drawer> weighted_drawers();

inline std::vector<Drawer> all_drawers() {
  std::vector<Drawer> all;
  for (const auto family :
       {elementwise_drawers, movement_drawers, recurrent_drawers, statistics_drawers, weighted_drawers}) {
    std::ranges::copy(family(), std::back_inserter(all));
  }
  return all;
}

}  // namespace tyne::test
