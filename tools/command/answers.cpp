#include "answers.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <limits>
#include <numeric>
#include <optional>
#include <utility>
#include <variant>
#include <vector>

#include "terminal.hpp"

namespace tyne::command {
namespace {

/// Real numbers that can be ordered: NaN becomes the lowest.
std::vector<double> comparable_values(const AnyView& tensor) {
  std::vector<double> values(tensor.info().size());
  for (std::ptrdiff_t i = 0; i < std::ssize(values); ++i) {
    values[i] = std::max(-std::numeric_limits<double>::infinity(), tensor.real(i));
  }
  return values;
}

struct Detections {
  ops::DetectionPostProcess op;
  const Port *boxes, *classes, *scores, *count;
};

/// Converters order and name a detector's four outputs as they like, so they are found by their places.
std::optional<Detections> find_detections(const Model& model) {
  const Schedule& schedule = model.schedule();
  if (schedule.steps.empty()) return std::nullopt;
  const Step& last = schedule.steps.back();
  const auto* const op = std::get_if<ops::DetectionPostProcess>(&last.op);
  if (op == nullptr) return std::nullopt;
  const std::span places = std::span(schedule.places).subspan(model.inputs().size(), model.outputs().size());
  std::array<const Port*, 4> ports{};
  for (std::size_t role = 0; role < ports.size(); ++role) {
    const auto found = std::ranges::find(places, schedule.places[last.first_operand + last.inputs + role]);
    if (found == places.end()) return std::nullopt;
    ports[role] = &model.outputs()[found - places.begin()];
  }
  return Detections{*op, ports[0], ports[1], ports[2], ports[3]};
}

Status print_detections(const Detections& found, const Labels& labels) {
  const auto classes = static_cast<std::size_t>(found.op.classes);
  const std::size_t background = !labels.numbered && labels.names.size() == classes + 1 ? 1 : 0;
  if (!labels.numbered && labels.names.size() != classes + background) {
    return fail("there are ", labels.names.size(), " labels, but the model detects ", classes, " classes");
  }
  const int slots_each = found.op.per_class ? 1 : found.op.classes_per_detection;
  const auto count = static_cast<std::ptrdiff_t>(found.count->real(0));
  std::printf("score   top  left bottom right\n");
  for (std::ptrdiff_t slot = 0; slot < count * slots_each; ++slot) {
    if (slot % slots_each >= found.op.classes) continue;
    const auto edge = [&](int side) { return found.boxes->real(4 * slot + side); };
    const std::string name = labels[static_cast<std::size_t>(found.classes->real(slot)) + background];
    std::printf("%5.3f %5.2f %5.2f  %5.2f %5.2f  %s\n", found.scores->real(slot), edge(0), edge(1), edge(2), edge(3),
                printable(name).c_str());
  }
  return {};
}

/// Returns whether the labels fit the output.
bool print_classes(const Port& output, const Labels& labels, std::size_t top, bool with_name) {
  const Shape& shape = output.info().shape;
  const std::size_t classes = shape.rank > 0 ? shape.back() : 1;
  const std::size_t background = !labels.numbered && labels.names.size() + 1 == classes ? 1 : 0;
  if (labels.numbered ? labels.names.rbegin()->first >= classes : labels.names.size() + background != classes)
    return false;
  if (background > 0) tell_user("there is one label too few; taking class 0 as the background");
  if (with_name) std::printf("%s\n", printable(output.name()).c_str());

  const std::vector<double> scores = comparable_values(output);
  std::vector<std::size_t> ranking(classes);
  for (std::size_t first = 0; first < scores.size(); first += classes) {
    if (first > 0) std::printf("\n");
    std::iota(ranking.begin(), ranking.end(), first);
    std::ranges::sort(ranking, {}, [&](std::size_t index) { return std::pair(-scores[index], index); });
    for (const std::size_t index : std::span(ranking).first(std::min(top, classes))) {
      const std::string name = index - first < background ? "background" : labels[index - first - background];
      std::printf("%5.3f  %s\n", output.real(static_cast<std::ptrdiff_t>(index)), printable(name).c_str());
    }
  }
  return true;
}

}  // namespace

void print_summary(const Model& model) {
  constexpr std::ptrdiff_t most_values = 12;
  for (const Port& output : model.outputs()) {
    const std::vector<double> values = comparable_values(output);
    const auto highest = std::ranges::max_element(values) - values.begin();
    std::printf("%s: %s, from %g to %g (at index %td)\n ", printable(output.name()).c_str(),
                to_text(output.info()).c_str(), output.real(std::ranges::min_element(values) - values.begin()),
                output.real(highest), highest);
    for (std::ptrdiff_t i = 0; i < std::min(std::ssize(values), most_values); ++i) std::printf(" %.4g", output.real(i));
    std::printf("%s\n", std::ssize(values) > most_values ? " ..." : "");
  }
}

Status print_labelled(const Model& model, const Labels& labels, std::size_t top) {
  if (const std::optional<Detections> detections = find_detections(model)) return print_detections(*detections, labels);
  bool any_fits = false;
  std::string outputs;
  for (const Port& output : model.outputs()) {
    any_fits = print_classes(output, labels, top, model.outputs().size() > 1) || any_fits;
    outputs += to_text(outputs.empty() ? "" : ", ", output.info());
  }
  if (!any_fits) return fail("the ", labels.names.size(), " labels fit the last axis of no output: ", outputs);
  return {};
}

}  // namespace tyne::command
