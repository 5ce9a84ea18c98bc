// A residual network composed in code, with the weights of each instance in a struct.
#include <cstdio>

#include "tyne/tyne.hpp"

namespace {

using namespace tyne;

struct Weights {
  Tensor<float, 8, 3, 3, 1> stem;
  Tensor<float, 8, 3, 3, 8> block;
  Tensor<float, 2, 8> head;
  Tensor<float, 2> head_bias;
};

constexpr auto stem = conv2d(parameter<&Weights::stem>);
constexpr auto block = conv2d<{.padding = same}>(parameter<&Weights::block>);
constexpr auto head = dense(parameter<&Weights::head>, parameter<&Weights::head_bias>);

constexpr auto classify = [](auto image) {
  const auto features = relu(stem(image));
  const auto pooled = max_pool<{.size = {2, 2}}>(relu(features + block(features)));
  return softmax(head(mean<{.axes = {1, 2}}>(pooled)));
};

using Image = Tensor<float, 1, 18, 18, 1>;
using Classifier = Network<classify, Image>;
static_assert(Classifier::arena_bytes < 32 * 1024, "the compiler knows what the network needs");

/// Set by hand, to tell vertical edges from horizontal ones. `load_npy` reads trained weights.
Weights edge_detector() {
  Weights weights{};
  for (int i = 0; i < 3; ++i) {
    weights.stem(0, i, 0, 0) = weights.stem(1, 0, i, 0) = 1;
    weights.stem(0, i, 2, 0) = weights.stem(1, 2, i, 0) = -1;
  }
  for (int edge = 0; edge < 2; ++edge) weights.block(edge, 1, 1, edge) = weights.head(edge, edge) = 1;
  return weights;
}

}  // namespace

int main() {
  Classifier classifier(edge_detector());
  Image stripes{};
  for (int y = 0; y < 18; ++y) {
    for (int x = 0; x < 18; ++x) stripes(0, y, x, 0) = x % 4 < 2 ? 1 : 0;
  }
  const auto scores = classifier(stripes);
  std::printf("vertical %.2f, horizontal %.2f; arena of %zu bytes\n", scores(0, 0), scores(0, 1),
              Classifier::arena_bytes);
}
