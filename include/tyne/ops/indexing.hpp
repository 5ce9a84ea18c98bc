// Operators whose indices are a tensor. An index that is out of range is a fault.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <type_traits>
#include <utility>

#include "tyne/ops/call.hpp"
#include "tyne/ops/domain.hpp"
#include "tyne/ops/remap.hpp"

namespace tyne::ops {

constexpr Status check_indices(const TensorInfo& indices) {
  if (indices.type == DataType::int16 || indices.type == DataType::int32 || indices.type == DataType::int64) return {};
  return fail("indices must be int16, int32 or int64, but are ", indices);
}

/// The indices are an operator's last input.
inline std::int64_t index_at(const Call& call, std::ptrdiff_t position) {
  const std::size_t input = call.inputs.size() - 1;
  return integer_at(call.data[input], call.inputs[input].type, position);
}

/// An index below `limit`; zero after a fault.
inline int checked_index(const Call& call, std::ptrdiff_t position, int limit) {
  const std::int64_t index = index_at(call, position);
  if (index >= 0 && index < limit) return static_cast<int>(index);
  call.report("an index is out of range", index);
  return 0;
}

/// Appends the axes of `from` from `first` up to, but without, `last`.
constexpr Status append_axes(Shape& to, const Shape& from, int first, int last) {
  if (to.rank + last - first > max_rank) return fail("the output's rank is over the limit of ", max_rank);
  for (int axis = first; axis < last; ++axis) to.push_back(from[axis]);
  return {};
}

/// Takes the data, then the indices, whose axes take the place of `axis`.
struct Gather {
  static constexpr std::string_view name = "gather";
  static constexpr Arity arity{2};

  int axis = 0;
  int batch_dims = 0;  ///< leading axes that the data and the indices share

  void describe(auto&& field) const {
    field("axis", axis);
    field("batch_dims", batch_dims);
  }

  constexpr Status infer(Inputs inputs, Outputs outputs) const {
    const Shape& data = inputs[0].shape;
    const Shape& indices = inputs[1].shape;
    TYNE_TRY(check_movable(inputs[0], outputs[0]));
    TYNE_TRY(check_indices(inputs[1]));
    TYNE_TRY(check_axis(axis, data));
    const int along = from_start(axis, data);
    const int shared = from_start(batch_dims, indices);
    if (shared < 0 || shared > std::min(along, indices.rank) ||
        !std::equal(data.begin(), data.begin() + shared, indices.begin())) {
      return fail(data, " and the indices ", indices, " do not share ", batch_dims, " axes before axis ", axis);
    }
    Shape& output = outputs[0].shape = {};
    TYNE_TRY(append_axes(output, data, 0, along));
    TYNE_TRY(append_axes(output, indices, shared, indices.rank));
    return append_axes(output, data, along + 1, data.rank);
  }

  TYNE_WHEN_USED
  void reference(const Call& call) const {
    const auto [batches, rows, extent, count, run] = layout(call);
    const std::size_t bytes = run * size_of(call.input().type);
    auto* output = call.out<std::byte>();
    for (std::ptrdiff_t row = 0; row < std::ptrdiff_t{batches} * rows; ++row) {
      const std::byte* const input = call.in<std::byte>() + row * extent * bytes;
      for (std::ptrdiff_t i = row / rows * count, end = i + count; i < end; ++i, output += bytes) {
        std::memcpy(output, input + checked_index(call, i, extent) * bytes, bytes);
      }
    }
  }

  TYNE_WHEN_USED
  [[nodiscard]] constexpr kernels::Kernel kernel(const Site& site, const simd::Traits& target) const {
    return layout(site).batches == 1 ? remap(site).kernel(site, target) : kernels::Kernel{};
  }

  TYNE_WHEN_USED
  void pack(const Call& call, const simd::Traits& target, std::byte* packed) const {
    remap(call).pack(call, target, packed);
  }

 private:
  /// The data is [batches, rows, extent, run], and the indices [batches, count].
  struct Layout {
    int batches, rows, extent, count, run;
  };

