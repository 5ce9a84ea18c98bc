#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <optional>
#include <vector>

#include "answers.hpp"
#include "commands.hpp"
#include "labels.hpp"
#include "replace_files.hpp"
#include "tyne/parsers/npy.hpp"
#include "tyne/parsers/read_file.hpp"
#include "workload.hpp"

namespace tyne::command {
namespace {

Result<std::optional<Labels>> read_labels(const std::string& path) {
  if (path.empty()) return std::nullopt;
  const Result<AlignedBuffer> file = read_file(path);
  TYNE_TRY(file);
  Result<Labels> labels = parse_labels({reinterpret_cast<const char*>(file->data()), file->bytes().size()});
  if (!labels) return fail(path, ": ", labels.error());
  return *std::move(labels);
}

Status write_outputs(const Settings& settings, const Model& model, std::span<const std::vector<std::byte>> recorded) {
  std::error_code error;
  std::filesystem::create_directories(settings.output_dir, error);
  if (error) return fail("Cannot create the folder ", settings.output_dir, ": ", error.message());
  std::vector<NewFile> files;
  for (std::size_t index = 0; index < recorded.size(); ++index) {
    const TensorInfo& info = model.outputs()[index].info();
    std::vector<std::int64_t> shape;
    if (settings.steps) shape.push_back(static_cast<std::int64_t>(recorded[index].size() / info.bytes()));
    for (const int extent : info.shape) shape.push_back(extent);
    files.push_back({std::filesystem::path(settings.output_dir) / to_text("output", index, ".npy"),
                     format_npy(info.type, shape, recorded[index])});
  }
  return replace_files(files);
}

}  // namespace

Status run(const Settings& settings) {
  Result<Workload> workload = Workload::open(settings);
  TYNE_TRY(workload);
  Model& model = workload->model();
  for (std::size_t index = 0; index < model.inputs().size(); ++index) {
    const Port& input = model.inputs()[index];
    if (!workload->has_file(index))
      return fail("input '", input.name(), "', ", input.info(), ", needs a file: use --input");
  }
  const Result<std::optional<Labels>> read = read_labels(settings.labels);
  TYNE_TRY(read);
  const std::optional<Labels>& labels = *read;

  const bool writes = !settings.output_dir.empty();
  std::vector<std::vector<std::byte>> recorded(writes ? model.outputs().size() : 0);
  for (std::size_t step = 0; step < workload->steps(); ++step) {
    TYNE_TRY(workload->feed(step));
    TYNE_TRY(model.run());
    const std::span<const Port> outputs = model.outputs();
    for (std::size_t index = 0; index < recorded.size(); ++index) {
      recorded[index].insert(recorded[index].end(), outputs[index].bytes().begin(), outputs[index].bytes().end());
    }
    if (settings.steps && (labels || !writes)) std::printf("step %zu\n", step);
    if (labels) {
      TYNE_TRY(print_labelled(model, *labels, settings.top));
    } else if (!writes) {
      print_summary(model);
    }
  }
  return writes ? write_outputs(settings, model, recorded) : Status();
}

}  // namespace tyne::command
