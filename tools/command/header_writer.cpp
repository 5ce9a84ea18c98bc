#include "header_writer.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <string_view>
#include <utility>
#include <vector>

#include "cpp_text.hpp"
#include "spelling.hpp"

namespace tyne::command {
namespace {

/// Six to a line, unless they all fit on one.
template <class Item>
std::string braced(std::span<const Item> items, std::invocable<Item> auto&& spell_item) {
  constexpr std::size_t per_line = 6;
  std::string text = "{";
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (i > 0) text += ",";
    if (items.size() > per_line && i % per_line == 0) text += "\n   ";
    if (i > 0 || items.size() > per_line) text += " ";
    text += spell_item(items[i]);
  }
  return text + "}";
}

std::string storage_name(DataType type) {
  switch (type) {
    case DataType::float32: return "float";
    case DataType::float16: return "tyne::Float16";
    case DataType::bfloat16: return "tyne::BFloat16";
    case DataType::boolean: return "bool";
    default: return to_text("std::", type, "_t");
  }
}

std::string byte_array(const std::string& name, std::span<const std::byte> bytes, std::size_t alignment) {
  const std::string literal = string_literal(bytes);
  const std::string_view gap = literal.starts_with('"') ? " " : "";
  return to_text("alignas(", alignment, ") inline constexpr char ", name, "[] =", gap) + literal + ";\n";
}

/// Identifiers are numbered, never taken from the model.
class HeaderWriter {
 public:
  HeaderWriter(const OwningGraph& source, const HeaderSettings& settings)
      : source_(source), graph_(source.graph), settings_(settings), names_(graph_.values.size()) {}

  Result<std::string> write() && {
    if (graph_.inputs.empty()) return fail("the model has no input");
    if (settings_.target) {
      planning_ = settings_.planning.value_or(kernels::default_planning(*settings_.target));
      Result<PackedModel> packed = pack_for(graph_, *settings_.target, *planning_, settings_.limits);
      TYNE_TRY(packed);
      packed_ = *std::move(packed);
    }
    const Result<std::string> function = definition();
    TYNE_TRY(function);
    const std::string interface = ports("Input", "input", graph_.inputs, source_.input_names) +
                                  ports("Output", "output", graph_.outputs, source_.output_names);
    return preamble() + to_text("namespace ", settings_.name, " {\n\n", types_, "\n") + data_section() + "\n" +
           *function + "\n" + interface + "\n" + network() + to_text("\n}  // namespace ", settings_.name, "\n");
  }

 private:
  [[nodiscard]] std::string preamble() const {
    std::string text = "// Written by tyne compile.\n#pragma once\n\n#include \"tyne/tyne.hpp\"\n\n";
    if (const auto& target = settings_.target) {
      text += to_text("static_assert(tyne::simd::Native::traits.name == \"", target->name, "\",\n              \"",
                      settings_.name, " is packed for ", target->name,
                      ", but the compiler's flags choose another target\");\n\n");
    }
    return text;
  }

  [[nodiscard]] std::string data_section() const {
    std::string text =
        "#pragma GCC diagnostic push\n#pragma GCC diagnostic ignored \"-Woverlength-strings\"\n\n" + constants_;
    for (std::size_t i = 0; packed_ && settings_.target && i < packed_->steps.size(); ++i) {
      text += byte_array(to_text("packed", i), packed_->steps[i], settings_.target->vector_bytes());
    }
    return text + "\n#pragma GCC diagnostic pop\n";
  }

  Result<std::string> definition() {
    std::string text = "inline constexpr auto definition = [](";
    for (std::size_t i = 0; i < graph_.inputs.size(); ++i) {
      const ValueId input = graph_.inputs[i];
      const auto reads = [&](const Node& node) { return std::ranges::count(node.inputs, input) > 0; };
      names_[input] = to_text("input", i);
      text += to_text(i > 0 ? ", " : "", std::ranges::any_of(graph_.nodes, reads) ? "" : "[[maybe_unused]] ", "auto ",
                      names_[input]);
    }
    text += ") {\n";
    for (int index = 0; const Variable& variable : graph_.variables) {
      names_[variable.value] = to_text("state", index++);
      text += to_text("  const auto ", names_[variable.value], " = tyne::recall(input0, ", name_of(variable.initial),
                      ");\n");
    }
    for (const Node& node : graph_.nodes) {
      Use use{{},
              element_of(node.outputs[0]),
              !node.inputs.empty() && element_of(node.outputs[0]) == element_of(node.inputs[0])};
      for (const ValueId id : node.inputs) use.operands.push_back(name_of(id));
      const Result<std::string> call = spell(node.op, use);
      TYNE_TRY(call);
      for (const ValueId id : node.outputs) names_[id] = to_text("x", results_++);
      const std::string results = list(node.outputs);
      text += to_text("  const auto ", node.outputs.size() > 1 ? to_text("[", results, "]") : results, " = ", *call,
                      ";  // ", graph_.values[node.outputs[0]].info.shape, "\n");
    }
    for (const Variable& variable : graph_.variables) {
      text += to_text("  tyne::remember(", names_[variable.value], ", ", name_of(variable.next), ");\n");
    }
    std::string outputs;
    for (const ValueId id : graph_.outputs) {
      const bool is_constant = graph_.values[id].data != nullptr;
      outputs += to_text(outputs.empty() ? "" : ", ",
                         is_constant ? to_text("tyne::constant(input0, ", name_of(id), ")") : name_of(id));
    }
    return text +
           to_text("  return ", graph_.outputs.size() > 1 ? to_text("std::tuple(", outputs, ")") : outputs, ";\n};\n");
  }

