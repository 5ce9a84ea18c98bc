// A five-operator expression beside Eigen's.
#include <benchmark/benchmark.h>

#include <Eigen/Core>
#include <array>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <vector>

#include "tyne/tensor/expressions.hpp"

namespace {

constexpr auto formula = [](const auto& a, const auto& b, const auto& c, const auto& d) {
  return (a + b) * (c - d) + a * 0.5F;
};

struct Tyne {
  template <class E, int Dim>
  static auto view(E* data, int size) {
    return tyne::TensorView(data, tyne::Extents<Dim>::from({size}));
  }
};

struct EigenArray {
  template <class E, int Dim>
  static auto view(E* data, int size) {
    using Array = Eigen::Array<float, Dim, 1>;
    return Eigen::Map<std::conditional_t<std::is_const_v<E>, const Array, Array>, Eigen::AlignedMax>(data, size);
  }
};

/// Five arrays on cache lines, at the same addresses for every benchmark of a size.
float* array_at(int index, int size) {
  constexpr int line = 16;
  constexpr std::size_t most_floats = std::size_t{5} * (1'000'000 + line);
  static std::vector<float, Eigen::aligned_allocator<float>> memory(most_floats + line, 1.5F);
  const auto misalignment = reinterpret_cast<std::uintptr_t>(memory.data()) / sizeof(float) % line;
  return memory.data() + (line - misalignment) + std::ptrdiff_t{index} * ((size + line - 1) / line * line);
}

/// The same aligned memory, through each library's views. `Dim` is `Size`, or dynamic.
template <class Library, int Size, int Dim>
void expression(benchmark::State& state) {
  const auto input = [](int index) { return Library::template view<const float, Dim>(array_at(index, Size), Size); };
  struct {
    decltype(input(0)) a, b, c, d;
    decltype(Library::template view<float, Dim>(nullptr, Size)) out;
  } views{input(0), input(1), input(2), input(3), Library::template view<float, Dim>(array_at(4, Size), Size)};
  // Every pass then reads the pointers and sizes afresh, so that no check on them leaves the loop.
  benchmark::DoNotOptimize(&views);
  for ([[maybe_unused]] const auto pass : state) {
    views.out = formula(views.a, views.b, views.c, views.d);
    benchmark::ClobberMemory();
  }
  state.SetItemsProcessed(state.iterations() * Size);
}

/// Each library's own heap arrays, with the alignment that it gives them.
template <class Array, int Size>
void owned(benchmark::State& state) {
  std::array<Array, 5> arrays{Array(Size), Array(Size), Array(Size), Array(Size), Array(Size)};
  for (Array& array : arrays) array = 1.5F;
  benchmark::DoNotOptimize(&arrays);
  for ([[maybe_unused]] const auto pass : state) {
    arrays[4] = formula(arrays[0], arrays[1], arrays[2], arrays[3]);
    benchmark::ClobberMemory();
  }
  state.SetItemsProcessed(state.iterations() * Size);
}

using tyne::dynamic;
using HeapTensor = tyne::Tensor<float, dynamic>;

BENCHMARK(expression<Tyne, 16, 16>)->Name("fixed/16/tyne");
BENCHMARK(expression<EigenArray, 16, 16>)->Name("fixed/16/eigen");
BENCHMARK(expression<Tyne, 1000, 1000>)->Name("fixed/1000/tyne");
BENCHMARK(expression<EigenArray, 1000, 1000>)->Name("fixed/1000/eigen");
BENCHMARK(expression<Tyne, 16, dynamic>)->Name("dynamic/16/tyne");
BENCHMARK(expression<EigenArray, 16, dynamic>)->Name("dynamic/16/eigen");
BENCHMARK(expression<Tyne, 1000, dynamic>)->Name("dynamic/1000/tyne");
BENCHMARK(expression<EigenArray, 1000, dynamic>)->Name("dynamic/1000/eigen");
// Eigen allows no fixed size this large.
BENCHMARK(expression<Tyne, 1'000'000, dynamic>)->Name("dynamic/1000000/tyne");
BENCHMARK(expression<EigenArray, 1'000'000, dynamic>)->Name("dynamic/1000000/eigen");
BENCHMARK(owned<HeapTensor, 16>)->Name("owned/16/tyne");
BENCHMARK(owned<Eigen::ArrayXf, 16>)->Name("owned/16/eigen");
BENCHMARK(owned<HeapTensor, 1000>)->Name("owned/1000/tyne");
BENCHMARK(owned<Eigen::ArrayXf, 1000>)->Name("owned/1000/eigen");
BENCHMARK(owned<HeapTensor, 1'000'000>)->Name("owned/1000000/tyne");
BENCHMARK(owned<Eigen::ArrayXf, 1'000'000>)->Name("owned/1000000/eigen");

}  // namespace
