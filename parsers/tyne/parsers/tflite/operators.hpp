// TensorFlow Lite's operators as Tyne's.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tyne/parsers/tflite/file.hpp"

namespace tyne::tflite {

/// One operator of the file, with the inputs that are present.
struct Source {
  const format::Operation& operation;
  const Graph& graph;
  std::vector<ValueId> inputs;

  [[nodiscard]] const Shape& shape(std::size_t position) const { return graph.values[inputs[position]].info.shape; }

  /// A table that is absent has its defaults.
  template <class Table>
  [[nodiscard]] const Table& attributes() const {
    // A table at byte 4, whose list of fields at byte 0 is empty.
    static constexpr std::array<std::uint32_t, 2> no_fields{4 | 4 << 16, 4};
    const bool is_present =
        operation.attributes_type() == format::AttributesTraits<Table>::enum_value && operation.attributes() != nullptr;
    return *static_cast<const Table*>(is_present ? operation.attributes() : &no_fields[1]);
  }

  /// Reads an input that is an attribute in Tyne, and takes it out of `inputs`.
  Result<std::vector<std::int32_t>> take_integers(std::size_t position, std::string_view role) {
    if (position >= inputs.size()) return fail("the ", role, " is missing");
    const Value& value = graph.values[inputs[position]];
    inputs.erase(inputs.begin() + static_cast<std::ptrdiff_t>(position));
    const bool is_wide = value.info.type == DataType::int64;
    if (value.data == nullptr) return fail("the ", role, " must be a constant");
    if ((!is_wide && value.info.type != DataType::int32) || value.info.size() > std::ptrdiff_t{2} * max_rank) {
      return fail("the ", role, " cannot be ", value.info);
    }
    std::vector<std::int32_t> integers(value.info.size());
    for (std::size_t i = 0; i < integers.size(); ++i) {
      integers[i] = is_wide ? saturate_to_int32(static_cast<const std::int64_t*>(value.data)[i])
                            : static_cast<const std::int32_t*>(value.data)[i];
    }
    return integers;
  }

