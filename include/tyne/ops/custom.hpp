// An operator whose work is a function of the user's.
#pragma once

#include <cstddef>
#include <limits>
#include <string_view>

#include "tyne/ops/call.hpp"

namespace tyne::ops {

struct Custom {
  static constexpr std::string_view name = "custom";
  static constexpr Arity arity{1, std::numeric_limits<std::size_t>::max()};

  void (*function)(const Call&) = nullptr;
  Shape shape{};  ///< of the output

  constexpr Status infer(Inputs /*inputs*/, Outputs outputs) const {
    outputs[0].shape = shape;
    return {};
  }

  void reference(const Call& call) const { function(call); }
};

}  // namespace tyne::ops
