// Operators that say, axis by axis, which of the input's indices each of the output's takes.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "tyne/ops/call.hpp"
#include "tyne/ops/padding.hpp"
#include "tyne/ops/sliding.hpp"

namespace tyne::ops {

/// `op.source(call, axis, index)` is the input's index. The shapes may be regrouped from the tensors' own.
template <class Op>
  requires requires(const Op op, const Call& call) {
    { op.source(call, 0, 0) } -> std::same_as<int>;
  }
struct Remap {
  Op op;
  Shape input;
  Shape output;
  int mapped_axes;  ///< at least one; the axes after these are copied whole

  void reference(const Call& call) const {
    const std::size_t bytes = size_of(call.input().type);
    const std::size_t run_bytes = output.stride(mapped_axes - 1) * bytes;
    for (std::ptrdiff_t run = 0, runs = output.product(0, mapped_axes); run < runs; ++run) {
      std::ptrdiff_t from = 0;
      std::ptrdiff_t rest = run;
      for (int axis = mapped_axes - 1; axis >= 0; rest /= output[axis--]) {
        from += op.source(call, axis, static_cast<int>(rest % output[axis])) * input.stride(axis);
      }
      std::memcpy(call.out<std::byte>() + run * run_bytes, call.in<std::byte>() + from * bytes, run_bytes);
    }
  }

  [[nodiscard]] constexpr kernels::Kernel kernel(const Site& site, const simd::Traits& /*target*/) const {
    kernels::TableCopy copy{{}, output.stride(mapped_axes - 1)};
    copy.run_bytes *= static_cast<std::ptrdiff_t>(size_of(site.input().type));
    for (int axis = 0; axis < mapped_axes; ++axis) copy.extents.push_back(output[axis]);
    if (!site.constant_parameters) return {};
    return copy;
  }

  void pack(const Call& call, const simd::Traits& /*target*/, std::byte* packed) const {
    auto* table = reinterpret_cast<std::int32_t*>(packed);
    for (int axis = 0; axis < mapped_axes; ++axis) {
      const auto stride = static_cast<std::int32_t>(input.stride(axis) * size_of(call.input().type));
      for (int index = 0; index < output[axis]; ++index) *table++ = op.source(call, axis, index) * stride;
    }
  }
};

/// Pads with a mirror image.
struct MirrorPad {
  static constexpr std::string_view name = "mirror_pad";
  static constexpr Arity arity{};

  Margins before{};
  Margins after{};
  bool repeat_edge = false;  ///< "symmetric": abc becomes ba|abc|cb rather than cb|abc|ba

  void describe(auto&& field) const {
    field("before", before);
    field("after", after);
    field("repeat_edge", repeat_edge);
  }

  constexpr Status infer(Inputs inputs, Outputs outputs) const {
    const Shape& input = inputs[0].shape;
    TYNE_TRY(check_axis(0, input));
    TYNE_TRY(check_movable(inputs[0], outputs[0]));
    for (int axis = 0; axis < input.rank; ++axis) {
      if (std::max(before[axis], after[axis]) > input[axis] - skipped()) {
        return fail("axis ", axis, " of ", input, " is too short to mirror ", std::max(before[axis], after[axis]));
      }
    }
    return infer_padded(outputs[0].shape = input, before, after);
  }

  [[nodiscard]] int source(const Call& call, int axis, int index) const {
    const int inside = index - before[axis];
    const int last = call.input().shape[axis] - 1;
    if (inside < 0) return skipped() - 1 - inside;
    return inside <= last ? inside : last - skipped() - (inside - last - 1);
  }

  TYNE_WHEN_USED
  [[nodiscard]] constexpr auto lower(const Site& site) const {
    int axes = site.input().shape.rank;
    while (axes > 1 && before[axes - 1] == 0 && after[axes - 1] == 0) --axes;
    return Remap<MirrorPad>{*this, site.input().shape, site.output().shape, axes};
  }

 private:
  [[nodiscard]] constexpr int skipped() const { return repeat_edge ? 0 : 1; }
};

/// Of NHWC images.
struct ResizeNearest {
  static constexpr std::string_view name = "resize_nearest";
  static constexpr Arity arity{};

  Size2d size{};
  bool align_corners = false;
  bool half_pixel_centers = false;

  void describe(auto&& field) const {
    field("size", size);
    field("align_corners", align_corners);
    field("half_pixel_centers", half_pixel_centers);
  }

  constexpr Status infer(Inputs inputs, Outputs outputs) const {
    TYNE_TRY(check_rank("input", inputs[0], 4));
    outputs[0].shape = {inputs[0].shape[0], size.height, size.width, inputs[0].shape[3]};
    return check_movable(inputs[0], outputs[0]);
  }

  /// In float, as TensorFlow Lite does it.
  [[nodiscard]] int source(const Call& call, int axis, int index) const {
    if (axis == 0) return index;
    const int from = call.input().shape[axis];
    const int to = call.output().shape[axis];
    const int inset = align_corners && to > 1 ? 1 : 0;
    const float scale = static_cast<float>(from - inset) / static_cast<float>(to - inset);
    const float position = (static_cast<float>(index) + (half_pixel_centers ? 0.5F : 0)) * scale;
    return static_cast<int>(std::min<double>(align_corners ? std::round(position) : std::floor(position), from - 1));
  }

  TYNE_WHEN_USED
  [[nodiscard]] constexpr auto lower(const Site& site) const {
    return Remap<ResizeNearest>{*this, site.input().shape, site.output().shape, 3};
  }
};

}  // namespace tyne::ops
