// Recurrent layers, with float, hybrid and integer arithmetic.
#include <array>
#include <utility>

#include "layer.hpp"

void tyne::bench::add_layers() {
  using enum DataType;
  using enum ops::Recurrent::Kind;
  for (const auto [steps, inputs, units] : {std::array{1, 8, 16}, {100, 128, 256}, {7, 41, 35}}) {
    for (const auto& [type, weights] : {std::pair{float32, float32}, {float32, int8}, {int8, int8}}) {
      for (const auto& [kind, gates] : {std::pair{lstm, 4}, {gru, 3}}) {
        if (kind == gru && type == int8) continue;
        add({ops::Recurrent{.kind = kind},
             {tensor(type, {1, steps, inputs})},
             {tensor(weights, {gates * units, inputs}), tensor(weights, {gates * units, units})}});
      }
    }
  }
}
