// Convolutions and products, the last beside Eigen's.
#include <benchmark/benchmark.h>

#include <Eigen/Core>
#include <array>
#include <string>

#include "layer.hpp"

namespace tyne::bench {
namespace {

using enum DataType;

struct Image {
  int side;
  int inputs;
  int outputs;
};

void add_convolutions(DataType type, DataType weights) {
  for (const auto [side, inputs, outputs] : {Image{8, 16, 16}, {56, 64, 64}, {7, 512, 512}, {33, 3, 13}, {45, 37, 1}}) {
    const TensorInfo image = tensor(type, {1, side, side, inputs});
    for (const int taps : {1, 3}) {
      add({ops::Conv2d{.padding = same}, {image}, {tensor(weights, {outputs, taps, taps, inputs})}});
    }
    add({ops::DepthwiseConv2d{.padding = same}, {image}, {tensor(weights, {1, 3, 3, inputs})}});
    add({ops::DepthwiseConv2d{.stride = {2, 2}, .padding = same}, {image}, {tensor(weights, {1, 5, 5, inputs})}});
    add({ops::TransposeConv2d{.stride = {2, 2}}, {image}, {tensor(weights, {outputs, 2, 2, inputs})}});
  }
}

void eigen_product(benchmark::State& state, int rows, int depth, int columns) {
  using Matrix = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  const Matrix left = Matrix::Random(rows, depth);
  const Matrix right = Matrix::Random(depth, columns);
  Matrix product(rows, columns);
  for ([[maybe_unused]] const auto round : state) {
    product.noalias() = left * right;
    benchmark::DoNotOptimize(product.data());
  }
  state.counters["multiply_adds"] = {1.0 * rows * depth * columns, benchmark::Counter::kIsIterationInvariantRate};
}

void add_products(int rows, int depth, int columns) {
  for (const DataType type : {float32, int8}) {
    add({ops::FullyConnected{}, {tensor(type, {rows, depth})}, {tensor(type, {columns, depth})}});
    add({ops::MatMul{}, {tensor(type, {rows, depth}), tensor(type, {depth, columns})}});
  }
  const std::string name = to_text("eigen/", tensor(float32, {rows, depth}), "/", tensor(float32, {depth, columns}));
  benchmark::RegisterBenchmark(name.c_str(), eigen_product, rows, depth, columns)->UseRealTime();
}

}  // namespace

void add_layers() {
  add_convolutions(float32, float32);
  add_convolutions(int8, int8);
  add_convolutions(int16, int8);
  add_convolutions(float32, int8);
  for (const auto [rows, depth, columns] : {std::array{1, 256, 256}, {16, 16, 16}, {512, 512, 512}, {99, 67, 35}}) {
    add_products(rows, depth, columns);
  }
}

}  // namespace tyne::bench
