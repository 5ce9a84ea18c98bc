// Layers that work over axes or windows.
#pragma once

#include "tyne/network/layers/share.hpp"
#include "tyne/network/record.hpp"
#include "tyne/ops/operator.hpp"

namespace tyne {

/// Along the last axis.
template <ops::Softmax Op = ops::Softmax{}, OutputElement Output = SameElement, Operand X>
constexpr auto softmax(const X& x) {
  return record<Op, typename detail::Share<Output, typename X::value_type>::Type>(x);
}

template <ops::MaxPool2d Op, OutputElement Output = SameElement>
constexpr auto max_pool(const Operand auto& x) {
  return record<Op, Output>(x);
}

template <ops::AveragePool2d Op, OutputElement Output = SameElement>
constexpr auto average_pool(const Operand auto& x) {
  return record<Op, Output>(x);
}

template <ops::Mean Op, OutputElement Output = SameElement>
constexpr auto mean(const Operand auto& x) {
  return record<Op, Output>(x);
}

/// Returns a tuple of boxes, classes, scores and count.
template <ops::DetectionPostProcess Op, std::same_as<float> Output = float>
constexpr auto detection_postprocess(const Operand auto& encodings, const Operand auto& scores,
                                     const Operand auto& anchors) {
  return record<Op, Output>(encodings, scores, anchors);
}

}  // namespace tyne
