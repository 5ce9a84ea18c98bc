#include <algorithm>

#include "examples/example.hpp"

namespace tyne::test {
namespace {

using Drawn = std::optional<Example>;

Example moving(const ops::Operator& op, std::vector<AnyTensor> inputs) {
  const TensorInfo output = inputs[0].info();
  return {op, std::move(inputs), output};
}

AnyTensor like(Random& random, const AnyTensor& x, const Shape& shape) {
  return random.tensor({x.info().type, shape, x.info().quantization});
}

/// Along the last axis, index `i` is below `limits[i]`; one limit serves them all.
AnyTensor indices(Random& random, const Shape& shape, const Shape& limits) {
  AnyTensor tensor({random.pick({DataType::int32, DataType::int64}), shape});
  with_storage(tensor.info().type, [&]<class T> {
    if constexpr (std::integral<T>) {
      for (std::ptrdiff_t i = 0; i < shape.size(); ++i) {
        static_cast<T*>(tensor.data())[i] =
            static_cast<T>(random.between(0, limits[static_cast<int>(i % limits.rank)] - 1));
      }
    }
  });
  return tensor;
}

Shape per_axis(const Shape& shape, auto&& draw) {
  Shape result;
  for (const int extent : shape) result.push_back(draw(extent));
  return result;
}

Shape first_axes(const Shape& shape, int count) {
  Shape result;
  for (int axis = 0; axis < count; ++axis) result.push_back(shape[axis]);
  return result;
}

Drawn reshape(Random& /*random*/, const AnyTensor& x) {
  return moving(ops::Reshape{{1, 1, -1, x.info().shape.rank > 0 ? x.info().shape.back() : 1}}, {x});
}

Drawn transpose(Random& random, const AnyTensor& x) {
  ops::Transpose op;
  for (int axis = 0; axis < x.info().shape.rank; ++axis) {
    op.permutation.push_back(axis);
    std::swap(op.permutation[axis], op.permutation[random.between(0, axis)]);
  }
  return moving(op, {x});
}

Drawn slice(Random& random, const AnyTensor& x) {
  ops::Slice op;
  for (const int extent : x.info().shape) {
    const bool is_whole = random.one_in(2);
    const int step = is_whole ? 1 : random.pick({1, 1, 2, 3, -1, -2});
    const int begin = is_whole ? 0 : random.between(0, extent - 1);
    const int most = (step > 0 ? extent - 1 - begin : begin) / std::abs(step) + 1;
    op.begin.push_back(begin);
    op.size.push_back(is_whole ? most : random.between(1, most));
    op.step.push_back(step);
  }
  return moving(op, {x});
}

Drawn tile(Random& random, const AnyTensor& x) {
  return moving(ops::Tile{per_axis(x.info().shape, [&](int extent) { return random.between(1, extent == 1 ? 9 : 2); })},
                {x});
}

Drawn shuffle(Random& random, const AnyTensor& x) {
  return moving(
      ops::Shuffle{{random.between(1, 3), random.between(1, 2)}, static_cast<ops::Shuffle::Kind>(random.between(0, 3))},
      {x});
}

template <class Op>
Op with_margins(Random& random, const Shape& shape) {
  Op op;
  for (int axis = 0; axis < shape.rank; ++axis) {
    op.before[axis] = random.one_in(2) ? 0 : random.between(0, std::min(shape[axis] - 1, 3));
    op.after[axis] = random.one_in(2) ? 0 : random.between(0, std::min(shape[axis], 3));
  }
  return op;
}

Drawn pad(Random& random, const AnyTensor& x) {
  Example example = moving(with_margins<ops::Pad>(random, x.info().shape), {x});
  if (random.one_in(2)) example.inputs.push_back(like(random, x, {}));
  return example;
}

Drawn mirror_pad(Random& random, const AnyTensor& x) {
  auto op = with_margins<ops::MirrorPad>(random, x.info().shape);
  op.repeat_edge = random.one_in(2);
  return moving(op, {x});
}

Drawn resize_nearest(Random& random, const AnyTensor& x) {
  return moving(ops::ResizeNearest{{random.between(1, 12), random.between(1, 12)}, random.one_in(3), random.one_in(2)},
                {x});
}

Drawn concat(Random& random, const AnyTensor& x) {
  Shape shape = x.info().shape;
  if (shape.rank == 0) return {};
  const int axis = random.between(0, shape.rank - 1);
  Example example = moving(ops::Concat{axis}, {x});
  for (int count = random.between(1, 3); count > 0; --count) {
    shape[axis] = random.between(1, 9);
    example.inputs.push_back(random.one_in(8) ? random.tensor(random.info(x.info().type, shape))
                                              : like(random, x, shape));
  }
  return example;
}

Drawn gather(Random& random, const AnyTensor& x) {
  const Shape& shape = x.info().shape;
  if (shape.rank == 0) return {};
  const int axis = random.between(0, shape.rank - 1);
  const int shared = random.one_in(3) ? random.between(0, axis) : 0;
  Shape picks = first_axes(shape, shared);
  for (int rank = random.between(0, 2); rank > 0; --rank) picks.push_back(random.between(1, 4));
  return moving(ops::Gather{axis, shared}, {x, indices(random, picks, {shape[axis]})});
}

Drawn gather_nd(Random& random, const AnyTensor& x) {
  if (x.info().shape.rank == 0) return {};
  const int depth = random.between(1, x.info().shape.rank);
  return moving(ops::GatherNd{},
                {x, indices(random, {random.between(1, 5), depth}, first_axes(x.info().shape, depth))});
}

Drawn scatter_nd(Random& random, const AnyTensor& x) {
  Shape shape = x.info().shape;
  if (shape.rank == 0) return {};
  const int updates = std::exchange(shape[0], random.between(1, 9));
  return moving(ops::ScatterNd{shape}, {x, indices(random, {updates, 1}, {shape[0]})});
}

Drawn box(Random& random, const AnyTensor& x) {
  const Shape& whole = x.info().shape;
  if (whole.rank == 0) return {};
  const Shape part = per_axis(whole, [&](int extent) { return random.between(1, extent); });
  Shape limits = whole;
  for (int axis = 0; axis < whole.rank; ++axis) limits[axis] -= part[axis] - 1;
  const AnyTensor corner = indices(random, {whole.rank}, limits);
  if (random.one_in(2)) return moving(ops::DynamicSlice{part}, {x, corner});
  return moving(ops::UpdateSlice{}, {x, like(random, x, part), corner});
}

Drawn lookup(Random& random, const AnyTensor& x) {
  const AnyTensor table = random.tensor(random.info(random.type(), {ops::Lookup::entries}));
  return Example{ops::Lookup{}, {x, table}, table.info()};
}

}  // namespace

std::vector<Drawer> movement_drawers() {
  return {reshape,    transpose,      slice,  tile,   shuffle,   shuffle,    shuffle, pad,
          mirror_pad, resize_nearest, concat, gather, gather_nd, scatter_nd, box,     lookup};
}

}  // namespace tyne::test
