// NumPy's rule for combining shapes.
#pragma once

#include <algorithm>
#include <cstddef>

#include "tyne/kernels/broadcast.hpp"
#include "tyne/ops/call.hpp"

namespace tyne::ops {

/// The extent along an axis of a shape that is aligned, at its end, with one of `rank`.
constexpr int broadcast_extent(const Shape& shape, int axis, int rank) {
  return axis < rank - shape.rank ? 1 : shape[axis - rank + shape.rank];
}

constexpr Result<Shape> broadcast_shape(const Shape& a, const Shape& b) {
  const int rank = std::max(a.rank, b.rank);
  Shape result;
  for (int axis = 0; axis < rank; ++axis) {
    const int from_a = broadcast_extent(a, axis, rank);
    const int from_b = broadcast_extent(b, axis, rank);
    if (from_a != from_b && from_a != 1 && from_b != 1) return fail(a, " and ", b, " do not broadcast");
    result.push_back(from_a == 1 ? from_b : from_a);
  }
  return result;
}

/// Gives the output the shape of all the inputs together.
constexpr Status infer_broadcast(Inputs inputs, TensorInfo& output) {
  Shape all;
  for (const TensorInfo& input : inputs) {
    const Result<Shape> shape = broadcast_shape(all, input.shape);
    TYNE_TRY(shape);
    all = *shape;
  }
  output.shape = all;
  return {};
}

/// Visits the output in order, with the offset of each input.
template <std::size_t Count>
constexpr kernels::LoopNest<Count> broadcast_loops(const Site& site) {
  const Shape& output = site.output().shape;
  kernels::LoopNest<Count> loops;
  for (int axis = 0; axis < output.rank; ++axis) {
    typename kernels::LoopNest<Count>::Offsets strides{};
    for (std::size_t i = 0; i < Count; ++i) {
      const Shape& input = site.inputs[i].shape;
      if (broadcast_extent(input, axis, output.rank) > 1) strides[i] = input.stride(axis - output.rank + input.rank);
    }
    loops.push(output[axis], strides);
  }
  return loops;
}

template <std::size_t Count>
constexpr kernels::Broadcast<Count> plan_broadcast(const Site& site, const simd::Traits& target) {
  return kernels::Broadcast<Count>::plan(broadcast_loops<Count>(site), site.inputs.data(), site.output(), target,
                                         site.planning);
}

}  // namespace tyne::ops
