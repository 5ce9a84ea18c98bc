// Functions, broadcasts and conversions.
#include "layer.hpp"

void tyne::bench::add_layers() {
  using enum DataType;
  using enum ops::UnaryKind;
  for (const Shape& shape : {Shape{1, 64}, Shape{16384, 64}, Shape{1001, 3}}) {
    for (const DataType type : {float32, int8, int16}) {
      const TensorInfo x = tensor(type, shape);
      for (const ops::UnaryKind kind : {logistic, hard_swish, gelu}) add({ops::Unary{kind}, {x}});
      for (const ops::BinaryKind kind : {ops::BinaryKind::add, ops::BinaryKind::mul}) {
        add({ops::Binary{kind}, {x, x}});
        add({ops::Binary{kind}, {x, tensor(type, {shape.back()})}});
      }
    }
    add({ops::Quantize{}, {tensor(float32, shape)}, {}, tensor(int8, {})});
    add({ops::Dequantize{}, {tensor(int8, shape)}, {}, tensor(float32, {})});
  }
}
