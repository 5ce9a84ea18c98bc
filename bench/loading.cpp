// The time and the peak heap memory of a load, as a graph grows.
#include <benchmark/benchmark.h>
#include <malloc.h>

#include <algorithm>
#include <cstdlib>
#include <new>

#include "support/sketch.hpp"
#include "tyne/parsers/load.hpp"

namespace {

using namespace tyne;
using namespace tyne::test;
using enum format::Builtin;

std::ptrdiff_t heap_bytes = 0;
std::ptrdiff_t peak_bytes = 0;

void* counted(void* memory) {
  peak_bytes = std::max(peak_bytes, heap_bytes += static_cast<std::ptrdiff_t>(malloc_usable_size(memory)));
  return memory;
}

void release(void* memory) {
  heap_bytes -= static_cast<std::ptrdiff_t>(malloc_usable_size(memory));
  std::free(memory);
}

int append(Sketch::Graph& graph, format::Builtin code, const Indices& inputs) {
  const auto output = static_cast<int>(graph.tensors.size());
  graph.tensors.push_back({{1, 16}});
  graph.operations.push_back({code, inputs, {output}});
  graph.outputs = {output};
  return output;
}

int append_dense(Sketch::Graph& graph, int input) {
  graph.tensors.push_back(floats({16, 16}, std::vector<float>(256, 1)));
  return append(graph, FULLY_CONNECTED, {input, static_cast<int>(graph.tensors.size()) - 1});
}

/// Residual blocks, one after another.
Sketch::Graph deep(int nodes) {
  Sketch::Graph graph{{{{1, 16}}}, {}};
  for (int x = 0; std::ssize(graph.operations) < nodes;)
    x = append(graph, ADD, {x, append(graph, TANH, {append_dense(graph, x)})});
  return graph;
}

/// Branches whose results all live until one join.
Sketch::Graph wide(int nodes) {
  Sketch::Graph graph{{{{1, 16}}}, {}};
  Indices parts(nodes - 1);
  for (int& part : parts) part = append_dense(graph, 0);
  append(graph, CONCATENATION, parts);
  return graph;
}

void load_graph(benchmark::State& state, Sketch::Graph (*make)(int)) {
  const Bytes file = Sketch{{make(static_cast<int>(state.range(0)))}}.write();
  peak_bytes = heap_bytes = 0;
  for ([[maybe_unused]] auto run : state) expects(static_cast<bool>(load(file)));
  state.counters["peak_bytes"] = static_cast<double>(peak_bytes);
}

BENCHMARK_CAPTURE(load_graph, deep, deep)->Arg(1'000)->Arg(10'000)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(load_graph, wide, wide)->Arg(1'000)->Arg(10'000)->Unit(benchmark::kMillisecond);

}  // namespace

void* operator new(std::size_t bytes) { return counted(std::malloc(bytes)); }
void* operator new(std::size_t bytes, std::align_val_t alignment) {
  return counted(memalign(static_cast<std::size_t>(alignment), bytes));
}
void operator delete(void* memory) noexcept { release(memory); }
void operator delete(void* memory, std::size_t /*bytes*/) noexcept { release(memory); }
void operator delete(void* memory, std::align_val_t /*alignment*/) noexcept { release(memory); }
