// Operators that work over axes or windows.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "tyne/parsers/tflite/source.hpp"

namespace tyne::tflite::convert {

template <ops::Pooling Kind>
void pool(Source& source) {
  const auto& table = source.attributes<format::Pool>();
  source.emit(ops::Pool2d{.size = {table.height(), table.width()},
                          .stride = {table.stride_y(), table.stride_x()},
                          .padding = source.padding(table.padding()),
                          .activation = source.activation(table.clamp()),
                          .kind = Kind});
}

inline void softmax(Source& source) { source.emit(ops::Softmax{source.attributes<format::Softmax>().beta()}); }

template <ops::Reduction Kind>
void reduce(Source& source) {
  std::vector<std::int32_t> given = source.integers(1, "list of axes");
  const Shape shape = source.shape(0);
  // Any axes of a scalar will do, and the list may be longer than a rank, as they may repeat.
  if (shape.rank == 0) given.clear();
  ops::Axes axes;
  for (const int axis : given) {
    if (!source.check(ops::check_axis(axis, shape))) return;
    const int index = ops::from_start(axis, shape);
    if (std::find(axes.begin(), axes.end(), index) == axes.end()) axes.push_back(index);
  }
  source.emit(ops::Reduce{axes, source.attributes<format::Reduce>().keep_dims(), Kind}, {source.input(0)});
}

inline void cumulative_sum(Source& source) {
  const auto& table = source.attributes<format::CumSum>();
  source.emit(ops::CumulativeSum{source.integer(1, "axis"), table.exclusive(), table.reverse()}, {source.input(0)});
}

template <ops::Extreme Kind>
void arg_extreme(Source& source) {
  source.emit(ops::ArgExtreme{source.integer(1, "axis"), Kind}, {source.input(0)});
}

inline void top_k(Source& source) {
  const ValueId input = source.input(0);
  const ValueId positions = source.add(ops::TopK{source.integer(1, "count")}, {input}, source.result(1));
  source.yield(
      source.add(ops::Gather{.axis = -1, .batch_dims = source.info(input).shape.rank - 1}, {input, positions}));
  source.yield(positions, 1);
}

inline void l2_normalize(Source& source) {
  if (source.attributes<format::L2Norm>().clamp() != format::Clamp{})
    source.refuse("it cannot have a fused activation");
  source.emit(ops::Normalize{.kind = ops::Normalize::Kind::l2});
}

inline void local_response_normalize(Source& source) {
  const auto& table = source.attributes<format::LocalNorm>();
  source.emit(
      ops::Normalize{table.radius(), table.bias(), table.alpha(), table.beta(), ops::Normalize::Kind::local_response});
}

inline void resize_bilinear(Source& source) {
  const auto& table = source.attributes<format::Bilinear>();
  const std::vector<std::int32_t> size = source.integers(1, "size", 2);
  source.emit(ops::ResizeBilinear{{size[0], size[1]}, table.align_corners(), table.half_pixel_centers()},
              {source.input(0)});
}

inline void detection(Source& source) {
  const flexbuffers::Map map = source.custom_map();
  const flexbuffers::Reference per_class_limit = map["detections_per_class"];
  source.emit(
      ops::DetectionPostProcess{.classes = map["num_classes"].AsInt32(),
                                .max_detections = map["max_detections"].AsInt32(),
                                .classes_per_detection = map["max_classes_per_detection"].AsInt32(),
                                .per_class = map["use_regular_nms"].AsBool(),
                                .detections_per_class = per_class_limit.IsNull() ? 100 : per_class_limit.AsInt32(),
                                .score_threshold = map["nms_score_threshold"].AsFloat(),
                                .overlap_threshold = map["nms_iou_threshold"].AsFloat(),
                                .y_scale = map["y_scale"].AsFloat(),
                                .x_scale = map["x_scale"].AsFloat(),
                                .height_scale = map["h_scale"].AsFloat(),
                                .width_scale = map["w_scale"].AsFloat()});
}

inline constexpr auto statistics_rules = [] {
  using enum format::Builtin;
  return std::to_array<Rule>({
      {ARG_MAX, "arg_max", arg_extreme<ops::Extreme::max>},
      {ARG_MIN, "arg_min", arg_extreme<ops::Extreme::min>},
      {AVERAGE_POOL_2D, "average_pool", pool<ops::Pooling::average>},
      {CUMSUM, "cumulative_sum", cumulative_sum},
      {L2_NORMALIZATION, "l2_normalize", l2_normalize},
      {L2_POOL_2D, "l2_pool", pool<ops::Pooling::l2>},
      {LOCAL_RESPONSE_NORMALIZATION, "local_response_normalize", local_response_normalize},
      {LOG_SOFTMAX, "log_softmax", plain<ops::Softmax{.kind = ops::Softmax::Kind::logarithms}>},
      {MAX_POOL_2D, "max_pool", pool<ops::Pooling::max>},
      {MEAN, "mean", reduce<ops::Reduction::mean>},
      {REDUCE_ALL, "reduce_all", reduce<ops::Reduction::all>},
      {REDUCE_ANY, "reduce_any", reduce<ops::Reduction::any>},
      {REDUCE_MAX, "reduce_max", reduce<ops::Reduction::max>},
      {REDUCE_MIN, "reduce_min", reduce<ops::Reduction::min>},
      {REDUCE_PROD, "reduce_product", reduce<ops::Reduction::product>},
      {RESIZE_BILINEAR, "resize_bilinear", resize_bilinear},
      {SOFTMAX, "softmax", softmax},
      {SUM, "sum", reduce<ops::Reduction::sum>},
      {TOPK_V2, "top_k", top_k},
      {CUSTOM, "detection_postprocess", detection, "TFLite_Detection_PostProcess"},
  });
}();

}  // namespace tyne::tflite::convert
