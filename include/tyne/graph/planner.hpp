// Places blocks in one arena, knowing only their sizes and lifetimes.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "tyne/simd/compiler.hpp"

namespace tyne {

struct Block {
  std::uint64_t bytes = 0;
  std::size_t first = 0;  ///< the steps during which it lives, inclusive
  std::size_t last = 0;
  /// A later block that takes this one's memory over, and so has the same offset; zero for none.
  std::size_t heir = 0;
  std::uint64_t offset = 0;
};

namespace detail {

// Raw pointers throughout: under a compiler's limit on constant evaluation, every call counts.
// Vectors of numbers name their zero, without which Clang cannot evaluate libstdc++ 12's constructor.

/// The offsets strictly between `low` and `high` would make a block collide with another.
struct Obstacle {
  std::int64_t low;
  std::int64_t high;
};

/// The placed blocks, as a tree over their order of birth, so that a search skips the long dead.
class PlacedBlocks {
 public:
  constexpr explicit PlacedBlocks(std::span<const Block> blocks)
      : blocks_(blocks.data()), leaves_(std::bit_ceil(blocks.size())), tree_(2 * leaves_, 0), ends_(tree_.data()) {}

  constexpr void insert(std::size_t index) {
    const std::size_t end = blocks_[index].last + 1;
    for (std::size_t node = leaves_ + index; node > 0 && ends_[node] < end; node /= 2) ends_[node] = end;
  }

  constexpr void add_obstacles(const Block& block, std::vector<Obstacle>& found) const {
    search(block, found, 1, 0, leaves_);
  }

 private:
  // NOLINTNEXTLINE(misc-no-recursion): as deep as the tree, at most 64
  constexpr void search(const Block& block, std::vector<Obstacle>& found, std::size_t node, std::size_t first_leaf,
                        std::size_t leaves) const {
    if (ends_[node] <= block.first || blocks_[first_leaf].first > block.last) return;
    if (leaves == 1) {
      const auto offset = static_cast<std::int64_t>(blocks_[first_leaf].offset);
      return found.push_back({offset - static_cast<std::int64_t>(block.bytes),
                              offset + static_cast<std::int64_t>(blocks_[first_leaf].bytes)});
    }
    search(block, found, 2 * node, first_leaf, leaves / 2);
    search(block, found, 2 * node + 1, first_leaf + leaves / 2, leaves / 2);
  }

