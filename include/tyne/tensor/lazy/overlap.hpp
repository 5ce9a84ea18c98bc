// Whether writing a view would change elements that have yet to be read.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>

#include "tyne/simd/compiler.hpp"
#include "tyne/tensor/lazy/broadcast.hpp"
#include "tyne/tensor/lazy/traversal.hpp"
#include "tyne/tensor/views.hpp"

namespace tyne::lazy {

TYNE_INLINE std::uintptr_t address_of(const void* element) { return reinterpret_cast<std::uintptr_t>(element); }

template <detail::View V>
inline constexpr std::ptrdiff_t element_bytes = sizeof(ElementOf<V>);

/// The bytes from a view's lowest element to its highest.
struct Footprint {
  std::uintptr_t low;
  std::ptrdiff_t bytes;
};

/// With a period, the axes that move by whole periods are left out.
template <detail::View V>
TYNE_INLINE Footprint footprint_of(const V& view, std::ptrdiff_t period = 0) {
  const auto spread = detail::strided(view);
  Footprint footprint{address_of(spread.origin()), element_bytes<V>};
  TYNE_UNROLL
  for (int axis = 0; axis < ExtentsOf<V>::rank; ++axis) {
    const std::ptrdiff_t stride = spread.strides()[axis] * element_bytes<V>;
    const std::ptrdiff_t reach = period != 0 && stride % period == 0 ? 0 : stride * (view.extents().sizes()[axis] - 1);
    if (reach < 0) footprint.low += reach;
    footprint.bytes += std::abs(reach);
  }
  return footprint;
}

TYNE_INLINE bool lie_apart(const detail::View auto& a, const detail::View auto& b) {
  const Footprint one = footprint_of(a);
  const Footprint other = footprint_of(b);
  return one.low + one.bytes <= other.low || other.low + other.bytes <= one.low;
}

/// As two columns of a matrix do: within a stride of `a`, each keeps to its own bytes.
template <detail::View A>
bool interleave(const A& a, const detail::View auto& b) {
  for (const std::ptrdiff_t stride : detail::strided(a).strides()) {  // NOLINT(readability-use-anyofallof)
    const std::ptrdiff_t period = std::abs(stride) * element_bytes<A>;
    if (period == 0) continue;
    const Footprint one = footprint_of(a, period);
    const Footprint other = footprint_of(b, period);
    const std::ptrdiff_t gap = (static_cast<std::ptrdiff_t>(other.low - one.low) % period + period) % period;
    if (gap >= one.bytes && gap + other.bytes <= period) return true;
  }
  return false;
}

/// Whether the source moves in step with the target, on the same element or on one that is written later.
template <detail::View Target, detail::View Source>
bool keeps_ahead(const Target& target, const Source& source, Direction direction) {
  constexpr int rank = ExtentsOf<Target>::rank;
  if (element_bytes<Target> != element_bytes<Source> || !same_sizes(target.extents(), source.extents())) return false;
  const auto to = detail::strided(target);
  const auto from = detail::strided(source);
  bool ascending = true;
  std::ptrdiff_t inner_reach = 0;
  for (int axis = rank - 1; axis >= 0; --axis) {
    const int size = target.extents().sizes()[axis];
    const std::ptrdiff_t stride = to.strides()[axis];
    if (size == 1) continue;
    if (stride != to_rank<rank>(from.strides(), 0)[axis]) return false;
    ascending = ascending && stride > inner_reach;
    inner_reach += stride * (size - 1);
  }
  const std::uintptr_t written = address_of(to.origin());
  const std::uintptr_t read = address_of(from.origin());
  return read == written || (ascending && (read > written) == (direction == Direction::forward));
}

/// `in_order` says that each row of the source is read only for the matching row of the target.
bool can_write_over(const detail::View auto& target, const detail::View auto& source, bool in_order,
                    Direction direction) {
  return lie_apart(target, source) || (in_order && keeps_ahead(target, source, direction)) ||
         interleave(target, source);
}

/// The same for dense views of one shape written forward, in one comparison.
template <detail::DenseView Target, detail::DenseView Source>
TYNE_INLINE bool can_write_flat_over(const Target& target, const Source& source) {
  if constexpr (element_bytes<Target> == element_bytes<Source>) {
    const auto bytes = static_cast<std::uintptr_t>(target.extents().size() * element_bytes<Target>);
    // The difference wraps around for a source that is level with the target or ahead of it.
    return (address_of(target.data()) - 1) - address_of(source.data()) >= bytes - 1;
  } else {
    return lie_apart(target, source);
  }
}

}  // namespace tyne::lazy
