// What an operator is given, and the checks that most operators share.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string_view>

#include "tyne/kernels/kernel.hpp"
#include "tyne/tensor/result.hpp"
#include "tyne/tensor/tensor_info.hpp"

namespace tyne::ops {

using Inputs = std::span<const TensorInfo>;
/// They come with their types and quantisation; `infer` gives them their shapes.
using Outputs = std::span<TensorInfo>;

struct Arity {
  std::size_t least_inputs = 1;
  std::size_t most_inputs = least_inputs;
  std::size_t outputs = 1;  ///< zero for any number
};

/// One use of an operator, after `infer` has accepted it.
struct Site {
  Inputs inputs;
  std::span<const TensorInfo> outputs;
  bool constant_parameters = true;  ///< every input after the first is known before the first run
  Planning planning = Planning::speed;

  [[nodiscard]] constexpr const TensorInfo& input() const { return inputs[0]; }
  [[nodiscard]] constexpr const TensorInfo& output() const { return outputs[0]; }
  [[nodiscard]] constexpr bool is_float() const { return input().type == DataType::float32; }
};

/// What went wrong in a run, such as an index that is out of range.
struct Fault {
  std::string_view problem{};  ///< static text; empty when all went well
  std::optional<std::int64_t> value{};

  constexpr explicit operator bool() const { return !problem.empty(); }
};

constexpr void append_text(Text& text, const Fault& fault) {
  append(text, fault.problem);
  if (fault.value) append(text, ": ", *fault.value);
}

/// A site with its memory.
struct Call : Site {
  void* const* data;  ///< the inputs', then the outputs'
  std::byte* scratch;
  std::byte* state = nullptr;  ///< kept between runs; all zeros after a reset
  Fault* fault = nullptr;      ///< without one, a fault stops the program

  /// The first fault of a run is kept. The operator still has to fill its outputs, with anything.
  void report(std::string_view problem, std::optional<std::int64_t> value = {}) const {
    expects(fault != nullptr);
    if (!*fault) *fault = {problem, value};
  }

