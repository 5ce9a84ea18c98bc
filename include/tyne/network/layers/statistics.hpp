// Layers that work over axes or windows.
#pragma once

#include <concepts>
#include <cstdint>

#include "tyne/network/layers/share.hpp"
#include "tyne/network/record.hpp"
#include "tyne/ops/operator.hpp"

namespace tyne {

namespace detail {

/// By default an 8-bit result has the one quantisation that `Fixed` gives for its type.
template <OutputElement Output, Element Input, Quantization (*Fixed)(DataType)>
struct FixedSteps {
  using Type = Output;
};
template <QuantizedElement Input, Quantization (*Fixed)(DataType)>
struct FixedSteps<SameElement, Input, Fixed> {
  static constexpr Quantization steps = Fixed(element_type<Input>);
  using Type = Quantized<decltype(Input::code), steps.scale, steps.zero_point>;
};

}  // namespace detail

// Along the last axis

template <ops::Softmax Op = ops::Softmax{}, OutputElement Output = SameElement, Operand X>
constexpr auto softmax(const X& x) {
  return record<Op, typename detail::Share<Output, typename X::value_type>::Type>(x);
}

template <ops::Softmax Op = ops::Softmax{}, OutputElement Output = SameElement, Operand X>
constexpr auto log_softmax(const X& x) {
  using Steps = detail::FixedSteps<Output, typename X::value_type, ops::Softmax::log_quantization>;
  return record<ops::with_kind(Op, ops::Softmax::Kind::logarithms), typename Steps::Type>(x);
}

template <OutputElement Output = SameElement, Operand X>
constexpr auto l2_normalize(const X& x) {
  using Steps = detail::FixedSteps<Output, typename X::value_type, ops::Normalize::output_quantization>;
  return record<ops::Normalize{.kind = ops::Normalize::Kind::l2}, typename Steps::Type>(x);
}

template <ops::Normalize Op = ops::Normalize{}, OutputElement Output = SameElement>
constexpr auto local_response_normalize(const Operand auto& x) {
  return record<ops::with_kind(Op, ops::Normalize::Kind::local_response), Output>(x);
}

/// Gives positions, with which `gather` gives the values.
template <ops::TopK Op, Storage Output = std::int32_t>
constexpr auto top_k(const Operand auto& x) {
  return record<Op, Output>(x);
}

// Along one axis, by default the last

template <ops::ArgExtreme Op = ops::ArgExtreme{}, Storage Output = std::int32_t>
constexpr auto arg_max(const Operand auto& x) {
  return record<ops::with_kind(Op, ops::Extreme::max), Output>(x);
}

template <ops::ArgExtreme Op = ops::ArgExtreme{}, Storage Output = std::int32_t>
constexpr auto arg_min(const Operand auto& x) {
  return record<ops::with_kind(Op, ops::Extreme::min), Output>(x);
}

template <ops::CumulativeSum Op = ops::CumulativeSum{}, OutputElement Output = SameElement>
constexpr auto cumulative_sum(const Operand auto& x) {
  return record<Op, Output>(x);
}

// Over any axes. Without attributes, `mean` and `sum` are the functions of tensor/reductions.hpp.

template <ops::Reduce Op, OutputElement Output = SameElement>
constexpr auto mean(const Operand auto& x) {
  return record<ops::with_kind(Op, ops::Reduction::mean), Output>(x);
}

template <ops::Reduce Op, OutputElement Output = SameElement>
constexpr auto sum(const Operand auto& x) {
  return record<ops::with_kind(Op, ops::Reduction::sum), Output>(x);
}

template <ops::Reduce Op, OutputElement Output = SameElement>
constexpr auto reduce_product(const Operand auto& x) {
  return record<ops::with_kind(Op, ops::Reduction::product), Output>(x);
}

template <ops::Reduce Op, OutputElement Output = SameElement>
constexpr auto reduce_max(const Operand auto& x) {
  return record<ops::with_kind(Op, ops::Reduction::max), Output>(x);
}

template <ops::Reduce Op, OutputElement Output = SameElement>
constexpr auto reduce_min(const Operand auto& x) {
  return record<ops::with_kind(Op, ops::Reduction::min), Output>(x);
}

template <ops::Reduce Op, OutputElement Output = SameElement>
constexpr auto reduce_any(const Operand auto& x) {
  return record<ops::with_kind(Op, ops::Reduction::any), Output>(x);
}

template <ops::Reduce Op, OutputElement Output = SameElement>
constexpr auto reduce_all(const Operand auto& x) {
  return record<ops::with_kind(Op, ops::Reduction::all), Output>(x);
}

// Over NHWC images

template <ops::Pool2d Op, OutputElement Output = SameElement>
constexpr auto max_pool(const Operand auto& x) {
  return record<ops::with_kind(Op, ops::Pooling::max), Output>(x);
}

template <ops::Pool2d Op, OutputElement Output = SameElement>
constexpr auto average_pool(const Operand auto& x) {
  return record<ops::with_kind(Op, ops::Pooling::average), Output>(x);
}

template <ops::Pool2d Op, OutputElement Output = SameElement>
constexpr auto l2_pool(const Operand auto& x) {
  return record<ops::with_kind(Op, ops::Pooling::l2), Output>(x);
}

template <ops::ResizeBilinear Op, OutputElement Output = SameElement>
constexpr auto resize_bilinear(const Operand auto& x) {
  return record<Op, Output>(x);
}

/// Returns a tuple of boxes, classes, scores and count.
template <ops::DetectionPostProcess Op, std::same_as<float> Output = float>
constexpr auto detection_postprocess(const Operand auto& encodings, const Operand auto& scores,
                                     const Operand auto& anchors) {
  return record<Op, Output>(encodings, scores, anchors);
}

}  // namespace tyne
