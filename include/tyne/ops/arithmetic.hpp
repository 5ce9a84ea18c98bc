// Functions of two values, and a choice between two, with NumPy's broadcasting.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string_view>

#include "tyne/ops/activation.hpp"
#include "tyne/ops/binary_functions.hpp"
#include "tyne/ops/broadcasting.hpp"
#include "tyne/ops/call.hpp"
#include "tyne/ops/domain.hpp"

namespace tyne::ops {

struct Binary {
  using Kind = BinaryKind;
  static constexpr Arity arity{2};

  Kind kind = Kind::add;
  Activation activation{};  ///< of a result that is not a bool
  bool by_shifts = false;   ///< add and sub use `aligning_shifts`, where their scales allow it

  static constexpr unsigned numbers = domain::reals | domain::integers;
  static constexpr std::array<Signature, 22> signatures{{
      {"add", numbers},
      {"sub", numbers},
      {"mul", numbers},
      {"prelu", domain::reals},
      {"maximum", numbers},
      {"minimum", numbers},
      {"squared_difference", numbers & ~domain::shorts},
      {"div", numbers},
      {"equal", numbers | domain::bools},
      {"not_equal", numbers | domain::bools},
      {"less", numbers},
      {"less_equal", numbers},
      {"greater", numbers},
      {"greater_equal", numbers},
      {"pow", domain::floats | domain::integers},
      {"atan2", domain::floats},
      {"floor_div", domain::floats | domain::integers | domain::stored},
      {"floor_mod", domain::floats | domain::integers | domain::stored},
      {"bitwise_xor", domain::integers | domain::stored},
      {"right_shift", domain::integers | domain::stored},
      {"logical_and", domain::bools},
      {"logical_or", domain::bools},
  }};

  [[nodiscard]] constexpr Signature signature() const { return signatures[static_cast<std::size_t>(kind)]; }
  [[nodiscard]] constexpr std::string_view name() const { return signature().name; }
  [[nodiscard]] constexpr bool gives_bools() const { return kernels::is_comparison(kind) || kind >= Kind::logical_and; }

  void describe(auto&& field) const {
    if (!gives_bools()) field("activation", activation);
    if (kind == Kind::add || kind == Kind::sub) field("by_shifts", by_shifts);
  }

  constexpr Status infer(Inputs inputs, Outputs outputs) const {
    const TensorInfo& first = inputs[0];
    TensorInfo& output = outputs[0];
    // 16-bit codes may have 8-bit slopes, or an 8-bit product.
    const auto check = [&](const TensorInfo& other, bool may_be_narrower) -> Status {
      if (!may_be_narrower || domain_of(first, signature()) != domain::shorts || !is_8_bit(other.type)) {
        TYNE_TRY(check_same_type(first, other));
      }
      return check_domain(other, first, signature());
    };
    TYNE_TRY(check(first, false));
    TYNE_TRY(check(inputs[1], kind == Kind::prelu));
    TYNE_TRY(infer_broadcast(inputs, output));
    if (!gives_bools()) return check(output, kind == Kind::mul);
    if (output.type != DataType::boolean) return fail("gives bool, not ", output.type);
    return {};
  }

  TYNE_WHEN_USED
  TYNE_INLINE void reference(const Call& call) const {
    simd::with_constant<Kind::logical_or>(kind, [&]<Kind K>() TYNE_INLINE_LAMBDA { reference_as<K>(call); });
  }

