// Operators that work over axes or windows.
#pragma once

#include <array>

#include "tyne/parsers/tflite/source.hpp"

namespace tyne::tflite::convert {

template <ops::Activated Op>
void pool(Source& source) {
  const auto& table = source.attributes<format::Pool>();
  source.emit(Op{.size = {table.height(), table.width()},
                 .stride = {table.stride_y(), table.stride_x()},
                 .padding = source.padding(table.padding()),
                 .activation = source.activation(table.clamp())});
}

inline void softmax(Source& source) { source.emit(ops::Softmax{source.attributes<format::Softmax>().beta()}); }

inline void mean(Source& source) {
  source.emit(ops::Mean{source.list(1, "list of axes"), source.attributes<format::Reduce>().keep_dims()},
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
      {AVERAGE_POOL_2D, "average_pool", pool<ops::AveragePool2d>},
      {MAX_POOL_2D, "max_pool", pool<ops::MaxPool2d>},
      {MEAN, "mean", mean},
      {SOFTMAX, "softmax", softmax},
      {CUSTOM, "detection_postprocess", detection, "TFLite_Detection_PostProcess"},
  });
}();

}  // namespace tyne::tflite::convert
