#include <algorithm>
#include <optional>

#include "examples/example.hpp"

namespace tyne::test {
namespace {

int any_axis(Random& random, const Shape& shape) { return random.between(-shape.rank, std::max(shape.rank - 1, 0)); }

/// An output of the input's type, whose codes, if it has any, have the operator's one quantisation.
TensorInfo with_steps(const AnyTensor& x, const Quantization& fixed) {
  return {x.info().type, {}, x.info().quantization ? fixed : Quantization{}};
}

Drawer reduce(ops::Reduction kind) {
  return [kind](Random& random, const AnyTensor& x) {
    ops::Reduce op{.keep_dims = random.one_in(2), .kind = kind};
    const Shape& shape = x.info().shape;
    for (int count = random.between(0, shape.rank); count > 0; --count) op.axes.push_back(any_axis(random, shape));
    const bool rescales =
        kind == ops::Reduction::mean || kind == ops::Reduction::sum || kind == ops::Reduction::product;
    TensorInfo output = rescales ? random.info(x.info().type, {}) : x.info();
    if (kind == ops::Reduction::sum) output.quantization.scale *= random.pick({1.0F, 8.0F});
    return Example{op, {x}, output};
  };
}

Drawer pool(ops::Pooling kind) {
  return [kind](Random& random, const AnyTensor& x) {
    const Size2d size{random.between(1, 4), random.between(1, 4)};
    const Size2d stride{random.between(1, 3), random.between(1, 3)};
    const Padding padding = random.pick({same, valid, Padding{size.height - 1, 0, 0, size.width - 1}});
    return Example{ops::Pool2d{size, stride, padding, random.activation(), kind}, {x}, x.info()};
  };
}

Drawer arg_extreme(ops::Extreme kind) {
  return [kind](Random& random, const AnyTensor& x) {
    const int axis = random.one_in(2) ? -1 : any_axis(random, x.info().shape);
    return Example{ops::ArgExtreme{axis, kind}, {x}, {random.pick({DataType::int32, DataType::int64})}};
  };
}

Example top_k(Random& random, const AnyTensor& x) {
  const Shape& shape = x.info().shape;
  const DataType positions = random.pick({DataType::int16, DataType::int32, DataType::int64});
  return {ops::TopK{random.between(1, shape.rank > 0 ? shape.back() : 1)}, {x}, {positions}};
}

Example cumulative_sum(Random& random, const AnyTensor& x) {
  return {ops::CumulativeSum{any_axis(random, x.info().shape), random.one_in(2), random.one_in(2)}, {x}, x.info()};
}

Example softmax(Random& random, const AnyTensor& x) {
  const ops::Softmax op{random.one_in(2) ? 1 : random.power_of_two(-4, 4)};
  if (is_8_bit(x.info().type) && random.one_in(3))
    return {op, {x}, {DataType::int16, {}, ops::Softmax::wide_quantization()}};
  return {op, {x}, with_steps(x, ops::Softmax::output_quantization(x.info().type))};
}

Example log_softmax(Random& random, const AnyTensor& x) {
  const ops::Softmax op{random.one_in(2) ? 1 : random.power_of_two(-4, 4), ops::Softmax::Kind::logarithms};
  return {op, {x}, with_steps(x, ops::Softmax::log_quantization(x.info().type))};
}

Example l2_normalize(Random& /*random*/, const AnyTensor& x) {
  const ops::Normalize op{.kind = ops::Normalize::Kind::l2};
  return {op, {x}, with_steps(x, ops::Normalize::output_quantization(x.info().type))};
}

Example local_response_normalize(Random& random, const AnyTensor& x) {
  const ops::Normalize op{random.between(0, 6), random.power_of_two(-2, 2), random.power_of_two(-8, 1),
                          random.pick({0.5F, 0.75F, 1.0F}), ops::Normalize::Kind::local_response};
  return {op, {x}, x.info()};
}

std::optional<Example> resize_bilinear(Random& random, const AnyTensor& x) {
  const Shape& shape = x.info().shape;
  if (shape.rank != 4) return std::nullopt;
  const bool align_corners = random.one_in(3);
  // Doubling has weights that round nowhere, and a quicker kernel.
  const int overlap = align_corners ? 1 : 0;
  const Size2d size = random.one_in(3) ? Size2d{2 * shape[1] - overlap, 2 * shape[2] - overlap}
                                       : Size2d{random.between(1, 12), random.between(1, 12)};
  return Example{ops::ResizeBilinear{size, align_corners, !align_corners && random.one_in(2)}, {x}, x.info()};
}

/// `x` holds the scores.
std::optional<Example> detection(Random& random, const AnyTensor& x) {
  const Shape& scores = x.info().shape;
  if (scores.rank != 3) return std::nullopt;
  const ops::DetectionPostProcess op{.classes = scores[2] - random.between(0, 1),
                                     .max_detections = random.between(1, 6),
                                     .classes_per_detection = random.between(1, 3),
                                     .per_class = random.one_in(2),
                                     .detections_per_class = random.between(1, 4),
                                     .score_threshold = random.uniform(-1, 1),
                                     .overlap_threshold = random.uniform(0.1F, 1),
                                     .y_scale = random.uniform(5, 20),
                                     .x_scale = random.uniform(5, 20),
                                     .height_scale = random.uniform(5, 20),
                                     .width_scale = random.uniform(5, 20)};
  const AnyTensor encodings = random.tensor(random.info(random.type(), {1, scores[1], random.between(4, 6)}));
  const AnyTensor anchors = random.tensor(random.info(random.type(), {scores[1], 4}));
  return Example{.op = op, .inputs = {encodings, x, anchors}, .output = {}, .subject = 1, .outputs = 4};
}

}  // namespace

std::vector<Drawer> statistics_drawers() {
  using enum ops::Reduction;
  return {reduce(mean),
          reduce(sum),
          reduce(product),
          reduce(max),
          reduce(min),
          reduce(any),
          reduce(all),
          pool(ops::Pooling::max),
          pool(ops::Pooling::average),
          pool(ops::Pooling::l2),
          arg_extreme(ops::Extreme::max),
          arg_extreme(ops::Extreme::min),
          top_k,
          cumulative_sum,
          softmax,
          log_softmax,
          l2_normalize,
          local_response_normalize,
          resize_bilinear,
          detection};
}

}  // namespace tyne::test
