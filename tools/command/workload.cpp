#include "workload.hpp"

#include <algorithm>
#include <optional>
#include <random>
#include <span>
#include <string>
#include <utility>
#include <variant>

#include "conversion.hpp"
#include "terminal.hpp"
#include "tyne/parsers/npy.hpp"
#include "tyne/parsers/read_file.hpp"

namespace tyne::command {
namespace {

using Contents = std::variant<NpyArray, Image>;

/// The input's name in NAME=FILE. Names and paths may both hold an equals sign.
std::optional<std::string_view> leading_name(std::span<const DeclaredInput> inputs, std::string_view argument) {
  for (const DeclaredInput& input : inputs) {
    for (const std::string_view name : {input.signature_name(), input.name()}) {
      if (!name.empty() && argument.starts_with(to_text(name, "="))) return name;
    }
  }
  return std::nullopt;
}

/// The path for each of the model's inputs; empty where none was given.
Result<std::vector<std::string>> assign_paths(std::span<const DeclaredInput> inputs,
                                              std::span<const std::string> arguments) {
  std::vector<std::string> paths(inputs.size());
  std::vector<std::string> unnamed;
  for (const std::string& argument : arguments) {
    if (const std::optional<std::string_view> name = leading_name(inputs, argument)) {
      std::string& path = paths[*PortKey(*name).find(inputs, "input")];
      if (!path.empty()) return fail("input '", *name, "' is given twice");
      path = argument.substr(name->size() + 1);
      continue;
    }
    std::error_code ignored;
    if (const std::size_t equals = argument.find('=');
        equals != std::string::npos && !std::filesystem::exists(argument, ignored)) {
      TYNE_TRY(PortKey(std::string_view(argument).substr(0, equals)).find(inputs, "input"));
    }
    unnamed.push_back(argument);
  }
  for (const std::string& path : unnamed) {
    const auto free = std::ranges::find(paths, "");
    if (free == paths.end()) return fail("the model has ", inputs.size(), " inputs, but was given ", arguments.size());
    *free = path;
  }
  return paths;
}

template <class T>
Result<Contents> located(const std::string& path, Result<T> parsed) {
  if (!parsed) return fail(path, ": ", parsed.error());
  return *std::move(parsed);
}

Result<Contents> read_input(const std::string& path) {
  const Result<AlignedBuffer> file = read_file(path);
  TYNE_TRY(file);
  if (file->bytes().empty()) return fail(path, ": the file is empty");
  if (is_npy(file->bytes())) return located(path, parse_npy(file->bytes()));
  if (is_image(file->bytes())) return located(path, decode_image(file->bytes()));
  return fail(path, ": not a .npy, PNG or JPEG file");
}

/// The shape of one step, if it is one that a tensor can have.
std::optional<Shape> step_shape(const NpyArray& array, bool has_steps) {
  if (has_steps && (array.shape.empty() || array.shape[0] == 0)) return std::nullopt;
  Shape shape;
  for (const std::int64_t extent : std::span(array.shape).subspan(has_steps ? 1 : 0)) {
    if (shape.rank == max_rank || extent < 1 || !std::in_range<int>(extent)) return std::nullopt;
    shape.push_back(static_cast<int>(extent));
  }
  return shape;
}

std::optional<Shape> implied_shape(const Contents& contents, const DeclaredInput& input, bool has_steps) {
  if (const auto* const array = std::get_if<NpyArray>(&contents)) return step_shape(*array, has_steps);
  const auto& image = std::get<Image>(contents);
  const Shape natural{1, image.height, image.width, 3};
  Shape shape = input.shape();
  if (shape.rank != natural.rank) return std::nullopt;
  for (int axis = 0; axis < shape.rank; ++axis) shape[axis] = shape[axis] == dynamic ? natural[axis] : shape[axis];
  return shape;
}

Result<std::vector<std::byte>> to_bytes(Contents contents, const Port& input, const Settings& settings) {
  if (auto* const array = std::get_if<NpyArray>(&contents)) {
    const bool is_same_type = array->type_name == name_of(input.info().type);
    if (!(is_same_type || can_convert(*array, input.info())) ||
        step_shape(*array, settings.steps) != input.info().shape) {
      return fail("input '", input.name(), "' must be ", settings.steps ? "steps of " : "", input.info(),
                  ", but the file holds ", *array);
    }
    if (is_same_type) return std::move(array->bytes);
    Converted converted = convert(*array, input.info());
    tell_user(
        to_text(input.info().quantization ? "quantising " : "converting ", array->type_name, " values to ",
                input.info().type, " for input '", input.name(), "'",
                converted.clipped > 0 ? to_text("; ", converted.clipped, " are beyond its range, and clipped") : ""));
    return std::move(converted.bytes);
  }
  const Normalisation& normalisation = settings.normalisation;
  Result<AnyTensor> tensor = to_input(std::get<Image>(contents), input.info(), normalisation);
  TYNE_TRY(tensor);
  if (is_floating(input.info().type) && normalisation.mean.empty() && normalisation.deviation.empty()) {
    tell_user("scaling pixels to 0..1; --mean and --std choose another range");
  }
  return std::vector(tensor->bytes().begin(), tensor->bytes().end());
}

/// Zeros would flatter any operator whose work depends on its input.
AnyTensor noise(const TensorInfo& info) {
  AnyTensor tensor(info);
  std::minstd_rand random;
  with_storage(info.type, [&]<class T> {
    for (T& value : std::span(static_cast<T*>(tensor.data()), info.size())) {
      if constexpr (Code<T>) {
        value = static_cast<T>(random() >> 8);
      } else if constexpr (!std::integral<T>) {
        value = T(std::uniform_real_distribution<float>()(random));
      }
    }
  });
  return tensor;
}

}  // namespace

Result<Workload> Workload::open(const Settings& settings) {
  const Result<ModelFile> file = ModelFile::open(settings.model);
  TYNE_TRY(file);
  const Result<std::vector<DeclaredInput>> declared = file->inputs(settings.request.signature);
  TYNE_TRY(declared);
  const Result<std::vector<std::string>> paths = assign_paths(*declared, settings.inputs);
  TYNE_TRY(paths);

  Request request = settings.request;
  std::vector<Contents> contents(paths->size());
  for (std::size_t index = 0; index < paths->size(); ++index) {
    if ((*paths)[index].empty()) continue;
    Result<Contents> read = read_input((*paths)[index]);
    TYNE_TRY(read);
    contents[index] = *std::move(read);
    const DeclaredInput& input = (*declared)[index];
    const std::optional<Shape> shape = implied_shape(contents[index], input, settings.steps);
    const bool has_shape = !input.signature_name().empty() && request.shapes.contains(input.signature_name());
    if (shape && !has_shape && *shape != input.shape() && input.accepts(*shape))
      request.shapes.emplace(input.name(), *shape);
  }

  Result<Model> model = file->load(settings.options, request);
  TYNE_TRY(model);
  Workload workload(*std::move(model));
  workload.data_.resize(paths->size());
  bool is_first = true;
  for (std::size_t index = 0; index < paths->size(); ++index) {
    const std::string& path = (*paths)[index];
    if (path.empty()) continue;
    const Port& input = workload.model_.inputs()[index];
    Result<std::vector<std::byte>> bytes = to_bytes(std::move(contents[index]), input, settings);
    if (!bytes) return fail(path, ": ", bytes.error());
    const std::size_t steps = bytes->size() / input.info().bytes();
    if (!std::exchange(is_first, false) && steps != workload.steps_) {
      return fail(path, ": it has ", steps, " steps, but the inputs before it have ", workload.steps_);
    }
    workload.steps_ = steps;
    workload.data_[index] = *std::move(bytes);
  }
  return workload;
}

Status Workload::feed(std::size_t step) {
  for (std::size_t index = 0; index < data_.size(); ++index) {
    const TensorInfo& info = model_.inputs()[index].info();
    if (has_file(index)) TYNE_TRY(model_.set_input(index, AnyView(info, &data_[index][step * info.bytes()])));
  }
  return {};
}

Status Workload::feed_for_timing() {
  for (std::size_t index = 0; index < data_.size(); ++index) {
    if (!has_file(index)) TYNE_TRY(model_.set_input(index, noise(model_.inputs()[index].info())));
  }
  return feed(0);
}

}  // namespace tyne::command
