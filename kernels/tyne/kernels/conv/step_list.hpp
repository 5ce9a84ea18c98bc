// Where the packer collects the steps of a panel.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "tyne/kernels/conv/plan.hpp"

namespace tyne::kernels {

template <class T>
TYNE_INLINE void write_at(std::byte* array, std::ptrdiff_t index, T value) {
  std::memcpy(array + index * static_cast<std::ptrdiff_t>(sizeof value), &value, sizeof value);
}

/// Has room for `capacity` steps: quads from the front and singles from the back.
class StepList {
 public:
  StepList(std::byte* start, std::ptrdiff_t capacity, std::ptrdiff_t step_bytes)
      : weights_(start), offsets_(start + capacity * step_bytes), capacity_(capacity), step_bytes_(step_bytes) {}

  [[nodiscard]] bool has_room(int count) const { return 4 * quads_ + singles_ + count <= capacity_; }

  /// Room for the weights of the next `count` steps, zeroed.
  std::byte* draft(int count) {
    std::memset(weights_at(4 * quads_), 0, count * step_bytes_);
    return weights_at(4 * quads_);
  }

  /// Keeps the drafted steps, which read consecutive words from `offset`, if their bit is set.
  void keep(unsigned step_bits, std::int32_t offset) {
    if (step_bits == 0b1111) return write_at(offsets_, quads_++, offset);
    for (int step = 3; step >= 0; --step) {
      if ((step_bits >> step & 1U) == 0) continue;
      const std::ptrdiff_t slot = capacity_ - ++singles_;
      std::memmove(weights_at(slot), weights_at(4 * quads_ + step), step_bytes_);
      write_at(offsets_, slot, offset + 4 * step);
    }
  }

  /// Closes the gaps and returns the end of the list.
  std::byte* finish(PanelHeader& header) {
    header.quads = static_cast<std::int32_t>(quads_);
    header.singles = static_cast<std::int32_t>(singles_);
    const std::ptrdiff_t first_single = capacity_ - singles_;
    std::byte* const offsets = weights_at(4 * quads_ + singles_);
    std::memmove(weights_at(4 * quads_), weights_at(first_single), singles_ * step_bytes_);
    std::memmove(offsets, offsets_, 4 * quads_);
    std::memmove(offsets + 4 * quads_, offsets_ + 4 * first_single, 4 * singles_);
    return offsets + 4 * (quads_ + singles_);
  }

 private:
  [[nodiscard]] std::byte* weights_at(std::ptrdiff_t step) const { return weights_ + step * step_bytes_; }

  std::byte* weights_;
  std::byte* offsets_;
  std::ptrdiff_t capacity_;
  std::ptrdiff_t step_bytes_;
  std::ptrdiff_t quads_ = 0;
  std::ptrdiff_t singles_ = 0;
};

}  // namespace tyne::kernels
