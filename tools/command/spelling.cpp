#include "spelling.hpp"

#include <array>
#include <span>
#include <string_view>
#include <utility>
#include <variant>

#include "cpp_text.hpp"

namespace tyne::command {
namespace {

std::string literal(bool value) { return value ? "true" : "false"; }
std::string literal(int value) { return to_text(value); }
std::string literal(float value) { return float_literal(value); }

std::string join(std::span<const std::string> items) {
  std::string text;
  for (const std::string& item : items) text += to_text(text.empty() ? "" : ", ", item);
  return text;
}

std::string numbers(std::span<const int> values) {
  std::string text;
  for (const int value : values) text += to_text(text.empty() ? "" : ", ", value);
  return text;
}

std::string literal(const Shape& shape) { return to_text("{", numbers({shape.begin(), shape.end()}), "}"); }
std::string literal(const std::array<int, max_rank>& values) { return to_text("{", numbers(values), "}"); }
std::string literal(Size2d size) { return to_text("{", size.height, ", ", size.width, "}"); }

std::string literal(const Padding& padding) {
  if (padding.same) return "tyne::same";
  return to_text("{", numbers(std::array{padding.top, padding.bottom, padding.left, padding.right}), "}");
}

std::string literal(Activation clamp) {
  using Named = std::pair<std::string_view, Activation>;
  for (const auto& [name, known] :
       {Named{"none", activation::none}, Named{"relu", activation::relu}, Named{"relu6", activation::relu6}}) {
    if (clamp.low == known.low && clamp.high == known.high) return to_text("tyne::activation::", name);
  }
  return to_text("{", literal(clamp.low), ", ", literal(clamp.high), "}");
}

/// A designated initialiser, without the attributes that have their default values.
template <ops::Operation Op>
class Attributes {
 public:
  explicit Attributes(const Op& op) : op_(op) {}

  template <class T>
  Attributes& with(std::string_view name, T Op::* member) {
    return literal(op_.*member) == literal(Op{}.*member) ? *this : always(name, member);
  }

  template <class T>
  Attributes& always(std::string_view name, T Op::* member) {
    text_ += to_text(text_.empty() ? "." : ", .", name, " = ", literal(op_.*member));
    return *this;
  }

  [[nodiscard]] std::string text() const { return text_.empty() ? "" : to_text("{", text_, "}"); }

 private:
  const Op& op_;
  std::string text_;
};

class Speller {
 public:
  explicit Speller(const Use& use) : use_(use) {}

  template <OneOf<ops::Conv2d, ops::DepthwiseConv2d> Op>
  Result<std::string> operator()(const Op& op) const {
    return layer(Op::name, Attributes(op)
                               .with("stride", &Op::stride)
                               .with("dilation", &Op::dilation)
                               .with("padding", &Op::padding)
                               .with("activation", &Op::activation)
                               .text());
  }

  Result<std::string> operator()(const ops::FullyConnected& op) const {
    using Op = ops::FullyConnected;
    return layer("dense", Attributes(op).with("keep_dims", &Op::keep_dims).with("activation", &Op::activation).text());
  }

  template <OneOf<ops::MaxPool2d, ops::AveragePool2d> Op>
  Result<std::string> operator()(const Op& op) const {
    return call(std::same_as<Op, ops::MaxPool2d> ? "max_pool" : "average_pool", Attributes(op)
                                                                                    .always("size", &Op::size)
                                                                                    .always("stride", &Op::stride)
                                                                                    .with("padding", &Op::padding)
                                                                                    .with("activation", &Op::activation)
                                                                                    .text());
  }

  template <OneOf<ops::Add, ops::Mul, ops::PRelu> Op>
  Result<std::string> operator()(const Op& op) const {
    return call(Op::name, Attributes(op).with("activation", &Op::activation).text());
  }

