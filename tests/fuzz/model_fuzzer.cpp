// libFuzzer's entry: load, prepare and run whatever bytes it is given. `./dev fuzz` runs it.
#include <cstddef>
#include <cstdint>
#include <random>
#include <span>

#include "tyne/parsers/load.hpp"

namespace {

using namespace tyne;

/// A valid model may take any time, which is no fault.
bool is_quick(const Model& model) {
  constexpr double most_work = 4e6;
  double work = 0;
  for (const Step& step : model.schedule().steps) {
    const ops::Site site = step.site(model.schedule().infos.data());
    if (site.inputs.empty()) continue;
    // No operator does more than visit its first input for each output, but for weights, which count themselves.
    work += static_cast<double>(std::visit([&](const auto& op) { return ops::multiply_adds(op, site); }, step.op));
    work += static_cast<double>(site.input().size()) * static_cast<double>(site.output().size()) / 64;
  }
  return work < most_work;
}

void run_twice(Model& model, std::minstd_rand& random) {
  for (const bool is_noise : {false, true}) {
    for (std::size_t index = 0; is_noise && index < model.inputs().size(); ++index) {
      AnyTensor input(model.inputs()[index].info());
      for (std::byte& value : input.bytes()) value = static_cast<std::byte>(random() >> 8);
      expects(static_cast<bool>(model.set_input(index, input)));
    }
    if (!model.run()) model.reset();
  }
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const Result<ModelFile> file = ModelFile::copy(std::as_bytes(std::span(data, size)));
  if (!file) return 0;
  static_cast<void>(file->signatures());

  std::minstd_rand random(size);
  const std::vector<const kernels::Table*> targets = available_targets();
  for (const Backend backend : {Backend::cpu, Backend::reference}) {
    const Options options{.backend = backend,
                          .planning = size / 4 % 2 == 0 ? Planning::speed : Planning::least_ram,
                          .instruction_set = std::string(targets[size / 8 % targets.size()]->traits.name),
                          .limits = {.memory_bytes = 4 << 20, .nodes = 600, .nesting = 4, .loop_iterations = 20}};
    Result<Model> model = file->load(options);
    if (!model) return 0;
    if (is_quick(*model)) run_twice(*model, random);
  }
  return 0;
}
