// One target's kernels behind function pointers, for choosing the target at run time.
#pragma once

#include <array>
#include <cstddef>
#include <utility>
#include <variant>

#include "tyne/kernels/kernel.hpp"

namespace tyne::kernels {

struct Table {
  using Function = void (*)(const Kernel&, const Buffers&);

  simd::Traits traits;
  bool has_halves;
  std::array<Function, std::variant_size_v<Kernel>> functions;  ///< by Kernel::index(); null for None
};

namespace detail {

template <simd::Target T, std::size_t Index>
void run_alternative(const Kernel& kernel, const Buffers& buffers) {
  if (const auto* const chosen = std::get_if<Index>(&kernel)) chosen->template run<T>(buffers);
}

template <simd::Target T, std::size_t... Index>
constexpr Table make_table(std::index_sequence<Index...> /*tuned*/) {
  return {T::traits, simd::HalfTarget<T>, {nullptr, &run_alternative<T, Index + 1>...}};
}

}  // namespace detail

template <simd::Target T>
inline constexpr Table table = detail::make_table<T>(std::make_index_sequence<std::variant_size_v<Kernel> - 1>{});

}  // namespace tyne::kernels
