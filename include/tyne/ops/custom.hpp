// Operators whose work is the user's.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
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

/// The work of an operator that is defined at run time. Instances of a model share it, so what changes from run to
/// run belongs in `Call::state`.
class Routine {
 public:
  Routine() = default;
  Routine(const Routine&) = delete;
  Routine& operator=(const Routine&) = delete;
  virtual ~Routine() = default;

  /// Checks the inputs, and gives the outputs their shapes.
  virtual Status infer(Inputs inputs, Outputs outputs) const = 0;
  /// The bytes of `Call::scratch` and `Call::state`.
  [[nodiscard]] virtual kernels::Needs needs(const Site& /*site*/) const { return {}; }
  virtual void run(const Call& call) const = 0;
};

struct External {
  enum class Kind : std::uint8_t { custom, branch, loop };
  static constexpr Arity arity{0, std::numeric_limits<std::size_t>::max(), 0};
  static constexpr bool stateful = true;

  const Routine* routine = nullptr;  ///< borrowed
  Kind kind = Kind::custom;

  [[nodiscard]] constexpr std::string_view name() const {
    return std::array{"custom", "if", "while"}[static_cast<int>(kind)];
  }

  Status infer(Inputs inputs, Outputs outputs) const { return routine->infer(inputs, outputs); }
  [[nodiscard]] kernels::Needs reference_needs(const Site& site) const {
    const kernels::Needs wanted = routine->needs(site);
    return {.scratch_bytes = wanted.scratch_bytes, .state_bytes = wanted.state_bytes};
  }
  void reference(const Call& call) const { routine->run(call); }
};

}  // namespace tyne::ops