  const Block* blocks_;
  std::size_t leaves_;
  std::vector<std::size_t> tree_;
  std::size_t* ends_;  ///< one past the last step of any placed block under a node
};

/// A block and its heirs.
struct Lineage {
  std::size_t founder;
  std::uint64_t bytes;  ///< of the largest
};

TYNE_WHEN_USED
constexpr std::vector<Lineage> largest_first(std::span<const Block> blocks) {
  const Block* const all = blocks.data();
  std::vector<std::uint8_t> inherits(blocks.size(), 0);
  std::vector<Lineage> lineages;
  lineages.reserve(blocks.size());
  for (std::size_t founder = 0; founder < blocks.size(); ++founder) {
    if (inherits[founder] != 0) continue;
    std::uint64_t bytes = all[founder].bytes;
    for (std::size_t heir = all[founder].heir; heir != 0; heir = all[heir].heir) {
      inherits[heir] = 1;
      bytes = std::max(bytes, all[heir].bytes);
    }
    lineages.push_back({founder, bytes});
  }
  std::sort(lineages.data(), lineages.data() + lineages.size(), [](const Lineage& a, const Lineage& b) {
    return a.bytes != b.bytes ? a.bytes > b.bytes : a.founder < b.founder;
  });
  return lineages;
}

TYNE_WHEN_USED
constexpr std::uint64_t lowest_free_offset(std::vector<Obstacle>& obstacles) {
  Obstacle* obstacle = obstacles.data();
  Obstacle* const end = obstacle + obstacles.size();
  std::sort(obstacle, end, [](const Obstacle& a, const Obstacle& b) { return a.low < b.low; });
  std::int64_t offset = 0;
  for (; obstacle != end && obstacle->low < offset; ++obstacle) offset = std::max(offset, obstacle->high);
  return static_cast<std::uint64_t>(offset);
}

/// Gives each block, largest first, the lowest offset that is free for all its life and its heirs'.
TYNE_WHEN_USED
constexpr std::uint64_t plan_tightly(std::span<Block> blocks) {
  Block* const all = blocks.data();
  PlacedBlocks placed(blocks);
  std::vector<Obstacle> obstacles;
  std::uint64_t arena_bytes = 0;
  for (const Lineage& lineage : largest_first(blocks)) {
    obstacles.clear();
    std::size_t index = lineage.founder;
    do {
      placed.add_obstacles(all[index], obstacles);
    } while ((index = all[index].heir) != 0);

    const std::uint64_t offset = lowest_free_offset(obstacles);
    index = lineage.founder;
    do {
      all[index].offset = offset;
      placed.insert(index);
    } while ((index = all[index].heir) != 0);
    arena_bytes = std::max(arena_bytes, offset + lineage.bytes);
  }
  return arena_bytes;
}

/// Goes through the blocks in order of birth. Each takes a dead one's memory, if one is of about its size.
TYNE_WHEN_USED
constexpr std::uint64_t plan_in_order(std::span<Block> blocks) {
  std::vector<Lineage> lineages = largest_first(blocks);
  const auto room = [](const Lineage& lineage) {
    const std::uint64_t step = std::max<std::uint64_t>(std::bit_floor(lineage.bytes) / 4, 1);
    return (lineage.bytes + step - 1) / step * step;
  };
  std::sort(lineages.begin(), lineages.end(), [&](const Lineage& a, const Lineage& b) {
    return room(a) != room(b) ? room(a) > room(b) : a.founder < b.founder;
  });
  const auto frees_later = [](const Block* a, const Block* b) { return a->last > b->last; };
  std::vector<const Block*> tenants;  // of this size's places, as a heap
  std::uint64_t arena_bytes = 0;
  std::uint64_t size = 0;
  for (const Lineage& lineage : lineages) {
    if (std::exchange(size, room(lineage)) != room(lineage)) tenants.clear();
    Block* block = &blocks[lineage.founder];
    if (!tenants.empty() && tenants[0]->last < block->first) {
      block->offset = tenants[0]->offset;
      std::pop_heap(tenants.begin(), tenants.end(), frees_later);
      tenants.pop_back();
    } else {
      block->offset = std::exchange(arena_bytes, arena_bytes + size);
    }
    for (; block->heir != 0; block = &blocks[block->heir]) blocks[block->heir].offset = block->offset;
    tenants.push_back(block);
    std::push_heap(tenants.begin(), tenants.end(), frees_later);
  }
  return arena_bytes;
}

/// Planning tightly takes time for every pair of blocks that live at once.
TYNE_WHEN_USED
constexpr bool is_crowded(std::span<const Block> blocks) {
  constexpr std::size_t most_neighbours = 128;  // on average
  if (blocks.size() <= 2 * most_neighbours) return false;
  std::size_t pairs = 0;
  const Block* const end = blocks.data() + blocks.size();
  for (const Block* block = blocks.data(); block != end; ++block) {
    for (const Block* later = block + 1; later != end && later->first <= block->last; ++later) {
      if (++pairs > most_neighbours * blocks.size()) return true;
    }
  }
  return false;
}

}  // namespace detail

/// Gives each block an offset, and returns the arena's size. `blocks` must be in order of `first`.
TYNE_WHEN_USED
constexpr std::uint64_t plan_arena(std::span<Block> blocks) {
  return detail::is_crowded(blocks) ? detail::plan_in_order(blocks) : detail::plan_tightly(blocks);
}

}  // namespace tyne