  TYNE_WHEN_USED
  [[nodiscard]] constexpr kernels::Kernel kernel(const Site& site, const simd::Traits& target) const {
    const TensorInfo& a = site.inputs[0];
    const TensorInfo& b = site.inputs[1];
    const TensorInfo& output = site.output();
    const unsigned own = domain_of(a, signature());
    const kernels::Broadcast<2> plan = plan_broadcast<2>(site, target);
    if (own == domain::floats) {
      if (kind == Kind::pow && b.size() == 1) return kernels::Power{a.size(), activation.bounds()};
      if (kind <= Kind::greater_equal) return kernels::FloatArithmetic{kind, plan, activation.bounds()};
      return {};
    }
    if (kind == Kind::logical_and || kind == Kind::logical_or) {
      constexpr kernels::CodeFormat truth{DataType::uint8, 0, {0, 1}};
      return kernels::CodeArithmetic<std::uint8_t>{
          kind == Kind::logical_or ? Kind::maximum : Kind::minimum, plan, truth, truth, truth, {}};
    }
    if ((own & domain::codes) == 0 || a.type != b.type) return {};

    const bool picks = kind == Kind::maximum || kind == Kind::minimum;
    const bool only_picks = picks && a.quantization == output.quantization && b.quantization == output.quantization;
    const bool has_formula = a.type == output.type && (picks ? only_picks : kind <= Kind::squared_difference);
    // With one constant, this is a function of one code. A table cannot report a division by zero.
    const bool has_table = own == domain::bytes && b.size() == 1 && site.constant_parameters && kind != Kind::div;
    if (has_table && !(has_formula && (picks || site.planning == Planning::least_ram)))
      return kernels::Lookup{a.size()};
    if (!has_formula) return {};
    if (own == domain::shorts) return formula<std::int16_t>(site, plan);
    auto bytes = formula<std::uint8_t>(site, plan);
    if (kind <= Kind::sub && site.planning == Planning::speed)
      bytes.quick = kernels::QuickSum::of(a, b, output, kind == Kind::sub);
    return bytes;
  }

  TYNE_WHEN_USED
  TYNE_INLINE void pack(const Call& call, const simd::Traits& /*target*/, std::byte* packed) const {
    simd::with_constant<Kind::greater_equal>(kind, [&]<Kind K>() TYNE_INLINE_LAMBDA {
      if constexpr (K != Kind::div) pack_as<K>(call, packed);
    });
  }

 private:
  template <kernels::CodeLane E>
  [[nodiscard]] constexpr kernels::CodeArithmetic<E> formula(const Site& site,
                                                             const kernels::Broadcast<2>& plan) const {
    using kernels::CodeFormat;
    const CodeFormat output = CodeFormat::of(site.output(), activation.range(site.output()));
    return {kind, plan, CodeFormat::of(site.inputs[0]), CodeFormat::of(site.inputs[1]), output, multipliers(site)};
  }

  [[nodiscard]] constexpr kernels::Multipliers multipliers(const Site& site) const {
    if (by_shifts && (kind == Kind::add || kind == Kind::sub)) {
      if (const std::optional<kernels::Multipliers> shifts = aligning_shifts(site)) return *shifts;
    }
    return multipliers_of(kind, site);
  }

  template <Kind K>
  void pack_as(const Call& call, std::byte* packed) const {
    const auto function = on_codes<K>(call);
    const std::int64_t constant = integer_at(call.in<void>(1), call.inputs[1].type, 0);
    pack_table(call.input().type, [&](std::int32_t code) { return function(code, constant); }, packed);
  }

  template <Kind K>
  void reference_as(const Call& call) const {
    constexpr Signature own = Binary{K}.signature();
    if constexpr (own.takes(domain::floats)) {
      if (call.is_float()) return apply_to_floats<K>(call);
    }
    if constexpr (own.takes(domain::codes)) {
      if (holds_codes(call.input()))
        return apply_to_integers<K>(call, call.inputs[1].quantization.zero_point, on_codes<K>(call));
    }
    if constexpr (own.takes(domain::integers | domain::bools)) apply_to_integers<K>(call, 0, on_integers<K>(call));
  }

  template <Kind K>
  void apply_to_floats(const Call& call) const {
    std::ptrdiff_t next = 0;
    broadcast_loops<2>(call).for_each([&](const auto& at) {
      const float a = call.in<float>(0)[at[0]];
      const float b = call.in<float>(1)[at[1]];
      if constexpr (kernels::is_comparison(K)) {
        call.out<bool>()[next++] = kernels::comparison<K>(a, b);
      } else {
        call.out<float>()[next++] = activation(of_floats<K>(a, b));
      }
    });
  }

