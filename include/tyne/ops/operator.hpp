// The list of operators, and what can be asked of any of them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <variant>

#include "tyne/ops/arithmetic.hpp"
#include "tyne/ops/call.hpp"
#include "tyne/ops/concat.hpp"
#include "tyne/ops/conversion.hpp"
#include "tyne/ops/convolution.hpp"
#include "tyne/ops/custom.hpp"
#include "tyne/ops/delay_line.hpp"
#include "tyne/ops/detection.hpp"
#include "tyne/ops/indexing.hpp"
#include "tyne/ops/lookup.hpp"
#include "tyne/ops/matmul.hpp"
#include "tyne/ops/movement.hpp"
#include "tyne/ops/normalization.hpp"
#include "tyne/ops/padding.hpp"
#include "tyne/ops/pooling.hpp"
#include "tyne/ops/ranking.hpp"
#include "tyne/ops/recurrent.hpp"
#include "tyne/ops/recurrent/svdf.hpp"
#include "tyne/ops/reduction.hpp"
#include "tyne/ops/remap.hpp"
#include "tyne/ops/resize_bilinear.hpp"
#include "tyne/ops/softmax.hpp"
#include "tyne/ops/unary.hpp"

namespace tyne::ops {

using Operator = std::variant<
    // Movement
    Reshape, Transpose, Slice, Tile, Shuffle, Pad, MirrorPad, ResizeNearest, Concat, Gather, GatherNd, ScatterNd,
    DynamicSlice, UpdateSlice, Lookup,
    // Weighted sums
    Conv2d, DepthwiseConv2d, TransposeConv2d, Conv3d, FullyConnected, MatMul,
    // Element-wise
    Unary, Binary, Select, Quantize, Dequantize, Cast,
    // Over axes and windows
    Pool2d, Reduce, CumulativeSum, ArgExtreme, TopK, Softmax, Normalize, ResizeBilinear, DetectionPostProcess,
    // With state
    DelayLine, Recurrent, Svdf,
    // The user's, branches and loops
    Custom, External>;

TYNE_WHEN_USED
constexpr std::string_view name_of(const Operator& op) {
  return std::visit([](const Operation auto& chosen) { return name_of(chosen); }, op);
}

TYNE_WHEN_USED
constexpr bool is_stateful(const Operator& op) {
  return std::visit([]<Operation Op>(const Op&) { return Stateful<Op>; }, op);
}

/// Calls `field(name, value)` for each attribute.
template <Operation Op>
void describe(const Op& op, auto&& field) {
  if constexpr (requires { op.describe(field); }) op.describe(field);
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

template <Operation Op>
constexpr std::int64_t multiply_adds(const Op& op, const Site& site) {
  if constexpr (requires { op.multiply_adds(site); }) {
    return op.multiply_adds(site);
  } else if constexpr (requires { worker(op, site).multiply_adds(site); }) {
    return worker(op, site).multiply_adds(site);
  } else {
    return 0;
  }
}

/// For a kernel that needs packed bytes. It is a kernels::Kernel, or the alternative that one holds.
template <Operation Op>
TYNE_INLINE void pack(const Op& op, const auto& kernel, const Call& call, const simd::Traits& target,
                      std::byte* packed) {
  if constexpr (requires { worker(op, call).pack_for(kernel, call, packed); }) {
    worker(op, call).pack_for(kernel, call, packed);
  } else if constexpr (Packing<decltype(worker(op, call))>) {
    worker(op, call).pack(call, target, packed);
  }
}

template <Operation Op>
TYNE_INLINE void run_reference(const Op& op, const Call& call) {
  worker(op, call).reference(call);
}

}  // namespace tyne::ops
