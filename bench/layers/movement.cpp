// Layers that only move values.
#include "layer.hpp"

void tyne::bench::add_layers() {
  for (const Shape& shape : {Shape{1, 8, 8, 16}, Shape{1, 112, 112, 64}, Shape{1, 33, 45, 3}}) {
    for (const DataType type : {DataType::float32, DataType::int8}) {
      const TensorInfo x = tensor(type, shape);
      add({ops::Transpose{{0, 3, 1, 2}}, {x}});
      add({ops::Pad{{0, 1, 1, 0}, {0, 1, 1, 0}}, {x}});
      add({ops::Concat{3}, {x, x}});
      add({ops::Slice::along(shape, 3, 1, shape[3] / 2), {x}});
      add({ops::ResizeNearest{{2 * shape[1], 2 * shape[2]}}, {x}});
    }
  }
}