  std::string ports(std::string_view type, std::string_view role, std::span<const ValueId> ids,
                    std::span<const PortName> names) {
    std::string text;
    for (std::size_t i = 0; i < ids.size(); ++i)
      text += to_text("using ", type, i, " = ", type_of("Tensor", ids[i]), ";\n");
    return text + to_text("inline constexpr std::array<std::string_view, ", ids.size(), "> ", role, "_names",
                          braced(names, [](PortName name) { return string_literal(name.tensor); }), ";\n");
  }

  [[nodiscard]] std::string network() const {
    std::string inputs;
    for (std::size_t i = 0; i < graph_.inputs.size(); ++i) inputs += to_text(", Input", i);
    if (!planning_) return to_text("using Network = tyne::Network<definition", inputs, ">;\n");

    std::string text = to_text("struct Options : tyne::NetworkOptions<tyne::Planning::",
                               planning_ == Planning::speed ? "speed" : "least_ram", "> {");
    if (packed_) {
      std::size_t next = 0;
      text +=
          to_text("\n  static constexpr std::array<const char*, ", packed_->steps.size(), "> packed",
                  braced(std::span(packed_->steps), [&](const auto& /*bytes*/) { return to_text("packed", next++); }),
                  ";\n  static constexpr std::optional<std::uint32_t> fingerprint = ", packed_->fingerprint, "U;\n");
    }
    return text + to_text("};\nusing Network = tyne::BasicNetwork<Options, definition", inputs, ">;\n");
  }

  std::string list(std::span<const ValueId> ids) {
    std::string text;
    for (const ValueId id : ids) text += to_text(text.empty() ? "" : ", ", name_of(id));
    return text;
  }

  /// A constant is defined when it is first named.
  const std::string& name_of(ValueId id) {
    if (names_[id].empty()) {
      names_[id] = to_text("w", constant_count_++);
      constants_ += constant(id);
    }
    return names_[id];
  }

  std::string constant(ValueId id) {
    constexpr std::ptrdiff_t most_as_numbers = 64;
    const std::string& name = names_[id];
    const AnyView tensor(graph_.values[id].info, graph_.values[id].data);
    const auto define = [&](std::string_view kind, const std::string& initialiser) {
      return to_text("inline constexpr ", type_of(kind, id), " ", name, initialiser, ";\n");
    };
    if (packed_ && !packed_->is_read[id]) return define("PackedTensor", "{}");
    if (tensor.info().size() <= most_as_numbers) {
      if (const auto floats = tensor.values<float>()) return define("Tensor", braced(*floats, float_literal));
      if (const auto integers = tensor.values<std::int32_t>())
        return define("Tensor", braced(*integers, to_text<std::int32_t>));
    }
    return byte_array(name + "_bytes", tensor.bytes(), kernels::alignment) +
           define("StoredTensor", to_text("{", name, "_bytes}"));
  }

  std::string type_of(std::string_view kind, ValueId id) {
    std::string text = to_text("tyne::", kind, "<", element_of(id));
    for (const int extent : graph_.values[id].info.shape) text += to_text(", ", extent);
    return text + ">";
  }

  /// Values that are quantised alike share one alias.
  std::string element_of(ValueId id) {
    const TensorInfo& info = graph_.values[id].info;
    const Quantization& steps = info.quantization;
    std::string storage = storage_name(info.type);
    if (!steps || info.type == DataType::int32) return storage;
    std::string type =
        to_text("tyne::Quantized<", storage, ", ", float_literal(steps.scale), ", ", steps.zero_point, ">");
    if (steps.per_axis()) {
      const std::string scales = array("float", "scales", steps.scales, float_literal);
      type = steps.zero_points.empty()
                 ? to_text("tyne::PerAxis<", storage, ", ", scales, ", ", steps.axis, ", ", steps.zero_point, ">")
                 : to_text("tyne::PerAxisAffine<", storage, ", ", scales, ", ",
                           array("std::int32_t", "zero_points", steps.zero_points, to_text<std::int32_t>), ", ",
                           steps.axis, ">");
    }
    const auto [alias, is_new] = aliases_.try_emplace(type, to_text("Q", aliases_.size()));
    if (is_new) types_ += to_text("using ", alias->second, " = ", type, ";\n");
    return alias->second;
  }

  template <class Item>
  std::string array(std::string_view type, std::string_view role, std::span<const Item> items,
                    std::invocable<Item> auto&& spell_item) {
    const auto [found, is_new] = arrays_.try_emplace({items.data(), items.size()}, to_text(role, arrays_.size()));
    if (is_new) {
      types_ += to_text("inline constexpr std::array<", type, ", ", items.size(), "> ", found->second,
                        braced(items, spell_item), ";\n");
    }
    return found->second;
  }

  const OwningGraph& source_;
  const Graph& graph_;
  const HeaderSettings& settings_;
  std::optional<Planning> planning_ = settings_.planning;
  std::optional<PackedModel> packed_;
  std::vector<std::string> names_;  ///< by ValueId
  std::map<std::string, std::string> aliases_;
  std::map<std::pair<const void*, std::size_t>, std::string> arrays_;
  std::string types_;
  std::string constants_;
  int constant_count_ = 0;
  int results_ = 0;
};

}  // namespace

Result<std::string> write_header(const OwningGraph& source, const HeaderSettings& settings) {
  return HeaderWriter(source, settings).write();
}

}  // namespace tyne::command
