// Runs one operator on its reference loop and on every target's kernel.
#pragma once

#include <string_view>
#include <vector>

#include "tyne/ops/operator.hpp"
#include "tyne/tensor/any_tensor.hpp"

namespace tyne::test {

struct Outcome {
  std::vector<AnyTensor> outputs;  ///< the reference's
  bool tuned = false;              ///< every target had a kernel
  std::string_view kernel{};       ///< the best target's
};

/// Checks that the kernels agree with the reference: integers exactly, floats within rounding.
/// In parts, they have to give just what they give whole.
/// Every buffer ends at a page that faults. `output` gives each output's type and quantisation.
/// A stateful operator runs three times from a reset, and the last outputs count.
Outcome run_everywhere(const ops::Operator& op, const std::vector<AnyTensor>& inputs, const TensorInfo& output,
                       std::size_t outputs = 1, float tolerance = 1e-4F);

/// The reference loop alone.
std::vector<AnyTensor> run_reference(const ops::Operator& op, const std::vector<AnyTensor>& inputs,
                                     const TensorInfo& output, std::size_t outputs);

/// The one output of `run_everywhere`.
AnyTensor result_of(const ops::Operator& op, const std::vector<AnyTensor>& inputs, const TensorInfo& output = {});

Status infer_all(const ops::Operator& op, ops::Inputs inputs, ops::Outputs outputs);
Status infer(const ops::Operator& op, const std::vector<TensorInfo>& inputs, const TensorInfo& output = {});

void check_agree(const AnyView& got, const AnyView& expected, float tolerance = 1e-4F);

}  // namespace tyne::test
