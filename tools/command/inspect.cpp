#include <cstdio>
#include <iostream>
#include <map>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>
#include <utility>

#include "commands.hpp"
#include "replace_files.hpp"
#include "terminal.hpp"

namespace tyne::command {
namespace {

using Json = nlohmann::ordered_json;

std::string_view where_it_runs(const Step& step) {
  if (step.role == Step::Role::alias) return "alias";
  if (step.role == Step::Role::folded) return "folded";
  if (step.role == Step::Role::resets) return "reset";
  return kernels::is_tuned(step.kernel) ? "cpu" : "reference";
}

const TensorInfo& result_of(const Step& step, const Schedule& schedule) {
  return step.site(schedule.infos.data()).output();
}

Json to_json(std::string_view name, const TensorInfo& info) {
  Json json{{"name", name},
            {"type", name_of(info.type)},
            {"shape", std::vector(info.shape.begin(), info.shape.end())},
            {"elements", info.size()},
            {"scale", nullptr},
            {"zero_point", nullptr}};
  const Quantization& quantization = info.quantization;
  if (quantization) {
    json["scale"] = quantization.scale;
    json["zero_point"] = quantization.zero_point;
  }
  if (quantization.per_axis()) {
    json["scale"] = quantization.scales;
    json["axis"] = quantization.axis;
    if (!quantization.zero_points.empty()) json["zero_point"] = quantization.zero_points;
  }
  return json;
}

Json to_json(const Port& port) {
  Json json = to_json(port.name(), port.info());
  json["signature_name"] = port.signature_name().empty() ? Json() : Json(port.signature_name());
  return json;
}

void print_json(const Model& model, std::span<const std::string_view> signatures) {
  Json json{{"inputs", Json::array()},
            {"outputs", Json::array()},
            {"signatures", signatures},
            {"arena_bytes", model.arena_bytes()},
            {"instruction_set", model.instruction_set().empty() ? "reference" : model.instruction_set()},
            {"layers", Json::array()}};
  for (const Port& port : model.inputs()) json["inputs"].push_back(to_json(port));
  for (const Port& port : model.outputs()) json["outputs"].push_back(to_json(port));
  for (const Step& step : model.schedule().steps) {
    json["layers"].push_back({{"operator", ops::name_of(step.op)},
                              {"backend", where_it_runs(step)},
                              {"kernel", kernels::name_of(step.kernel)},
                              {"output", to_json(step.name, result_of(step, model.schedule()))}});
  }
  std::cout << json.dump(2, ' ', true, Json::error_handler_t::replace) << '\n';
}

void print_ports(const char* role, std::span<const Port> ports) {
  for (const Port& port : ports) {
    const TensorInfo& info = port.info();
    const std::string names =
        port.signature_name().empty() ? to_text(port.name()) : to_text(port.signature_name(), " (", port.name(), ")");
    std::printf("%-6s %td  %s: %s, %td elements", role, &port - ports.data(), printable(names).c_str(),
                to_text(info).c_str(), info.size());
    if (info.quantization.per_axis()) std::printf(", a scale for each index of axis %d", info.quantization.axis);
    if (info.quantization.per_tensor()) {
      std::printf(", scale %.9g, zero point %d", info.quantization.scale, info.quantization.zero_point);
    }
    std::printf("\n");
  }
}

void print_table(const Model& model, std::span<const std::string_view> signatures) {
  for (const std::string_view key : signatures) std::printf("signature %s\n", printable(key).c_str());
  print_ports("input", model.inputs());
  print_ports("output", model.outputs());
  std::printf("arena     %zu bytes\n", model.arena_bytes());
  if (!model.instruction_set().empty()) std::printf("kernels   %s\n", to_text(model.instruction_set()).c_str());
  constexpr const char* row = "%4s  %-21s  %-16s  %-24s  %s\n";
  std::printf("\n");
  std::printf(row, "step", "operator", "runs on", "output", "name");
  const Schedule& schedule = model.schedule();
  for (const Step& step : schedule.steps) {
    std::printf(row, to_text(&step - schedule.steps.data()).c_str(), to_text(ops::name_of(step.op)).c_str(),
                to_text(where_it_runs(step), " ", kernels::name_of(step.kernel)).c_str(),
                to_text(result_of(step, schedule)).c_str(), printable(step.name).c_str());
  }
}

/// As the inside of a DOT string, where only backslashes, quotes and entities mean anything.
std::string dot_text(std::string_view text) {
  std::string escaped;
  for (const char character : printable(text)) {
    if (character == '\\' || character == '"') escaped += '\\';
    escaped += character == '&' ? std::string("&amp;") : std::string(1, character);
  }
  return escaped;
}

/// A value comes from whatever last wrote to its place. Constants, and variables as a run begins, are left out.
std::string to_dot(const Model& model) {
  const Schedule& schedule = model.schedule();
  std::map<std::pair<Place::Region, std::uint64_t>, std::string> writers;
  std::string dot = "digraph model {\n  node [shape=box];\n";
  const auto add_node = [&](const std::string& id, std::string_view title, std::string_view detail, std::size_t first,
                            std::size_t inputs, std::size_t outputs) {
    dot += to_text("  ", id, " [label=\"", dot_text(title), "\\n", dot_text(detail), "\"];\n");
    for (std::size_t operand = first; operand < first + inputs + outputs; ++operand) {
      const Place& place = schedule.places[operand];
      if (place.region == Place::Region::constant) continue;
      std::string& writer = writers[{place.region, place.offset}];
      if (operand >= first + inputs) {
        writer = id;
      } else if (!writer.empty()) {
        dot += to_text("  ", writer, " -> ", id, " [label=\" ", schedule.infos[operand], "\"];\n");
      }
    }
  };
  const std::size_t inputs = model.inputs().size();
  for (std::size_t i = 0; i < inputs; ++i) add_node(to_text("input", i), "input", model.inputs()[i].name(), i, 0, 1);
  for (const Step& step : schedule.steps) {
    // An alias shares its place with its input, whose other readers do not depend on it.
    if (step.role == Step::Role::alias || step.role == Step::Role::resets) continue;
    add_node(to_text("step", &step - schedule.steps.data()), ops::name_of(step.op), where_it_runs(step),
             step.first_operand, step.inputs, step.outputs);
  }
  for (std::size_t i = 0; i < model.outputs().size(); ++i) {
    add_node(to_text("output", i), "output", model.outputs()[i].name(), inputs + i, 1, 0);
  }
  return dot + "}\n";
}

}  // namespace

Status inspect(const Settings& settings) {
  const Result<ModelFile> file = ModelFile::open(settings.model);
  TYNE_TRY(file);
  const Result<Model> model = file->load(settings.options, settings.request);
  TYNE_TRY(model);
  if (!settings.dot.empty()) TYNE_TRY(replace_files(std::array{NewFile{settings.dot, to_dot(*model)}}));
  if (settings.json) {
    print_json(*model, file->signatures());
  } else {
    print_table(*model, file->signatures());
  }
  return {};
}

}  // namespace tyne::command
