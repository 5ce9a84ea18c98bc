// Any function of an 8-bit value, as a table.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "tyne/ops/call.hpp"

namespace tyne::ops {

/// The second input holds the result for each stored byte, so for int8 it starts at 0 and ends at -1.
struct Lookup {
  static constexpr std::string_view name = "lookup";
  static constexpr Arity arity{2};
  static constexpr int entries = 256;

  static constexpr Status infer(Inputs inputs, Outputs outputs) {
    if (!is_8_bit(inputs[0].type) || !is_8_bit(inputs[1].type) || inputs[1].size() != entries) {
      return fail("needs 8-bit values and a table of ", entries, ", not ", inputs[0], " and ", inputs[1]);
    }
    outputs[0].shape = inputs[0].shape;
    return check_movable(inputs[1], outputs[0]);
  }

  TYNE_WHEN_USED
  static void reference(const Call& call) {
    for (std::ptrdiff_t i = 0, size = call.input().size(); i < size; ++i) {
      call.out<std::uint8_t>()[i] = call.in<std::uint8_t>(1)[call.in<std::uint8_t>()[i]];
    }
  }

  TYNE_WHEN_USED
  static constexpr kernels::Kernel kernel(const Site& site, const simd::Traits& /*target*/) {
    if (!site.constant_parameters) return {};
    return kernels::Lookup{site.input().size()};
  }

  static void pack(const Call& call, const simd::Traits& /*target*/, std::byte* packed) {
    std::memcpy(packed, call.in<void>(1), entries);
  }
};

}  // namespace tyne::ops
