#include <benchmark/benchmark.h>

#include <CLI/CLI.hpp>
#include <deque>
#include <exception>
#include <iostream>
#include <memory>
#include <string>

#include "layer.hpp"
#include "support/random.hpp"
#include "tyne/runtime.hpp"
#include "tyne/threads.hpp"

namespace tyne::bench {
namespace {

Options options;

Result<Model> prepare_with_noise(const Layer& layer) {
  test::Random random(1);
  auto constants = std::make_shared<std::deque<AnyTensor>>();
  Graph graph;
  std::vector<ValueId> operands;
  operands.reserve(layer.inputs.size() + layer.constants.size());
  for (const TensorInfo& info : layer.inputs) {
    const Result<ValueId> input = graph.add_input(info);
    TYNE_TRY(input);
    operands.push_back(*input);
  }
  for (const TensorInfo& info : layer.constants) {
    operands.push_back(graph.append({info, {}, constants->emplace_back(random.tensor(info)).data()}));
  }
  const std::vector<Value> results(layer.outputs, {layer.output.value_or(layer.inputs[0])});
  TYNE_TRY(graph.add_node(layer.op, operands, results));
  graph.outputs = graph.nodes[0].outputs;
  Result<Model> model = prepare({graph, {constants}}, options);
  TYNE_TRY(model);
  for (int index = 0; const TensorInfo& info : layer.inputs) TYNE_TRY(model->set_input(index++, random.tensor(info)));
  return model;
}

void run(benchmark::State& state, const Layer& layer) {
  Result<Model> model = prepare_with_noise(layer);
  if (!model) return state.SkipWithError(model.error().message().c_str());
  for ([[maybe_unused]] const auto round : state) expects(static_cast<bool>(model->run()));

  const Step& step = model->schedule().steps[0];
  state.SetLabel(to_text(kernels::is_tuned(step.kernel) ? kernels::name_of(step.kernel) : "reference"));
  if (const std::int64_t count = multiply_adds(step, model->schedule()); count > 0) {
    state.counters["multiply_adds"] = {static_cast<double>(count), benchmark::Counter::kIsIterationInvariantRate};
    return;
  }
  std::size_t bytes = 0;
  for (const TensorInfo& info : layer.inputs) bytes += info.bytes();
  for (const Port& output : model->outputs()) bytes += output.info().bytes();
  state.SetBytesProcessed(state.iterations() * static_cast<std::int64_t>(bytes));
}

int run_all(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  CLI::App app;
  int count = 1;
  app.add_option("--instruction-set", options.instruction_set);
  app.add_option("--threads", count);
  CLI11_PARSE(app, argc, argv);
  options.threads = threads(count);
  add_layers();
  benchmark::RunSpecifiedBenchmarks();
  return 0;
}

}  // namespace

void add(const Layer& layer) {
  std::string name(ops::name_of(layer.op));
  for (const auto* const operands : {&layer.inputs, &layer.constants}) {
    for (const TensorInfo& info : *operands) name += to_text("/", info);
  }
  benchmark::RegisterBenchmark(name.c_str(), run, layer)->UseRealTime();
}

}  // namespace tyne::bench

int main(int argc, char** argv) { return tyne::bench::run_all(argc, argv); }
