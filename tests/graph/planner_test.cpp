#include "tyne/graph/planner.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "support/checks.hpp"
#include "support/random.hpp"

namespace tyne::test {

TEST_CASE("a chain needs room for its largest neighbours, and the compiler can work that out") {
  constexpr std::uint64_t arena_bytes = [] {
    std::array<Block, 400> chain{};
    for (std::size_t i = 0; i < chain.size(); ++i) chain[i] = {i % 2 == 0 ? 100U : 30U, i, i + 1};
    return plan_arena(chain);
  }();
  CHECK(arena_bytes == 130);
}

TEST_CASE("heirs share an offset that is free for each of them in its own time") {
  std::array<Block, 4> blocks{{{.bytes = 10, .first = 0, .last = 1, .heir = 2}, {50, 0, 0}, {100, 1, 2}, {7, 2, 2}}};
  CHECK(plan_arena(blocks) == 107);
  CHECK(blocks[0].offset == blocks[2].offset);
  CHECK(blocks[1].offset == 10);
}

TEST_CASE("blocks that live together never share a byte") {
  for (int seed = 0; seed < 50; ++seed) {
    Random random(seed);
    // Hundreds that live at once take the quicker planner.
    const bool is_crowded = seed % 10 == 0;
    std::vector<Block> blocks(is_crowded ? 1000 : random.between(0, 70));
    for (std::size_t now = 0; Block& block : blocks) {
      now += random.between(0, 1);
      block = {static_cast<std::uint64_t>(random.between(1, 100)), now,
               now + random.between(0, random.pick({2, is_crowded ? 500 : 30}))};
    }
    const std::uint64_t arena_bytes = plan_arena(blocks);
    for (const Block& a : blocks) {
      const auto collides = [&](const Block& b) {
        return a.first <= b.last && b.first <= a.last && a.offset < b.offset + b.bytes && b.offset < a.offset + a.bytes;
      };
      REQUIRE(a.offset + a.bytes <= arena_bytes);
      REQUIRE(std::ranges::count_if(blocks, collides) == 1);
    }
  }
}

}  // namespace tyne::test
