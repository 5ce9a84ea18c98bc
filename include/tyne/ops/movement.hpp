// Operators whose output is a strided view of their input, made dense.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string_view>

#include "tyne/ops/call.hpp"
#include "tyne/ops/sliding.hpp"

namespace tyne::ops {

/// Reads the input through nested loops, and writes the output in order.
class StridedView {
 public:
  static constexpr int most_loops = max_rank + 1;

  /// Offsets and strides count elements.
  constexpr explicit StridedView(const Site& site, std::ptrdiff_t start = 0)
      : bytes_(static_cast<std::ptrdiff_t>(size_of(site.input().type))),
        start_(start * bytes_),
        output_stride_(site.output().size() * bytes_) {}

  /// Adds a loop inside the others.
  constexpr void loop(std::ptrdiff_t extent, std::ptrdiff_t stride) {
    output_stride_ /= extent;
    loops_.push(extent, {stride * bytes_, output_stride_});
  }

  /// Where the output lies in the input, in bytes, if it lies there in one piece.
  [[nodiscard]] constexpr std::optional<std::size_t> offset_in_place() const {
    const bool is_one_run = loops_.outer_count == 0 && (loops_.row.extent == 1 || loops_.row.strides[0] == bytes_);
    return is_one_run ? std::optional<std::size_t>(start_) : std::nullopt;
  }

  TYNE_WHEN_USED
  void reference(const Call& call) const {
    loops_.for_each([&](const auto& at) {
      std::memcpy(call.out<std::byte>() + at[1], call.in<std::byte>() + (start_ + at[0]), bytes_);
    });
  }

  TYNE_WHEN_USED
  [[nodiscard]] constexpr kernels::Kernel kernel(const Site& /*site*/, const simd::Traits& /*target*/) const {
    return kernels::StridedCopy::of(loops_, {start_, 0}, bytes_);
  }

 private:
  kernels::LoopNest<2> loops_;
  std::ptrdiff_t bytes_;
  std::ptrdiff_t start_;
  std::ptrdiff_t output_stride_;
};

/// The planner gives the output the input's memory, so nothing runs.
struct Reshape {
  static constexpr std::string_view name = "reshape";
  static constexpr Arity arity{};

  Shape shape{};  ///< one extent may be -1, for whatever is left

  void describe(auto&& field) const { field("shape", shape); }

  constexpr Status infer(Inputs inputs, Outputs outputs) const {
    TYNE_TRY(check_movable(inputs[0], outputs[0]));
    const auto mismatch = [&] { return fail("cannot turn ", inputs[0].shape, " into ", shape); };
    const int* const open = std::find(shape.begin(), shape.end(), -1);
    std::ptrdiff_t left = inputs[0].size();
    for (const int& extent : shape) {
      if (&extent == open) continue;
      if (extent < 1 || left % extent != 0) return mismatch();
      left /= extent;
    }
    if (open == shape.end() && left != 1) return mismatch();
    outputs[0].shape = shape;
    if (open != shape.end()) outputs[0].shape[static_cast<int>(open - shape.begin())] = static_cast<int>(left);
    return {};
  }

  TYNE_WHEN_USED
  static void reference(const Call& call) { std::memmove(call.out<void>(), call.in<void>(), call.input().bytes()); }
};

struct Transpose {
  static constexpr std::string_view name = "transpose";
  static constexpr Arity arity{};

  Axes permutation{};  ///< the input's axis for each of the output's

  void describe(auto&& field) const { field("permutation", permutation); }

  constexpr Status infer(Inputs inputs, Outputs outputs) const {
    const Shape& input = inputs[0].shape;
    TYNE_TRY(check_movable(inputs[0], outputs[0]));
    unsigned seen = 0;
    outputs[0].shape = {};
    for (const int axis : permutation) {
      TYNE_TRY(check_axis(axis, input));
      seen |= 1U << from_start(axis, input);
      outputs[0].shape.push_back(input[from_start(axis, input)]);
    }
    if (permutation.rank != input.rank || seen + 1 != 1U << input.rank) {
      return fail(permutation, " is not a permutation of the axes of ", input);
    }
    return {};
  }

  [[nodiscard]] constexpr StridedView lower(const Site& site) const {
    const Shape& input = site.input().shape;
    StridedView view(site);
    for (const int axis : permutation) view.loop(input[from_start(axis, input)], input.stride(from_start(axis, input)));
    return view;
  }
};

/// Along each axis, takes `size` elements from index `begin` on, `step` apart. A negative step goes backwards.
struct Slice {
  static constexpr std::string_view name = "strided_slice";
  static constexpr Arity arity{};

  Shape begin{};  ///< none for zeros
  Shape size{};
  Shape step{};  ///< none for ones

  void describe(auto&& field) const {
    field("begin", begin);
    field("size", size);
    field("step", step);
  }

  /// `count` elements of one axis, and all of the others.
  static constexpr Slice along(const Shape& input, int axis, int first, int count) {
    Slice slice{.size = input};
    slice.begin.rank = input.rank;
    slice.begin[axis] = first;
    slice.size[axis] = count;
    return slice;
  }

  static constexpr Slice reversing(const Shape& input, const Axes& axes) {
    Slice slice{.size = input};
    for (int axis = 0; axis < input.rank; ++axis) {
      const bool reverses =
          std::any_of(axes.begin(), axes.end(), [&](int given) { return from_start(given, input) == axis; });
      slice.begin.push_back(reverses ? input[axis] - 1 : 0);
      slice.step.push_back(reverses ? -1 : 1);
    }
    return slice;
  }

