// Zeroed elements on the heap. Not a std::unique_ptr, as <memory> would add a sixth to the cost of tyne.hpp.
#pragma once

#include <algorithm>
#include <cstddef>
#include <new>
#include <type_traits>
#include <utility>

#include "tyne/tensor/result.hpp"

namespace tyne::detail {

template <class E>
  requires std::is_trivially_copyable_v<E>
class HeapArray {
 public:
  // Once inlined, GCC warns of writing past a small array in branches that a tensor's extents rule out.
  [[gnu::noinline]] explicit HeapArray(std::size_t count) {
    std::size_t bytes = 0;
    expects(!__builtin_mul_overflow(count, sizeof(E), &bytes));
    elements_ = static_cast<E*>(::operator new(bytes, alignment));
    std::fill_n(reinterpret_cast<std::byte*>(elements_), bytes, std::byte{0});
  }
  HeapArray(HeapArray&& other) noexcept : elements_(std::exchange(other.elements_, nullptr)) {}
  HeapArray& operator=(HeapArray&& other) noexcept {
    std::swap(elements_, other.elements_);
    return *this;
  }
  ~HeapArray() { ::operator delete(elements_, alignment); }

  [[nodiscard]] E* get() const { return elements_; }

 private:
  // A cache line, so that no vector straddles two.
  static constexpr std::align_val_t alignment{64};

  E* elements_;
};

}  // namespace tyne::detail
