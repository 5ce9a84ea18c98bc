#include "spelling.hpp"

#include <cxxabi.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <type_traits>
#include <typeinfo>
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

template <class Enum>
  requires std::is_enum_v<Enum>
std::string literal(Enum value) {
  const std::unique_ptr<char, void (*)(void*)> type(abi::__cxa_demangle(typeid(Enum).name(), nullptr, nullptr, nullptr),
                                                    std::free);
  return to_text(type.get(), "::", name_of(value));
}

template <class Item, std::size_t Count>
std::string literal(const std::array<Item, Count>& values) {
  std::vector<std::string> items(Count);
  std::ranges::transform(values, items.begin(), [](const Item& value) { return literal(value); });
  while (!items.empty() && items.back() == "0") items.pop_back();
  return to_text("{", join(items), "}");
}

using Fields = std::vector<std::pair<std::string_view, std::string>>;

template <ops::Operation Op>
Fields fields_of(const Op& op) {
  Fields fields;
  ops::describe(op, [&](std::string_view name, const auto& value) { fields.emplace_back(name, literal(value)); });
  return fields;
}

/// A designated initialiser, without the attributes that have their default values. None if there are no attributes.
template <ops::Operation Op>
std::optional<std::string> attributes_of(const Op& op) {
  const Fields fields = fields_of(op);
  if (fields.empty()) return std::nullopt;
  if (fields[0].first.empty()) return fields[0].second;
  Op plain{};
  if constexpr (ops::Family<Op>) plain.kind = op.kind;
  const Fields defaults = fields_of(plain);
  std::vector<std::string> given;
  for (const auto& field : fields) {
    // A pool's stride defaults to its size.
    const bool follows_size = field.first == "stride" && fields[0].first == "size";
    if (follows_size || std::ranges::count(defaults, field) == 0)
      given.push_back(to_text(".", field.first, " = ", field.second));
  }
  return to_text("{", join(given), "}");
}

class Speller {
 public:
  explicit Speller(const Use& use) : use_(use) {}

  template <ops::Operation Op>
  Result<std::string> operator()(const Op& op) const {
    const std::string function = named(ops::name_of(op), attributes_of(op));
    if constexpr (ops::HasWeights<Op>) {
      return to_text(function, "(", join(std::span(use_.operands).subspan(1)), ")(", use_.operands[0], ")");
    } else {
      return applied(function);
    }
  }

  Result<std::string> operator()(const ops::Concat& op) const { return applied(named("concat", literal(op.axis))); }
  Result<std::string> operator()(const ops::Reshape& op) const { return by_axes("reshape", "Reshape", op.shape); }
  Result<std::string> operator()(const ops::Transpose& op) const {
    return by_axes("transpose", "Transpose", op.permutation);
  }

  Result<std::string> operator()(const ops::Custom& /*op*/) const { return fail("a custom layer's code is not known"); }
  Result<std::string> operator()(const ops::External& op) const {
    if (op.kind == ops::External::Kind::custom) return (*this)(ops::Custom{});
    return fail("a typed network has no '", op.name(), "' whose condition depends on the input");
  }

 private:
  /// The output's element type is named unless floats go in and come out.
  [[nodiscard]] std::string named(std::string_view name, const std::optional<std::string>& attributes) const {
    std::vector<std::string> arguments;
    if (attributes) arguments.push_back(*attributes);
    if (!use_.keeps_element || use_.output != "float") arguments.push_back(use_.output);
    return arguments.empty() ? to_text("tyne::", name) : to_text("tyne::", name, "<", join(arguments), ">");
  }

  [[nodiscard]] std::string applied(const std::string& function) const {
    return to_text(function, "(", join(use_.operands), ")");
  }

  /// These functions keep the element type, which a file now and then does not.
  [[nodiscard]] std::string by_axes(std::string_view name, std::string_view type, const Shape& axes) const {
    if (use_.keeps_element) return applied(to_text("tyne::", name, "<", numbers({axes.begin(), axes.end()}), ">"));
    return applied(named("record", to_text("tyne::ops::", type, "{", literal(axes), "}")));
  }

  const Use& use_;
};

}  // namespace

Result<std::string> spell(const ops::Operator& op, const Use& use) { return std::visit(Speller(use), op); }

}  // namespace tyne::command
