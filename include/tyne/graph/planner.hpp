// Places blocks in one arena, knowing only their sizes and lifetimes.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

namespace tyne {

struct Block {
  std::uint64_t bytes = 0;
  std::size_t first = 0;  ///< the steps during which it lives, inclusive
  std::size_t last = 0;
  std::uint64_t offset = 0;
};

namespace detail {

/// The placed blocks, as a tree over their order of birth, so that a search skips the long dead.
class PlacedBlocks {
 public:
  constexpr explicit PlacedBlocks(std::span<const Block> blocks)
      : blocks_(blocks.data()), leaves_(std::bit_ceil(blocks.size())), ends_(2 * leaves_) {}

  constexpr void insert(std::size_t index) {
    const std::size_t end = blocks_[index].last + 1;
    for (std::size_t node = leaves_ + index; node > 0 && ends_[node] < end; node /= 2) ends_[node] = end;
  }

  constexpr void find_overlaps(const Block& block, std::vector<const Block*>& found) const {
    found.clear();
    search(block, found, 1, 0, leaves_);
  }

 private:
  // NOLINTNEXTLINE(misc-no-recursion): as deep as the tree, at most 64
  constexpr void search(const Block& block, std::vector<const Block*>& found, std::size_t node, std::size_t first_leaf,
                        std::size_t leaves) const {
    if (ends_[node] <= block.first || blocks_[first_leaf].first > block.last) return;
    if (leaves == 1) return found.push_back(blocks_ + first_leaf);
    search(block, found, 2 * node, first_leaf, leaves / 2);
    search(block, found, 2 * node + 1, first_leaf + leaves / 2, leaves / 2);
  }

  const Block* blocks_;
  std::size_t leaves_;
  std::vector<std::size_t> ends_;  ///< one past the last step of any placed block under a node
};

}  // namespace detail

/// Gives each block, largest first, the lowest offset that is free for all its life, and returns the
/// arena's size. `blocks` must be in order of `first`.
constexpr std::uint64_t plan_arena(std::span<Block> blocks) {
  std::vector<std::size_t> order(blocks.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.data(), order.data() + order.size(), [all = blocks.data()](std::size_t a, std::size_t b) {
    return all[a].bytes != all[b].bytes ? all[a].bytes > all[b].bytes : a < b;
  });

  detail::PlacedBlocks placed(blocks);
  std::vector<const Block*> overlaps;
  std::uint64_t arena_bytes = 0;
  for (const std::size_t index : order) {
    Block& block = blocks[index];
    placed.find_overlaps(block, overlaps);
    std::sort(overlaps.data(), overlaps.data() + overlaps.size(),
              [](const Block* a, const Block* b) { return a->offset < b->offset; });
    block.offset = 0;
    for (const Block* other : overlaps) {
      if (block.offset + block.bytes <= other->offset) break;
      block.offset = std::max(block.offset, other->offset + other->bytes);
    }
    placed.insert(index);
    arena_bytes = std::max(arena_bytes, block.offset + block.bytes);
  }
  return arena_bytes;
}

}  // namespace tyne
