// A delay line, which turns a convolution without padding into a causal one over a stream.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "tyne/ops/call.hpp"

namespace tyne::ops {

/// Puts the frames that came before in front of an input [batch, time, channels]. After a reset they are real zeros.
struct DelayLine {
  static constexpr std::string_view name = "delay_line";
  static constexpr Arity arity{};
  static constexpr bool stateful = true;

  int frames = 0;

  void describe(auto&& field) const { field("frames", frames); }

  constexpr Status infer(Inputs inputs, Outputs outputs) const {
    TYNE_TRY(check_rank("input", inputs[0], 3));
    TYNE_TRY(check_arithmetic(inputs[0], outputs[0]));
    if (inputs[0].quantization != outputs[0].quantization) return fail("cannot change the scale or the zero point");
    if (frames < 0) return fail("cannot keep ", frames, " frames");
    const Shape& input = inputs[0].shape;
    const Result<int> time = checked_extent(std::int64_t{frames} + input[1]);
    TYNE_TRY(time);
    outputs[0].shape = {input[0], *time, input[2]};
    return {};
  }

  static constexpr kernels::Needs reference_needs(const Site& site) {
    return {.state_bytes = site.output().bytes() - site.input().bytes()};
  }

  static void reference(const Call& call) {
    const std::size_t batches = call.input().shape[0];
    const std::size_t block = call.input().bytes() / batches;
    const std::size_t history = reference_needs(call).state_bytes / batches;
    const auto zero = static_cast<std::byte>(call.is_float() ? 0 : call.input().quantization.zero_point);
    for (std::size_t batch = 0; batch < batches; ++batch) {
      std::byte* const kept = call.state + batch * history;
      std::byte* const output = call.out<std::byte>() + batch * (history + block);
      copy_flipped(kept, history, output, zero);
      std::copy_n(call.in<std::byte>() + batch * block, block, output + history);
      copy_flipped(output + block, history, kept, zero);
    }
  }

 private:
  /// The state holds codes XOR the zero point, so that the zero bytes of a reset mean real zero.
  static void copy_flipped(const std::byte* from, std::size_t bytes, std::byte* to, std::byte zero) {
    if (zero == std::byte{0}) return static_cast<void>(std::memcpy(to, from, bytes));
    // Whole words, because compilers do not all vectorise a loop over bytes that may overlap.
    const std::uint64_t zeros = std::to_integer<std::uint64_t>(zero) * 0x0101'0101'0101'0101;
    std::size_t i = 0;
    for (std::uint64_t word = 0; i + sizeof word <= bytes; i += sizeof word) {
      std::memcpy(&word, from + i, sizeof word);
      word ^= zeros;
      std::memcpy(to + i, &word, sizeof word);
    }
    for (; i < bytes; ++i) to[i] = from[i] ^ zero;
  }
};

}  // namespace tyne::ops
