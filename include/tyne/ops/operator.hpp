// The list of operators, and what can be asked of any of them.
#pragma once

#include <cstddef>
#include <string_view>
#include <variant>

#include "tyne/ops/arithmetic.hpp"
#include "tyne/ops/call.hpp"
#include "tyne/ops/conversion.hpp"
#include "tyne/ops/convolution.hpp"
#include "tyne/ops/custom.hpp"
#include "tyne/ops/delay_line.hpp"
#include "tyne/ops/detection.hpp"
#include "tyne/ops/movement.hpp"
#include "tyne/ops/pooling.hpp"
#include "tyne/ops/recurrent.hpp"
#include "tyne/ops/reduction.hpp"
#include "tyne/ops/softmax.hpp"
#include "tyne/ops/unary.hpp"

namespace tyne::ops {

using Operator = std::variant<Add, AveragePool2d, Concat, Conv2d, Custom, DelayLine, DepthwiseConv2d, Dequantize,
                              DetectionPostProcess, FullyConnected, Gru, LeakyRelu, Logistic, Lstm, MaxPool2d, Mean,
                              Mul, Pad, PRelu, Quantize, Relu, Reshape, Softmax, Transpose>;

TYNE_WHEN_USED
constexpr std::string_view name_of(const Operator& op) {
  return std::visit([]<Operation Op>(const Op&) { return Op::name; }, op);
}

TYNE_WHEN_USED
constexpr bool is_stateful(const Operator& op) {
  return std::visit([]<Operation Op>(const Op&) { return Stateful<Op>; }, op);
}

template <Operation Op>
constexpr kernels::Kernel choose_kernel(const Op& op, const Site& site, const simd::Traits& target) {
  if constexpr (Tunable<decltype(worker(op, site))>) {
    return worker(op, site).kernel(site, target);
  } else {
    return {};
  }
}

template <Operation Op>
constexpr kernels::Needs reference_needs(const Op& op, const Site& site) {
  if constexpr (NeedsMemory<decltype(worker(op, site))>) {
    return worker(op, site).reference_needs(site);
  } else {
    return {};
  }
}

/// For a kernel that needs packed bytes.
template <Operation Op>
void pack(const Op& op, const Call& call, const simd::Traits& target, std::byte* packed) {
  if constexpr (Packing<decltype(worker(op, call))>) worker(op, call).pack(call, target, packed);
}

template <Operation Op>
void run_reference(const Op& op, const Call& call) {
  worker(op, call).reference(call);
}

}  // namespace tyne::ops
