// The list of tuned kernels.
//
// A kernel is plain data: the extents and constants of one layer. `run<Target>` is inlined into its
// caller, so they are constants in a typed network and integers in a loaded model.
#pragma once

#include <cstdint>
#include <string_view>
#include <variant>

#include "tyne/kernels/any_convolution.hpp"
#include "tyne/kernels/arg_extreme.hpp"
#include "tyne/kernels/binary.hpp"
#include "tyne/kernels/bounded_convolution.hpp"
#include "tyne/kernels/buffers.hpp"
#include "tyne/kernels/conversion.hpp"
#include "tyne/kernels/convolution.hpp"
#include "tyne/kernels/copy.hpp"
#include "tyne/kernels/folded_convolution.hpp"
#include "tyne/kernels/matrix_product.hpp"
#include "tyne/kernels/normalize.hpp"
#include "tyne/kernels/pool.hpp"
#include "tyne/kernels/power.hpp"
#include "tyne/kernels/recurrent.hpp"
#include "tyne/kernels/recurrent/stepwise.hpp"
#include "tyne/kernels/recurrent/svdf.hpp"
#include "tyne/kernels/reduce.hpp"
#include "tyne/kernels/resize_bilinear.hpp"
#include "tyne/kernels/sliding_depthwise.hpp"
#include "tyne/kernels/softmax.hpp"
#include "tyne/kernels/unary.hpp"
#include "tyne/kernels/winograd.hpp"

namespace tyne::kernels {

/// Compiled headers hold packed data, so this goes up with any change to its layout.
inline constexpr std::uint32_t packed_format = 5;

/// No kernel: the operator's reference loop runs.
struct None {
  static constexpr std::string_view name{};
};

using Kernel =
    std::variant<None,
                 // Movement
                 StridedCopy, PaddedCopy, Join, TableCopy,
                 // Weighted sums
                 Convolution<float, Access::dense>, Convolution<float, Access::depthwise>,
                 Convolution<std::uint8_t, Access::dense>, Convolution<std::uint8_t, Access::depthwise>,
                 Convolution<float, Access::lengthwise>, Convolution<float, Access::halves>,
                 Convolution<std::uint8_t, Access::narrow>, BoundedConvolution, SlidingDepthwise, Winograd<float>,
                 Winograd<std::uint8_t>, AnyConvolution, FoldedConvolution, MatrixProduct,
                 // Element-wise
                 FloatFunction, Lookup, Interpolation, FloatArithmetic, CodeArithmetic<std::uint8_t>,
                 CodeArithmetic<std::int16_t>, Power, Choice, FloatsToCodes, CodesToFloats, HalvesToFloats, Slopes,
                 // Over axes and windows
                 Pool, ReduceRows, ArgExtreme, NormalizeRows, NormalizeLocally, CodeSoftmax, Bilinear,
                 // With state
                 Recurrent<LstmCell>, Recurrent<GruCell>, Stepwise, Svdf>;

/// For a kernel that is a constant. Of a family, only its own kind is compiled.
template <simd::Target T, const auto& Chosen>
TYNE_INLINE void run_constant(const Buffers& buffers) {
  if constexpr (requires { Chosen.template run_as<T, Chosen.kind>(buffers); }) {
    Chosen.template run_as<T, Chosen.kind>(buffers);
  } else {
    Chosen.template run<T>(buffers);
  }
}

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