  template <class T>
  [[nodiscard]] const T* in(std::size_t index = 0) const {
    return static_cast<const T*>(data[index]);
  }
  /// Null for an input that is left out.
  template <class T>
  [[nodiscard]] const T* optional_in(std::size_t index) const {
    return index < inputs.size() ? in<T>(index) : nullptr;
  }
  template <class T>
  [[nodiscard]] T* out(std::size_t index = 0) const {
    return static_cast<T*>(data[inputs.size() + index]);
  }
};

/// What does an operator's work: the general mechanism that it lowers to, or else itself.
template <class Op>
TYNE_INLINE constexpr auto worker(const Op& op, const Site& site) {
  if constexpr (requires { op.lower(site); }) {
    return op.lower(site);
  } else {
    return op;
  }
}

/// Related operators share one struct, with a `kind` and a function `name()`. Any other has a static `name`.
template <class Op>
concept Family = requires(const Op op) {
  op.kind;
  { op.name() } -> std::convertible_to<std::string_view>;
};

template <class Op>
concept Named = Family<Op> || std::convertible_to<decltype(Op::name), std::string_view>;

/// It is also the name of the operator's layer function.
template <Named Op>
constexpr std::string_view name_of(const Op& op) {
  if constexpr (Family<Op>) {
    return op.name();
  } else {
    return Op::name;
  }
}

/// For a layer function, which takes a family's other attributes from its user.
template <Family Op>
constexpr Op with_kind(Op op, decltype(Op::kind) kind) {
  op.kind = kind;
  return op;
}

/// An operator is a struct of attributes with a shape rule. Its worker has a reference loop.
/// If it has attributes, `describe(field)` calls `field(name, value)` for each but the kind, in order.
template <class Op>
concept Operation = Named<Op> && requires(const Op op, Inputs inputs, Outputs outputs, const Call& call) {
  { Op::arity } -> std::convertible_to<Arity>;
  { op.infer(inputs, outputs) } -> std::same_as<Status>;
  worker(op, call).reference(call);
};

/// A worker that can choose a tuned kernel, or None.
template <class Op>
concept Tunable = requires(const Op op, const Site& site, const simd::Traits& target) {
  { op.kernel(site, target) } -> std::same_as<kernels::Kernel>;
};

/// A worker with kernels that read data that it works out once.
template <class Op>
concept Packing = requires(const Op op, const Call& call, const simd::Traits& target, std::byte* packed) {
  op.pack(call, target, packed);
};

/// A worker whose reference loop needs scratch or state.
template <class Op>
concept NeedsMemory = requires(const Op op, const Site& site) {
  { op.reference_needs(site) } -> std::same_as<kernels::Needs>;
};

/// An operator that remembers earlier runs, and so is never folded.
template <class Op>
concept Stateful = Op::stateful;

/// An operator whose layer function takes the weights and returns a function of the input.
template <class Op>
concept HasWeights = Op::has_weights;

/// Checks a use of an operator and gives the outputs their shapes.
template <Operation Op>
constexpr Status infer(const Op& op, Inputs inputs, Outputs outputs) {
  const auto unnamed = [&]() -> Status {
    if (inputs.size() < Op::arity.least_inputs || inputs.size() > Op::arity.most_inputs || outputs.empty() ||
        (Op::arity.outputs > 0 && outputs.size() != Op::arity.outputs)) {
      return fail("cannot have ", inputs.size(), " inputs and ", outputs.size(), " outputs");
    }
    TYNE_TRY(op.infer(inputs, outputs));
    for (const TensorInfo& output : outputs) {
      TYNE_TRY(check_size(output));
      TYNE_TRY(check_quantization(output));
    }
    return {};
  };
  const Status status = unnamed();
  if (!status) return fail(name_of(op), ": ", status.error());
  return {};
}

constexpr Status check_same_type(const TensorInfo& a, const TensorInfo& b) {
  if (a.type == b.type) return {};
  // An output has no shape yet.
  if (a.shape.rank == 0 || b.shape.rank == 0) return fail("cannot mix ", a.type, " with ", b.type);
  return fail("cannot mix ", a, " with ", b);
}

constexpr Status check_rank(std::string_view role, const TensorInfo& info, int rank) {
  if (info.shape.rank != rank) return fail("the ", role, " must have rank ", rank, ", but is ", info);
  return {};
}

constexpr Result<int> checked_extent(std::int64_t extent) {
  if (extent > max_tensor_bytes) return fail("an extent of ", extent, " is over the limit of ", max_tensor_bytes);
  return static_cast<int>(extent);
}

/// A list of axes. A negative one counts from the end.
using Axes = Shape;

constexpr int from_start(int axis, const Shape& shape) { return axis < 0 ? axis + shape.rank : axis; }

constexpr Status check_axis(int axis, const Shape& shape) {
  if (axis < -shape.rank || axis >= shape.rank) return fail(shape, " has no axis ", axis);
  return {};
}

constexpr Status check_movable(const TensorInfo& input, const TensorInfo& output) {
  if (input.quantization.per_axis()) return fail("cannot move ", input, ", whose scales belong to an axis");
  return check_same_type(input, output);
}

/// The types that arithmetic is defined for: float32, and int8 and uint8 with one scale.
constexpr Status check_arithmetic(const TensorInfo& info) {
  if (info.type == DataType::float32) return {};
  if (!is_8_bit(info.type)) return fail(info.type, " is not supported, only float32, int8 and uint8");
  if (!info.quantization.per_tensor()) return fail(info, " needs one scale and zero point");
  return {};
}

constexpr Status check_arithmetic(const TensorInfo& a, const TensorInfo& b) {
  TYNE_TRY(check_arithmetic(a));
  TYNE_TRY(check_same_type(a, b));
  return check_arithmetic(b);
}

/// Calls `function.operator()<T>()` for int8 or uint8.
void with_8_bit(DataType type, auto&& function) {
  if (type == DataType::int8) return function.template operator()<std::int8_t>();
  return function.template operator()<std::uint8_t>();
}

/// Calls `function.operator()<T>()` for a type that `check_arithmetic` accepts.
void with_arithmetic(DataType type, auto&& function) {
  if (type == DataType::float32) return function.template operator()<float>();
  return with_8_bit(type, function);
}

}  // namespace tyne::ops