  /// `zero` is how the second input stores that value.
  template <Kind K>
  static void apply_to_integers(const Call& call, std::int64_t zero, const auto& function) {
    std::ptrdiff_t next = 0;
    broadcast_loops<2>(call).for_each([&](const auto& at) {
      const std::int64_t a = integer_at(call.in<void>(0), call.inputs[0].type, at[0]);
      const std::int64_t b = integer_at(call.in<void>(1), call.inputs[1].type, at[1]);
      std::int64_t result = 0;
      if (divides(K) && b == zero) {
        call.report("division by zero");
      } else if (K == Kind::pow && b < 0) {
        call.report("an integer's exponent is negative", b);
      } else {
        result = function(a, b);
      }
      set_integer(call.out<void>(), call.output().type, next++, result);
    });
  }

  template <Kind K>
  [[nodiscard]] auto on_codes(const Site& site) const {
    const Encoder encode = gives_bools() ? Encoder({DataType::uint8}, {}) : Encoder(site.output(), activation);
    return [&site, by = multipliers(site), encode](std::int64_t a, std::int64_t b) {
      return encode(of_steps<K>(static_cast<std::int32_t>(a) - site.inputs[0].quantization.zero_point,
                                static_cast<std::int32_t>(b) - site.inputs[1].quantization.zero_point, by));
    };
  }

  /// A result wraps to the output's width before it is clamped.
  template <Kind K>
  [[nodiscard]] auto on_integers(const Site& site) const {
    const TensorInfo& output = site.output();
    auto low = saturate_to<std::int64_t>(activation.low);
    auto high = saturate_to<std::int64_t>(activation.high);
    if (holds_codes(output) && output.quantization.per_tensor()) {
      low = activation.range(output).low;
      high = activation.range(output).high;
    }
    return [low, high, type = output.type](std::int64_t a, std::int64_t b) {
      if constexpr (K == Kind::right_shift) b = std::clamp<std::int64_t>(b, 0, 8 * static_cast<int>(size_of(type)) - 1);
      const std::int64_t wrapped = wrap_to(type, of_integers<K>(a, b));
      return type == DataType::boolean ? wrapped : std::min(std::max(wrapped, low), high);
    };
  }
};

// The attributes that layer functions take.

struct Clamped {
  Activation activation{};
};

template <BinaryKind Kind>
struct BinaryAttributes {
  Activation activation{};
  bool by_shifts = false;

  constexpr operator Binary() const { return {Kind, activation, by_shifts}; }
};

using Add = BinaryAttributes<BinaryKind::add>;
using Sub = BinaryAttributes<BinaryKind::sub>;
using Mul = BinaryAttributes<BinaryKind::mul>;
using Div = BinaryAttributes<BinaryKind::div>;
/// The second input is the slope below zero.
using PRelu = BinaryAttributes<BinaryKind::prelu>;

/// The second input where the first is true, and elsewhere the third.
struct Select {
  static constexpr std::string_view name = "select";
  static constexpr Arity arity{3};

  static constexpr Status infer(Inputs inputs, Outputs outputs) {
    if (inputs[0].type != DataType::boolean) return fail("the condition must be bool, but is ", inputs[0]);
    TYNE_TRY(infer_broadcast(inputs, outputs[0]));
    for (const TensorInfo& choice : inputs.subspan(1)) {
      TYNE_TRY(check_movable(choice, outputs[0]));
      if (holds_codes(choice) && holds_codes(outputs[0]) && choice.quantization != outputs[0].quantization) {
        return fail(choice, " must have the scale and zero point of the result");
      }
    }
    return {};
  }

  TYNE_WHEN_USED
  static void reference(const Call& call) {
    const std::size_t size = size_of(call.output().type);
    auto* output = call.out<std::byte>();
    broadcast_loops<3>(call).for_each([&](const auto& at) {
      const std::size_t chosen = call.in<bool>()[at[0]] ? 1 : 2;
      std::memcpy(output, call.in<std::byte>(chosen) + at[chosen] * size, size);
      output += size;
    });
  }

  TYNE_WHEN_USED
  static constexpr kernels::Kernel kernel(const Site& site, const simd::Traits& target) {
    const DataType type = site.output().type;
    if (type != DataType::float32 && size_of(type) > 1) return {};
    return kernels::Choice{plan_broadcast<3>(site, target), type == DataType::float32};
  }
};

}  // namespace tyne::ops
