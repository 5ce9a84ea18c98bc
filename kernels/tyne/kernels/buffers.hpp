// The memory that a kernel works on, and vector access that stays inside it.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <type_traits>

#include "tyne/kernels/part.hpp"
#include "tyne/simd/compiler.hpp"
#include "tyne/simd/target.hpp"

namespace tyne {

enum class Planning : std::uint8_t {
  speed,      ///< bands that fill the cache; an output overlaps its input only where that is free
  least_ram,  ///< a row at a time; an input is moved aside so that the output can overlap it
};

}  // namespace tyne

namespace tyne::kernels {

constexpr Planning default_planning(const simd::Traits& target) {
  return target.is_microcontroller() ? Planning::least_ram : Planning::speed;
}

/// Of packed data, scratch and arena tensors: a cache line, and the widest vector.
inline constexpr std::size_t alignment = 64;

/// Neither may be negative.
template <std::integral Number>
TYNE_INLINE constexpr Number divide_up(Number value, std::type_identity_t<Number> divisor) {
  using Unsigned = std::make_unsigned_t<Number>;
  return static_cast<Number>((static_cast<Unsigned>(value) + static_cast<Unsigned>(divisor) - 1) /
                             static_cast<Unsigned>(divisor));
}

template <std::integral Number>
TYNE_INLINE constexpr Number round_up(Number value, std::type_identity_t<Number> multiple) {
  return divide_up(value, multiple) * multiple;
}

struct Buffers {
  const void* const* inputs;
  void* output;
  const std::byte* packed;     ///< written once, before the first run
  std::byte* scratch;          ///< holds nothing between runs; each part has its own
  std::byte* state = nullptr;  ///< kept between runs; all zeros after a reset
  Part part{};

  template <class E>
  [[nodiscard]] TYNE_INLINE const E* in(int index = 0) const {
    return static_cast<const E*>(inputs[index]);
  }
  template <class E>
  [[nodiscard]] TYNE_INLINE E* out() const {
    return static_cast<E*>(output);
  }
};

/// The memory that a kernel needs beside its tensors.
struct Needs {
  std::size_t packed_bytes = 0;
  std::size_t scratch_bytes = 0;
  std::size_t state_bytes = 0;
  /// The output may overlap a first input that starts this many bytes after it, or more.
  std::optional<std::size_t> lead{};
  /// Packed data stands in for every input but the first, unless the kernel says that it reads them as it runs.
  bool reads_all_inputs = false;
  /// For a kernel that can be done in parts, the multiply-adds that would take about as long. Otherwise zero.
  std::int64_t work = 0;
  /// Each result replaces just what it is made from, so the lead also holds in parts.
  bool parts_may_overlap = false;

  /// What moving a byte through a simple function is worth.
  static constexpr std::int64_t work_per_byte = 4;

  /// Of a kernel that can put each result where its argument was.
  static constexpr Needs elementwise(std::int64_t bytes, std::size_t packed = 0) {
    return {.packed_bytes = packed, .lead = 0, .work = work_per_byte * bytes, .parts_may_overlap = true};
  }
};

/// Loads a whole vector, or what is left of it before `end`.
template <simd::Target T, simd::Lane E>
TYNE_INLINE simd::Vector<T, E> load_before(const E* from, const E* end) {
  if (end - from >= simd::width<T, E>) [[likely]]
    return T::load(from);
  return T::load(from, static_cast<int>(end - from));
}

/// Stores a whole vector, or what fits before `end`. A kernel that writes its output in order can
/// so let a ragged row run over into the next, and needs a partial store only once.
template <simd::Target T, simd::Lane E>
TYNE_INLINE void store_before(E* to, const simd::Vector<T, E>& vector, const E* end) {
  if (end - to >= simd::width<T, E>) [[likely]] {
    T::store(to, vector);
  } else {
    T::store(to, vector, static_cast<int>(end - to));
  }
}

}  // namespace tyne::kernels