  [[nodiscard]] constexpr int step_at(int axis) const { return step.rank > 0 && size[axis] > 1 ? step[axis] : 1; }

  constexpr Status infer(Inputs inputs, Outputs outputs) const {
    const Shape& input = inputs[0].shape;
    TYNE_TRY(check_movable(inputs[0], outputs[0]));
    bool fits = size.rank == input.rank && (begin.rank == 0 || begin.rank == input.rank) &&
                (step.rank == 0 || step.rank == input.rank);
    for (int axis = 0; fits && axis < input.rank; ++axis) {
      const std::int64_t last = begin[axis] + (std::int64_t{size[axis]} - 1) * step_at(axis);
      fits = size[axis] > 0 && std::min<std::int64_t>(begin[axis], last) >= 0 &&
             std::max<std::int64_t>(begin[axis], last) < input[axis];
    }
    if (!fits) return fail("cannot take ", size, " from ", begin, " on, out of ", input);
    outputs[0].shape = size;
    return {};
  }

  [[nodiscard]] constexpr StridedView lower(const Site& site) const {
    const Shape& input = site.input().shape;
    std::ptrdiff_t start = 0;
    for (int axis = 0; axis < input.rank; ++axis) start += begin[axis] * input.stride(axis);
    StridedView view(site, start);
    for (int axis = 0; axis < input.rank; ++axis) view.loop(size[axis], step_at(axis) * input.stride(axis));
    return view;
  }
};

/// Repeats the input along each axis.
struct Tile {
  static constexpr std::string_view name = "tile";
  static constexpr Arity arity{};

  Shape repeats{};

  void describe(auto&& field) const { field("repeats", repeats); }

  constexpr Status infer(Inputs inputs, Outputs outputs) const {
    const Shape& input = inputs[0].shape;
    TYNE_TRY(check_movable(inputs[0], outputs[0]));
    if (repeats.rank != input.rank) return fail("cannot repeat ", input, " by ", repeats);
    int loops = 0;
    outputs[0].shape = input;
    for (int axis = 0; axis < input.rank; ++axis) {
      if (repeats[axis] < 1) return fail("cannot repeat ", input, " by ", repeats);
      const Result<int> extent = checked_extent(std::int64_t{repeats[axis]} * input[axis]);
      TYNE_TRY(extent);
      outputs[0].shape[axis] = *extent;
      loops += (repeats[axis] > 1 ? 1 : 0) + (input[axis] > 1 ? 1 : 0);
    }
    if (loops > StridedView::most_loops) return fail("cannot repeat so many axes of ", input, " at once");
    return {};
  }

  [[nodiscard]] constexpr StridedView lower(const Site& site) const {
    const Shape& input = site.input().shape;
    StridedView view(site);
    for (int axis = 0; axis < input.rank; ++axis) {
      view.loop(repeats[axis], 0);
      view.loop(input[axis], input.stride(axis));
    }
    return view;
  }
};

/// Moves blocks of pixels of an NHWC image into its channels or its batch, or back.
struct Shuffle {
  enum class Kind : std::uint8_t { space_to_depth, depth_to_space, space_to_batch, batch_to_space };
  static constexpr Arity arity{};

  Size2d block{};
  Kind kind = Kind::space_to_depth;

  [[nodiscard]] constexpr std::string_view name() const {
    return std::array{"space_to_depth", "depth_to_space", "space_to_batch", "batch_to_space"}[static_cast<int>(kind)];
  }
  void describe(auto&& field) const { field("block", block); }

  constexpr Status infer(Inputs inputs, Outputs outputs) const {
    TYNE_TRY(check_rank("input", inputs[0], 4));
    TYNE_TRY(check_movable(inputs[0], outputs[0]));
    Shape shape = inputs[0].shape;
    int& other = shape[kind == Kind::space_to_depth || kind == Kind::depth_to_space ? 3 : 0];
    const auto move = [&](int& space, int factor) {
      int& from = leaves_space() ? space : other;
      if (factor < 1 || from % factor != 0) return false;
      from /= factor;
      (leaves_space() ? other : space) *= factor;
      return true;
    };
    if (!move(shape[1], block.height) || !move(shape[2], block.width)) {
      return fail("blocks of ", block.height, "x", block.width, " do not divide ", inputs[0].shape);
    }
    outputs[0].shape = shape;
    return {};
  }

  [[nodiscard]] constexpr StridedView lower(const Site& site) const {
    enum Axis : std::uint8_t { batch, y, block_y, x, block_x, channel };
    using Order = std::array<Axis, 6>;
    const Shape& image = leaves_space() ? site.input().shape : site.output().shape;
    const Shape extents{image[0], image[1] / block.height, block.height, image[2] / block.width, block.width, image[3]};
    const Order in_space{batch, y, block_y, x, block_x, channel};
    const Order shuffled = kind == Kind::space_to_depth || kind == Kind::depth_to_space
                               ? Order{batch, y, x, block_y, block_x, channel}
                               : Order{block_y, block_x, batch, y, x, channel};
    std::array<std::ptrdiff_t, 6> strides{};
    std::ptrdiff_t stride = site.input().size();
    for (const Axis axis : leaves_space() ? in_space : shuffled) strides[axis] = stride /= extents[axis];
    StridedView view(site);
    for (const Axis axis : leaves_space() ? shuffled : in_space) view.loop(extents[axis], strides[axis]);
    return view;
  }

 private:
  [[nodiscard]] constexpr bool leaves_space() const {
    return kind == Kind::space_to_depth || kind == Kind::space_to_batch;
  }
};

}  // namespace tyne::ops
