// Expands a sparse constant.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

#include "tyne/parsers/tflite/file.hpp"
#include "tyne/tensor/tensor_info.hpp"

namespace tyne::tflite {

/// The values are the leaves of a tree, in order. Each level splits one axis, or one axis of a block.
class SparseTree {
 public:
  static Result<SparseTree> of(const format::Sparsity& sparsity, const Shape& shape) {
    const std::span<const std::int32_t> order = span_of(sparsity.order());
    const std::span<const std::int32_t> block_axes = span_of(sparsity.block_axes());
    const std::size_t rank = shape.rank;
    if (order.size() != rank + block_axes.size() || order.size() > 2 * rank ||
        order.size() != count_of(sparsity.levels())) {
      return damaged();
    }
    SparseTree tree;
    tree.levels_.resize(order.size());
    // From the innermost level out, each takes its share of what is left of its axis.
    Shape left = shape;
    for (std::size_t depth = order.size(); depth-- > 0;) {
      const format::SparseLevel& source = item(sparsity.levels(), depth);
      const auto entry = static_cast<std::size_t>(order[depth]);
      if (entry >= order.size() || (entry >= rank) != (depth >= rank)) return damaged();
      const int axis = entry < rank ? order[depth] : block_axes[entry - rank];
      if (axis < 0 || axis >= shape.rank) return damaged();
      const int extent = entry < rank ? left[axis] : source.extent();
      if (extent < 1 || left[axis] % extent != 0) return damaged();
      tree.levels_[depth] = {&source, extent, shape[axis] / left[axis] * shape.stride(axis)};
      left[axis] /= extent;
    }
    return tree;
  }

  /// `dense` starts as zeros.
  Status expand(std::span<const std::byte> values, std::span<std::byte> dense, std::size_t element_bytes) const {
    std::vector<std::int32_t> offsets{0};
    for (const Level& level : levels_) {
      std::vector<std::int32_t> children;
      for (std::size_t parent = 0; parent < offsets.size(); ++parent) {
        if (!level.add_children(parent, offsets[parent], children)) return damaged();
      }
      offsets = std::move(children);
    }
    if (offsets.size() > values.size() / element_bytes) return damaged();
    for (std::size_t leaf = 0; leaf < offsets.size(); ++leaf) {
      std::memcpy(&dense[offsets[leaf] * element_bytes], &values[leaf * element_bytes], element_bytes);
    }
    return {};
  }

 private:
  struct Level {
    const format::SparseLevel* source = nullptr;
    int extent = 0;
    std::ptrdiff_t stride = 0;

    bool add_children(std::size_t parent, std::int32_t offset, std::vector<std::int32_t>& children) const {
      const bool is_listed = source->is_compressed() != 0;
      const auto row_start = [&](std::size_t row) {
        return entry(source->row_starts_type(), source->row_starts(), row);
      };
      const std::int64_t first = is_listed ? row_start(parent) : 0;
      const std::int64_t last = is_listed ? row_start(parent + 1) : extent;
      if (first < 0 || last < first || last - first > extent) return false;
      for (std::int64_t i = first; i < last; ++i) {
        const std::int64_t index = is_listed ? entry(source->columns_type(), source->columns(), i) : i;
        if (index < 0 || index >= extent) return false;
        children.push_back(static_cast<std::int32_t>(offset + index * stride));
      }
      return true;
    }
  };

  static Error damaged() { return fail("its sparse layout is damaged"); }

  /// Negative past the end.
  static std::int64_t entry(format::IndexList type, const void* list, std::size_t index) {
    const auto at = [&](const auto* table) -> std::int64_t {
      return table != nullptr && index < count_of(table->values()) ? span_of(table->values())[index] : -1;
    };
    switch (type) {
      case format::IndexList::Int32List: return at(static_cast<const format::Int32List*>(list));
      case format::IndexList::UInt16List: return at(static_cast<const format::UInt16List*>(list));
      case format::IndexList::UInt8List: return at(static_cast<const format::UInt8List*>(list));
      default: return -1;
    }
  }

  std::vector<Level> levels_;
};

}  // namespace tyne::tflite