  Result<std::string> operator()(const ops::Relu& op) const { return call("relu", literal(op.function.clamp)); }
  Result<std::string> operator()(const ops::LeakyRelu& op) const {
    return call("leaky_relu", literal(op.function.slope));
  }
  Result<std::string> operator()(const ops::Concat& op) const { return call("concat", literal(op.axis)); }
  Result<std::string> operator()(const ops::Dequantize& /*op*/) const { return plain("dequantize", ""); }
  Result<std::string> operator()(const ops::Quantize& /*op*/) const { return plain("quantize", use_.output); }
  Result<std::string> operator()(const ops::Logistic& /*op*/) const { return plain("logistic", use_.output); }

  Result<std::string> operator()(const ops::Softmax& op) const {
    return call("softmax", Attributes(op).with("beta", &ops::Softmax::beta).text());
  }

  Result<std::string> operator()(const ops::Mean& op) const {
    return call("mean",
                Attributes(op).always("axes", &ops::Mean::axes).with("keep_dims", &ops::Mean::keep_dims).text());
  }

  Result<std::string> operator()(const ops::Pad& op) const {
    return call("pad", Attributes(op).always("before", &ops::Pad::before).always("after", &ops::Pad::after).text());
  }

  Result<std::string> operator()(const ops::Reshape& op) const { return by_axes("reshape", "Reshape", op.shape); }
  Result<std::string> operator()(const ops::Transpose& op) const {
    return by_axes("transpose", "Transpose", op.permutation);
  }

  Result<std::string> operator()(const ops::DetectionPostProcess& op) const {
    using Op = ops::DetectionPostProcess;
    return plain("detection_postprocess", Attributes(op)
                                              .always("classes", &Op::classes)
                                              .with("max_detections", &Op::max_detections)
                                              .with("classes_per_detection", &Op::classes_per_detection)
                                              .with("per_class", &Op::per_class)
                                              .with("detections_per_class", &Op::detections_per_class)
                                              .with("score_threshold", &Op::score_threshold)
                                              .with("overlap_threshold", &Op::overlap_threshold)
                                              .with("y_scale", &Op::y_scale)
                                              .with("x_scale", &Op::x_scale)
                                              .with("height_scale", &Op::height_scale)
                                              .with("width_scale", &Op::width_scale)
                                              .text());
  }

  template <OneOf<ops::Lstm, ops::Gru> Op>
  Result<std::string> operator()(const Op& /*op*/) const {
    return layer(Op::name, "");
  }

  Result<std::string> operator()(const ops::DelayLine& op) const {
    return call("record", to_text("tyne::ops::DelayLine{", op.frames, "}"));
  }

  Result<std::string> operator()(const ops::Custom& /*op*/) const { return fail("a custom layer's code is not known"); }

 private:
  [[nodiscard]] std::string with_output(const std::string& attributes) const {
    return use_.keeps_element ? attributes : to_text(attributes.empty() ? "{}" : attributes, ", ", use_.output);
  }

  static std::string function(std::string_view name, const std::string& arguments) {
    return arguments.empty() ? to_text("tyne::", name) : to_text("tyne::", name, "<", arguments, ">");
  }

  [[nodiscard]] std::string plain(std::string_view name, const std::string& arguments) const {
    return to_text(function(name, arguments), "(", join(use_.operands), ")");
  }

  [[nodiscard]] std::string call(std::string_view name, const std::string& attributes) const {
    return plain(name, with_output(attributes));
  }

  [[nodiscard]] std::string layer(std::string_view name, const std::string& attributes) const {
    return to_text(function(name, with_output(attributes)), "(", join(std::span(use_.operands).subspan(1)), ")(",
                   use_.operands[0], ")");
  }

  /// These functions keep the element type, which a file now and then does not.
  [[nodiscard]] std::string by_axes(std::string_view name, std::string_view type, const Shape& axes) const {
    if (use_.keeps_element) return plain(name, numbers({axes.begin(), axes.end()}));
    return call("record", to_text("tyne::ops::", type, "{", literal(axes), "}"));
  }

  const Use& use_;
};

}  // namespace

Result<std::string> spell(const ops::Operator& op, const Use& use) { return std::visit(Speller(use), op); }

}  // namespace tyne::command