  [[nodiscard]] constexpr Layout layout(const Site& site) const {
    const Shape& data = site.input().shape;
    const Shape& indices = site.inputs[1].shape;
    const int along = from_start(axis, data);
    const int shared = from_start(batch_dims, indices);
    return {static_cast<int>(data.product(0, shared)), static_cast<int>(data.product(shared, along)), data[along],
            static_cast<int>(indices.product(shared, indices.rank)), static_cast<int>(data.stride(along))};
  }

  struct Lookup {
    int extent;

    [[nodiscard]] int source(const Call& call, int along, int index) const {
      return along == 0 ? index : checked_index(call, index, extent);
    }
  };

  [[nodiscard]] constexpr Remap<Lookup> remap(const Site& site) const {
    const Layout all = layout(site);
    return {{all.extent}, {all.rows, all.extent, all.run}, {all.rows, all.count, all.run}, 2};
  }
};

/// The last axis of the indices holds coordinates along the first axes of `target`. Gives the shape of what they pick.
constexpr Result<Shape> picked_shape(const Shape& target, const TensorInfo& indices) {
  TYNE_TRY(check_indices(indices));
  if (indices.shape.rank == 0 || indices.shape.back() > target.rank) {
    return fail("the indices ", indices.shape, " are not coordinates in ", target);
  }
  Shape picked;
  TYNE_TRY(append_axes(picked, indices.shape, 0, indices.shape.rank - 1));
  TYNE_TRY(append_axes(picked, target, indices.shape.back(), target.rank));
  return picked;
}

/// Calls `body(offset in the target, offset in what is picked, elements)` for each set of coordinates.
void for_each_pick(const Call& call, const Shape& target,
                   std::invocable<std::ptrdiff_t, std::ptrdiff_t, std::ptrdiff_t> auto&& body) {
  const int depth = call.inputs[1].shape.back();
  const std::ptrdiff_t run = target.stride(depth - 1);
  for (std::ptrdiff_t pick = 0, picks = call.inputs[1].size() / depth; pick < picks; ++pick) {
    std::ptrdiff_t offset = 0;
    for (int axis = 0; axis < depth; ++axis) {
      offset = offset * target[axis] + checked_index(call, pick * depth + axis, target[axis]);
    }
    body(offset * run, pick * run, run);
  }
}

/// Takes the data, then coordinates in it.
struct GatherNd {
  static constexpr std::string_view name = "gather_nd";
  static constexpr Arity arity{2};

  static constexpr Status infer(Inputs inputs, Outputs outputs) {
    const Result<Shape> picked = picked_shape(inputs[0].shape, inputs[1]);
    TYNE_TRY(picked);
    outputs[0].shape = *picked;
    return check_movable(inputs[0], outputs[0]);
  }

  TYNE_WHEN_USED
  static void reference(const Call& call) {
    const std::size_t bytes = size_of(call.input().type);
    for_each_pick(call, call.input().shape, [&](std::ptrdiff_t from, std::ptrdiff_t to, std::ptrdiff_t run) {
      std::memcpy(call.out<std::byte>() + to * bytes, call.in<std::byte>() + from * bytes, run * bytes);
    });
  }
};

/// Takes the updates, then their coordinates, and adds them to zeros. Integers count as stored, and wrap.
struct ScatterNd {
  static constexpr std::string_view name = "scatter_nd";
  static constexpr Arity arity{2};

  Shape shape{};  ///< of the output

  void describe(auto&& field) const { field("shape", shape); }

  constexpr Status infer(Inputs inputs, Outputs outputs) const {
    const DataType type = inputs[0].type;
    if (is_floating(type) && type != DataType::float32) return fail(type, " is not supported");
    const Result<Shape> picked = picked_shape(shape, inputs[1]);
    TYNE_TRY(picked);
    if (inputs[0].shape != *picked) return fail("the updates must be ", *picked, ", but are ", inputs[0].shape);
    outputs[0].shape = shape;
    return check_movable(inputs[0], outputs[0]);
  }

