// Padding with one value.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "tyne/ops/call.hpp"

namespace tyne::ops {

/// A number of elements for each axis.
using Margins = std::array<int, max_rank>;

constexpr Status infer_padded(Shape& shape, const Margins& before, const Margins& after) {
  for (int axis = 0; axis < max_rank; ++axis) {
    if (before[axis] == 0 && after[axis] == 0) continue;
    TYNE_TRY(check_axis(axis, shape));
    if (before[axis] < 0 || after[axis] < 0) return fail("the padding must not be negative");
    const Result<int> extent = checked_extent(std::int64_t{before[axis]} + shape[axis] + after[axis]);
    TYNE_TRY(extent);
    shape[axis] = *extent;
  }
  return {};
}

/// Pads with a second input of one value, or else with zero.
struct Pad {
  static constexpr std::string_view name = "pad";
  static constexpr Arity arity{1, 2};

  Margins before{};
  Margins after{};

  void describe(auto&& field) const {
    field("before", before);
    field("after", after);
  }

  constexpr Status infer(Inputs inputs, Outputs outputs) const {
    for (const TensorInfo& input : inputs) TYNE_TRY(check_movable(input, outputs[0]));
    if (inputs.size() > 1 && inputs[1].size() != 1) return fail("the value must be one number, but is ", inputs[1]);
    return infer_padded(outputs[0].shape = inputs[0].shape, before, after);
  }

  TYNE_WHEN_USED
  void reference(const Call& call) const {
    with_storage(call.input().type, [&]<class T> {
      T value{};
      if constexpr (Code<T>) value = static_cast<T>(call.output().quantization.zero_point);
      std::fill_n(call.out<T>(), call.output().size(), call.inputs.size() > 1 ? *call.in<T>(1) : value);
      T* const to = call.out<T>() + corner(call);
      interior(call, 1).for_each([&](const auto& at) { to[at[1]] = call.in<T>()[at[0]]; });
    });
  }

  TYNE_WHEN_USED
  [[nodiscard]] constexpr kernels::Kernel kernel(const Site& site, const simd::Traits& /*target*/) const {
    const auto bytes = static_cast<std::ptrdiff_t>(size_of(site.input().type));
    const int zero_point = site.output().quantization.zero_point;
    if (bytes > 1 && zero_point != 0) return {};
    return kernels::PaddedCopy{kernels::StridedCopy::of(interior(site, bytes), {0, corner(site) * bytes}, bytes),
                               site.output().bytes(), site.inputs.size() > 1 ? bytes : 0,
                               static_cast<std::uint8_t>(zero_point)};
  }

 private:
  [[nodiscard]] constexpr std::ptrdiff_t corner(const Site& site) const {
    const Shape& output = site.output().shape;
    std::ptrdiff_t offset = 0;
    for (int axis = 0; axis < output.rank; ++axis) offset += before[axis] * output.stride(axis);
    return offset;
  }

  static constexpr kernels::LoopNest<2> interior(const Site& site, std::ptrdiff_t unit) {
    const Shape& input = site.input().shape;
    kernels::LoopNest<2> loops;
    for (int axis = 0; axis < input.rank; ++axis) {
      loops.push(input[axis], {input.stride(axis) * unit, site.output().shape.stride(axis) * unit});
    }
    return loops;
  }
};

}  // namespace tyne::ops
