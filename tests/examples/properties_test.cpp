#include "examples/example.hpp"
#include "support/checks.hpp"
#include "support/harness.hpp"

namespace tyne::test {
namespace {

void check_kernels(const std::vector<Drawer>& drawers, int seed) {
  constexpr int draws = 400;
  Random random(seed);
  for (const Drawer& draw : drawers) {
    int accepted = 0;
    for (int round = 0; round < draws; ++round) {
      const std::optional<Example> example = draw(random, random.any_tensor());
      if (!example || !output_of(*example)) continue;
      ++accepted;
      run_everywhere(example->op, example->inputs, example->output, example->outputs, example->tolerance);
    }
    CHECK_MESSAGE(accepted > 0, "drawer ", &draw - drawers.data(), " drew nothing that is valid");
  }
}

TEST_SUITE("kernels") {
  TEST_CASE("random elementwise operators agree with their reference loops") {
    check_kernels(elementwise_drawers(), 1);
  }
  TEST_CASE("random movement operators agree with their reference loops") { check_kernels(movement_drawers(), 2); }
  TEST_CASE("random recurrent operators agree with their reference loops") { check_kernels(recurrent_drawers(), 3); }
  TEST_CASE("random statistics operators agree with their reference loops") { check_kernels(statistics_drawers(), 4); }
  TEST_CASE("random weighted operators agree with their reference loops") { check_kernels(weighted_drawers(), 5); }
}

}  // namespace
}  // namespace tyne::test
