// Runs one operator on tensors straight away, on the kernel that a network would use.
#pragma once

#include <array>
#include <cstddef>
#include <variant>

#include "tyne/network/symbol.hpp"
#include "tyne/simd/native.hpp"

namespace tyne::detail {

/// `Infos` are the operands', then the results'.
template <simd::Target T, ops::Operation auto Op, const auto& Infos>
class Eager {
 public:
  /// Packs the weights anew on every call.
  static void run(const std::array<void*, Infos.size()>& data) {
    constexpr std::size_t most_on_the_stack = 16384;
    if constexpr (sizeof(Workspace) <= most_on_the_stack) {
      Workspace workspace;
      run_in(workspace, data.data());
    } else {
      run_in(*HeapArray<Workspace>(1).get(), data.data());
    }
  }

 private:
  static constexpr std::size_t inputs = Infos.size() - Op.arity.outputs;
  static constexpr ops::Site site{{Infos.data(), inputs}, {Infos.data() + inputs, Op.arity.outputs}};
  static constexpr kernels::Kernel choice = ops::choose_kernel(Op, site, T::traits);
  static constexpr auto kernel = std::get<choice.index()>(choice);
  static constexpr kernels::Needs needs =
      kernels::is_tuned(choice) ? kernels::needs_of(choice) : ops::reference_needs(Op, site);

  struct Workspace {
    alignas(kernels::alignment) std::array<std::byte, needs.packed_bytes + 1> packed;
    alignas(kernels::alignment) std::array<std::byte, needs.scratch_bytes + 1> scratch{};
    alignas(kernels::alignment) std::array<std::byte, needs.state_bytes + 1> state{};
  };

  static void run_in(Workspace& workspace, void* const* data) {
    const ops::Call call{site, data, workspace.scratch.data(), workspace.state.data()};
    if constexpr (needs.packed_bytes > 0) ops::pack(Op, kernel, call, T::traits, workspace.packed.data());
    if constexpr (kernels::is_tuned(choice)) {
      kernels::run_constant<T, kernel>({data, data[inputs], workspace.packed.data(), call.scratch, call.state});
    } else {
      ops::run_reference(Op, call);
    }
  }
};

}  // namespace tyne::detail
