// Layers that work over windows and axes.
#include "layer.hpp"

void tyne::bench::add_layers() {
  using enum DataType;
  for (const DataType type : {float32, int8}) {
    for (const Shape& shape : {Shape{1, 8, 8, 16}, Shape{1, 112, 112, 64}, Shape{1, 33, 45, 3}}) {
      const TensorInfo x = tensor(type, shape);
      for (const ops::Pooling kind : {ops::Pooling::max, ops::Pooling::average}) {
        add({ops::Pool2d{{3, 3}, {2, 2}, same, {}, kind}, {x}});
      }
      add({ops::Reduce{.axes = {1, 2}}, {x}});
      add({ops::Reduce{.axes = {3}, .kind = ops::Reduction::max}, {x}});
      add({ops::ArgExtreme{3}, {x}, {}, tensor(int32, {})});
      add({ops::ResizeBilinear{{2 * shape[1], 2 * shape[2]}, false, true}, {x}});
      add({ops::Softmax{}, {x}, {}, type == int8 ? TensorInfo{type, {}, ops::Softmax::output_quantization(type)} : x});
    }
    add({.op = ops::DetectionPostProcess{.classes = 90},
         .inputs = {tensor(type, {1, 1917, 4}), tensor(type, {1, 1917, 91})},
         .constants = {tensor(type, {1917, 4})},
         .output = tensor(float32, {}),
         .outputs = 4});
  }
}