  TYNE_WHEN_USED
  void reference(const Call& call) const {
    std::memset(call.out<void>(), 0, call.output().bytes());
    with_storage(call.input().type, [&]<class T> {
      if constexpr (std::is_arithmetic_v<T>) {
        using Sum = std::conditional_t<std::integral<T>, std::uint64_t, T>;
        for_each_pick(call, shape, [&](std::ptrdiff_t to, std::ptrdiff_t from, std::ptrdiff_t run) {
          T* const sums = call.out<T>() + to;
          for (std::ptrdiff_t i = 0; i < run; ++i) {
            sums[i] = static_cast<T>(static_cast<Sum>(sums[i]) + static_cast<Sum>(call.in<T>()[from + i]));
          }
        });
      }
    });
  }
};

/// A box inside a tensor, at a corner that an operator's last input gives.
struct Box {
  const Shape& whole;
  const Shape& part;

  constexpr Status check(const TensorInfo& corner) const {
    TYNE_TRY(check_indices(corner));
    if (corner.size() != whole.rank) return fail("a corner in ", whole, " cannot be ", corner);
    bool fits = part.rank == whole.rank;
    for (int axis = 0; fits && axis < whole.rank; ++axis) fits = part[axis] >= 1 && part[axis] <= whole[axis];
    if (!fits) return fail(part, " does not fit in ", whole);
    return {};
  }

  /// Calls `copy(offset in the whole, offset in the part, bytes)`. `corner(axis, limit)` is below `limit`.
  void for_each_run(std::ptrdiff_t element_bytes, std::invocable<int, int> auto&& corner,
                    std::invocable<std::ptrdiff_t, std::ptrdiff_t, std::ptrdiff_t> auto&& copy) const {
    kernels::LoopNest<2> loops;
    std::ptrdiff_t start = 0;
    for (int axis = 0; axis < whole.rank; ++axis) {
      start += corner(axis, whole[axis] - part[axis] + 1) * whole.stride(axis) * element_bytes;
      loops.push(part[axis], {whole.stride(axis) * element_bytes, part.stride(axis) * element_bytes});
    }
    loops.push(element_bytes, {1, 1});
    const std::ptrdiff_t run = loops.row.strides[0] == 1 ? std::exchange(loops.row.extent, 1) : 1;
    loops.for_each([&](const auto& at) { copy(start + at[0], at[1], run); });
  }
};

/// Takes the data, then the first index along each axis.
struct DynamicSlice {
  static constexpr std::string_view name = "dynamic_slice";
  static constexpr Arity arity{2};

  Shape size{};

  void describe(auto&& field) const { field("size", size); }

  constexpr Status infer(Inputs inputs, Outputs outputs) const {
    TYNE_TRY(check_movable(inputs[0], outputs[0]));
    outputs[0].shape = size;
    return Box{inputs[0].shape, size}.check(inputs[1]);
  }

  TYNE_WHEN_USED
  void reference(const Call& call) const {
    Box{call.input().shape, size}.for_each_run(
        size_of(call.input().type), [&](int axis, int limit) { return checked_index(call, axis, limit); },
        [&](std::ptrdiff_t from, std::ptrdiff_t to, std::ptrdiff_t bytes) {
          std::memcpy(call.out<std::byte>() + to, call.in<std::byte>() + from, bytes);
        });
  }
};

/// Takes the data, an update, and the first index along each axis, which is clamped so that the update fits.
struct UpdateSlice {
  static constexpr std::string_view name = "update_slice";
  static constexpr Arity arity{3};

  static constexpr Status infer(Inputs inputs, Outputs outputs) {
    for (const TensorInfo& input : inputs.first(2)) TYNE_TRY(check_movable(input, outputs[0]));
    outputs[0].shape = inputs[0].shape;
    return Box{inputs[0].shape, inputs[1].shape}.check(inputs[2]);
  }

  TYNE_WHEN_USED
  static void reference(const Call& call) {
    std::memcpy(call.out<void>(), call.in<void>(), call.input().bytes());
    Box{call.input().shape, call.inputs[1].shape}.for_each_run(
        size_of(call.input().type),
        [&](int axis, int limit) { return std::clamp<std::int64_t>(index_at(call, axis), 0, limit - 1); },
        [&](std::ptrdiff_t to, std::ptrdiff_t from, std::ptrdiff_t bytes) {
          std::memcpy(call.out<std::byte>() + to, call.in<std::byte>(1) + from, bytes);
        });
  }
};

}  // namespace tyne::ops
