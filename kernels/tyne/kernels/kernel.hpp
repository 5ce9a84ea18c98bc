// The list of tuned kernels.
//
// A kernel is plain data: the extents and constants of one layer. `run<Target>` is inlined into its
// caller, so they are constants in a typed network and integers in a loaded model.
#pragma once

#include <cstdint>
#include <string_view>
#include <variant>

#include "tyne/kernels/buffers.hpp"
#include "tyne/kernels/copy.hpp"
#include "tyne/kernels/families/elementwise.hpp"
#include "tyne/kernels/families/recurrent.hpp"
#include "tyne/kernels/families/statistics.hpp"
#include "tyne/kernels/families/weighted.hpp"

namespace tyne::kernels {

/// Compiled headers hold packed data, so this goes up with any change to its layout.
inline constexpr std::uint32_t packed_format = 2;

/// No kernel: the operator's reference loop runs.
struct None {
  static constexpr std::string_view name{};
};

using Kernel = VariantOf<TypeList<None, StridedCopy, PaddedCopy, Join, TableCopy>, WeightedKernels, ElementwiseKernels,
                         StatisticsKernels, RecurrentKernels>;

constexpr bool is_tuned(const Kernel& kernel) { return kernel.index() != 0; }

TYNE_WHEN_USED
constexpr std::string_view name_of(const Kernel& kernel) {
  return std::visit([]<class K>(const K&) { return K::name; }, kernel);
}

TYNE_WHEN_USED
constexpr Needs needs_of(const Kernel& kernel) {
  return std::visit(
      [](const auto& chosen) {
        if constexpr (requires { chosen.needs(); }) {
          return chosen.needs();
        } else {
          return Needs{};
        }
      },
      kernel);
}

}  // namespace tyne::kernels