  Result<Shape> take_shape(std::size_t position, std::string_view role) {
    const auto integers = take_integers(position, role);
    TYNE_TRY(integers);
    return to_shape(*integers);
  }
};

using Converter = Result<ops::Operator> (*)(Source&);

namespace convert {

template <ops::Activated Op>
Result<ops::Operator> with_clamp(Op op, format::Clamp clamp) {
  constexpr std::array known{activation::none, activation::relu, activation::relu_n1_to_1, activation::relu6};
  const auto index = static_cast<std::uint8_t>(clamp);
  if (index >= known.size()) return fail("fused activation ", int{index}, " is not supported");
  op.activation = known[index];
  return op;
}

template <ops::Activated Op, class Table>
Result<ops::Operator> with_window(Op op, const Table& table) {
  if (table.padding() != format::Padding::Same && table.padding() != format::Padding::Valid) {
    return fail("padding ", static_cast<int>(table.padding()), " is neither SAME nor VALID");
  }
  op.stride = {table.stride_y(), table.stride_x()};
  op.padding = table.padding() == format::Padding::Same ? same : valid;
  return with_clamp(op, table.clamp());
}

template <ops::Operation auto Op>
Result<ops::Operator> plain(Source& /*source*/) {
  return Op;
}

template <ops::Activated Op, class Table>
Result<ops::Operator> clamped(Source& source) {
  return with_clamp(Op{}, source.attributes<Table>().clamp());
}

template <ops::Activated Op, class Table>
Result<ops::Operator> convolution(Source& source) {
  const auto& table = source.attributes<Table>();
  return with_window(Op{.dilation = {table.dilation_y(), table.dilation_x()}}, table);
}

template <ops::Activated Op>
Result<ops::Operator> pool(Source& source) {
  const auto& table = source.attributes<format::Pool>();
  return with_window(Op{.size = {table.height(), table.width()}}, table);
}

inline Result<ops::Operator> fully_connected(Source& source) {
  const auto& table = source.attributes<format::Dense>();
  if (table.weight_order() != 0) return fail("shuffled weights are not supported");
  return with_clamp(ops::FullyConnected{.keep_dims = table.keep_dims()}, table.clamp());
}

inline Result<ops::Operator> softmax(Source& source) {
  return ops::Softmax{source.attributes<format::Softmax>().beta()};
}

inline Result<ops::Operator> leaky_relu(Source& source) {
  return ops::LeakyRelu{{source.attributes<format::Leak>().slope()}};
}

inline Result<ops::Operator> concat(Source& source) {
  const auto& table = source.attributes<format::Concat>();
  if (table.clamp() != format::Clamp::None) return fail("a fused activation is not supported");
  return ops::Concat{table.axis()};
}

inline Result<ops::Operator> mean(Source& source) {
  const Result<Shape> axes = source.take_shape(1, "list of axes");
  TYNE_TRY(axes);
  return ops::Mean{*axes, source.attributes<format::Reduce>().keep_dims()};
}

inline Result<ops::Operator> transpose(Source& source) {
  const Result<Shape> permutation = source.take_shape(1, "permutation");
  TYNE_TRY(permutation);
  return ops::Transpose{*permutation};
}

inline Result<ops::Operator> pad(Source& source) {
  const auto amounts = source.take_integers(1, "padding");
  TYNE_TRY(amounts);
  const Shape& input = source.shape(0);
  if (std::cmp_not_equal(amounts->size(), 2 * input.rank)) return fail(amounts->size(), " amounts cannot pad ", input);
  ops::Pad op;
  for (std::size_t axis = 0; axis < amounts->size() / 2; ++axis) {
    op.before[axis] = (*amounts)[2 * axis];
    op.after[axis] = (*amounts)[2 * axis + 1];
  }
  return op;
}

inline Result<ops::Operator> reshape(Source& source) {
  // The attribute counts unless a second input is a vector. In it, old converters write a scalar as [0].
  const bool has_shape_input = source.inputs.size() > 1 && source.shape(1).rank == 1;
  if (!has_shape_input && source.inputs.size() > 1) source.inputs.pop_back();
  const Result<Shape> shape =
      has_shape_input ? source.take_shape(1, "shape") : to_shape(span_of(source.attributes<format::Reshape>().shape()));
  TYNE_TRY(shape);
  return ops::Reshape{*shape == Shape{0} ? Shape{} : *shape};
}

inline Result<ops::Operator> squeeze(Source& source) {
  const Shape& input = source.shape(0);
  const std::span<const std::int32_t> axes = span_of(source.attributes<format::Squeeze>().axes());
  for (const int axis : axes) TYNE_TRY(ops::check_axis(axis, input));
  ops::Reshape op;
  for (int axis = 0; axis < input.rank; ++axis) {
    const bool is_listed = std::ranges::any_of(axes, [&](int given) { return ops::from_start(given, input) == axis; });
    if (axes.empty() ? input[axis] != 1 : !is_listed) op.shape.push_back(input[axis]);
  }
  return op;
}

inline Result<ops::Operator> expand_dims(Source& source) {
  const Result<Shape> axis = source.take_shape(1, "axis");
  TYNE_TRY(axis);
  const Shape& input = source.shape(0);
  const int position = (*axis)[0] < 0 ? (*axis)[0] + input.rank + 1 : (*axis)[0];
  if (axis->rank != 1 || position < 0 || position > input.rank) return fail("cannot give ", input, " the axis ", *axis);
  std::vector<std::int32_t> extents(input.begin(), input.end());
  extents.insert(extents.begin() + position, 1);
  const Result<Shape> shape = to_shape(extents);
  TYNE_TRY(shape);
  return ops::Reshape{*shape};
}

inline Result<ops::Operator> detection(Source& source) {
  // A copy, as FlexBuffers needs more alignment than the file promises.
  const std::span<const std::uint8_t> stored = span_of(source.operation.custom_attributes());
  const std::vector<std::uint8_t> bytes(stored.begin(), stored.end());
  std::vector<std::uint8_t> visited;
  if (!flexbuffers::VerifyBuffer(bytes.data(), bytes.size(), &visited)) return fail("the attributes are damaged");
  const flexbuffers::Map map = flexbuffers::GetRoot(bytes).AsMap();
  const flexbuffers::Reference per_class_limit = map["detections_per_class"];
  return ops::DetectionPostProcess{.classes = map["num_classes"].AsInt32(),
                                   .max_detections = map["max_detections"].AsInt32(),
                                   .classes_per_detection = map["max_classes_per_detection"].AsInt32(),
                                   .per_class = map["use_regular_nms"].AsBool(),
                                   .detections_per_class = per_class_limit.IsNull() ? 100 : per_class_limit.AsInt32(),
                                   .score_threshold = map["nms_score_threshold"].AsFloat(),
                                   .overlap_threshold = map["nms_iou_threshold"].AsFloat(),
                                   .y_scale = map["y_scale"].AsFloat(),
                                   .x_scale = map["x_scale"].AsFloat(),
                                   .height_scale = map["h_scale"].AsFloat(),
                                   .width_scale = map["w_scale"].AsFloat()};
}

}  // namespace convert

/// New files put codes above 127 in the wide field; old files have only the small one.
inline format::Builtin builtin_of(const format::Opcode& opcode) {
  return std::max(opcode.code(), static_cast<format::Builtin>(opcode.small_code()));
}

inline std::string name_of(const format::Opcode& opcode) {
  const format::Builtin builtin = builtin_of(opcode);
  if (builtin == format::Builtin::CUSTOM) return to_text(text_of(opcode.custom_name()));
  const std::string_view name = format::EnumNameBuiltin(builtin);
  return name.empty() ? to_text("builtin ", static_cast<int>(builtin)) : to_text(name);
}

/// Null for an unsupported operator. A converter may count on one input.
inline Converter converter_for(const format::Opcode& opcode) {
  using enum format::Builtin;
  switch (builtin_of(opcode)) {
    case ADD: return convert::clamped<ops::Add, format::Add>;
    case AVERAGE_POOL_2D: return convert::pool<ops::AveragePool2d>;
    case CONCATENATION: return convert::concat;
    case CONV_2D: return convert::convolution<ops::Conv2d, format::Conv>;
    case DEPTHWISE_CONV_2D: return convert::convolution<ops::DepthwiseConv2d, format::Depthwise>;
    case DEQUANTIZE: return convert::plain<ops::Dequantize{}>;
    case EXPAND_DIMS: return convert::expand_dims;
    case FULLY_CONNECTED: return convert::fully_connected;
    case LEAKY_RELU: return convert::leaky_relu;
    case LOGISTIC: return convert::plain<ops::Logistic{}>;
    case MAX_POOL_2D: return convert::pool<ops::MaxPool2d>;
    case MEAN: return convert::mean;
    case MUL: return convert::clamped<ops::Mul, format::Mul>;
    case PAD:
    case PADV2: return convert::pad;
    case PRELU: return convert::plain<ops::PRelu{}>;
    case QUANTIZE: return convert::plain<ops::Quantize{}>;
    case RELU: return convert::plain<ops::Relu{}>;
    case RELU6: return convert::plain<ops::Relu{{activation::relu6}}>;
    case RELU_0_TO_1: return convert::plain<ops::Relu{{activation::relu_0_to_1}}>;
    case RELU_N1_TO_1: return convert::plain<ops::Relu{{activation::relu_n1_to_1}}>;
    case RESHAPE: return convert::reshape;
    case SOFTMAX: return convert::softmax;
    case SQUEEZE: return convert::squeeze;
    case TRANSPOSE: return convert::transpose;
    case CUSTOM: return text_of(opcode.custom_name()) == "TFLite_Detection_PostProcess" ? convert::detection : nullptr;
    default: return nullptr;
  }
}

}  // namespace tyne::tflite
