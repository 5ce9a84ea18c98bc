// Layers that move values of any type.
#pragma once

#include <type_traits>

#include "tyne/network/record.hpp"
#include "tyne/ops/operator.hpp"

namespace tyne {

template <ops::Pad Op, OutputElement Output = SameElement>
constexpr auto pad(const Operand auto& x, const Operand auto&... value) {
  return record<Op, Output>(x, value...);
}

template <int Axis, OutputElement Output = SameElement>
constexpr auto concat(const Operand auto&... parts) {
  return record<ops::Concat{Axis}, Output>(parts...);
}

/// `Permutation` gives the input's axis for each of the output's.
template <int... Permutation>
constexpr auto transpose(const Operand auto& x) {
  return record<ops::Transpose{{Permutation...}}>(x);
}

/// One extent may be -1, for whatever is left.
template <int... Extent>
constexpr auto reshape(const Operand auto& x) {
  return record<ops::Reshape{{Extent...}}>(x);
}

/// Keeps the first axis and joins the rest.
template <Operand X>
constexpr auto flatten(const X& x) {
  return record<ops::Reshape{{shape_of<X>[0], -1}}>(x);
}

template <ops::Slice Op, OutputElement Output = SameElement>
constexpr auto strided_slice(const Operand auto& x) {
  return record<Op, Output>(x);
}

template <ops::Tile Op, OutputElement Output = SameElement>
constexpr auto tile(const Operand auto& x) {
  return record<Op, Output>(x);
}

template <ops::Shuffle Op, OutputElement Output = SameElement>
constexpr auto space_to_depth(const Operand auto& x) {
  return record<ops::with_kind(Op, ops::Shuffle::Kind::space_to_depth), Output>(x);
}

template <ops::Shuffle Op, OutputElement Output = SameElement>
constexpr auto depth_to_space(const Operand auto& x) {
  return record<ops::with_kind(Op, ops::Shuffle::Kind::depth_to_space), Output>(x);
}

template <ops::Shuffle Op, OutputElement Output = SameElement>
constexpr auto space_to_batch(const Operand auto& x) {
  return record<ops::with_kind(Op, ops::Shuffle::Kind::space_to_batch), Output>(x);
}

template <ops::Shuffle Op, OutputElement Output = SameElement>
constexpr auto batch_to_space(const Operand auto& x) {
  return record<ops::with_kind(Op, ops::Shuffle::Kind::batch_to_space), Output>(x);
}

template <ops::MirrorPad Op, OutputElement Output = SameElement>
constexpr auto mirror_pad(const Operand auto& x) {
  return record<Op, Output>(x);
}

template <ops::ResizeNearest Op, OutputElement Output = SameElement>
constexpr auto resize_nearest(const Operand auto& x) {
  return record<Op, Output>(x);
}

template <ops::Gather Op = ops::Gather{}, OutputElement Output = SameElement>
constexpr auto gather(const Operand auto& x, const Operand auto& indices) {
  return record<Op, Output>(x, indices);
}

template <OutputElement Output = SameElement>
constexpr auto gather_nd(const Operand auto& x, const Operand auto& indices) {
  return record<ops::GatherNd{}, Output>(x, indices);
}

template <ops::ScatterNd Op, OutputElement Output = SameElement>
constexpr auto scatter_nd(const Operand auto& updates, const Operand auto& indices) {
  return record<Op, Output>(updates, indices);
}

template <ops::DynamicSlice Op, OutputElement Output = SameElement>
constexpr auto dynamic_slice(const Operand auto& x, const Operand auto& begin) {
  return record<Op, Output>(x, begin);
}

template <OutputElement Output = SameElement>
constexpr auto update_slice(const Operand auto& x, const Operand auto& update, const Operand auto& begin) {
  return record<ops::UpdateSlice{}, Output>(x, update, begin);
}

/// `table` has a result for each stored byte of `x`.
template <OutputElement Output = SameElement, Operand Table>
constexpr auto lookup(const Operand auto& x, const Table& table) {
  return record<ops::Lookup{}, std::conditional_t<Element<Output>, Output, typename Table::value_type>>(x, table);
}

}  // namespace tyne
