// The list of tuned kernels.
//
// A kernel is plain data: the extents and constants of one layer. `run<Target>` is inlined into its
// caller, so they are constants in a typed network and integers in a loaded model.
#pragma once

#include <cstdint>
#include <string_view>
#include <variant>

#include "tyne/kernels/binary.hpp"
#include "tyne/kernels/buffers.hpp"
#include "tyne/kernels/convolution.hpp"
#include "tyne/kernels/permute.hpp"
#include "tyne/kernels/pool.hpp"
#include "tyne/kernels/recurrent.hpp"
#include "tyne/kernels/softmax.hpp"
#include "tyne/kernels/unary.hpp"

namespace tyne::kernels {

/// Compiled headers hold packed data, so this goes up with any change to its layout.
inline constexpr std::uint32_t packed_format = 1;

/// No kernel: the operator's reference loop runs.
struct None {
  static constexpr std::string_view name{};
};

using Kernel = std::variant<None,                                                        //
                            Convolution<float, Access::dense>,                           //
                            Convolution<float, Access::depthwise>,                       //
                            Convolution<std::uint8_t, Access::dense>,                    //
                            Convolution<std::uint8_t, Access::depthwise>,                //
                            Pool<Maximum<float>>,                                        //
                            Pool<Maximum<std::uint8_t>>,                                 //
                            Pool<FloatAverage>,                                          //
                            Pool<CodeAverage>,                                           //
                            Pool<RescaledSum>,                                           //
                            Binary<FloatArithmetic<Arithmetic::add>>,                    //
                            Binary<FloatArithmetic<Arithmetic::multiply>>,               //
                            Binary<FloatArithmetic<Arithmetic::prelu>>,                  //
                            Binary<CodeArithmetic<Arithmetic::add>>,                     //
                            Binary<CodeArithmetic<Arithmetic::multiply>>,                //
                            Binary<CodeArithmetic<Arithmetic::prelu>>,                   //
                            Recurrent<LstmCell>, Recurrent<GruCell>,                     //
                            Clamp, Leak, Sigmoid, Lookup, FloatsToCodes, CodesToFloats,  //
                            FloatSoftmax, CodeSoftmax, Permute>;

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
