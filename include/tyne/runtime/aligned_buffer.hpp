// Heap memory that is aligned for any kernel, and whose exhaustion is an error like any other.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <span>
#include <utility>

#ifdef __linux__
#include <sys/mman.h>
#endif

#include "tyne/kernels/buffers.hpp"
#include "tyne/tensor/result.hpp"

namespace tyne {

class AlignedBuffer {
 public:
  AlignedBuffer() = default;

  /// The bytes are not initialised, so pages that are never written cost nothing.
  static Result<AlignedBuffer> allocate(std::uint64_t bytes) {
    AlignedBuffer buffer;
    buffer.size_ = static_cast<std::size_t>(bytes);
    const std::align_val_t alignment{bytes >= huge_page ? huge_page : kernels::alignment};
    if (std::in_range<std::ptrdiff_t>(bytes)) {
      buffer.data_ = {static_cast<std::byte*>(::operator new(buffer.size_, alignment, std::nothrow)), Free{alignment}};
    }
    if (!buffer.data_) return fail("out of memory: cannot allocate ", bytes, " bytes");
#ifdef MADV_HUGEPAGE
    // Faults on small pages take half the time of a load. It is only advice, so a refusal does no harm.
    if (bytes >= huge_page) madvise(buffer.data(), buffer.size_ / huge_page * huge_page, MADV_HUGEPAGE);
#endif
    return buffer;
  }

  [[nodiscard]] std::byte* data() const { return data_.get(); }
  [[nodiscard]] std::span<std::byte> bytes() const { return {data_.get(), size_}; }

 private:
  static constexpr std::size_t huge_page = 2 << 20;

  struct Free {
    std::align_val_t alignment;

    void operator()(std::byte* data) const { ::operator delete(data, alignment); }
  };

  std::unique_ptr<std::byte, Free> data_;
  std::size_t size_ = 0;
};

}  // namespace tyne
