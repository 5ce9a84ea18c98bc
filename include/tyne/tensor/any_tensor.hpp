// Tensors whose element type and rank are known only at run time.
#pragma once

#include <cstddef>
#include <cstring>
#include <span>
#include <type_traits>
#include <vector>

#include "tyne/tensor/tensor.hpp"
#include "tyne/tensor/tensor_info.hpp"

namespace tyne {

/// A file may store true as any byte but zero; a bool may not.
inline void normalise_bools(std::span<std::byte> bytes) {
  for (std::byte& value : bytes) value = value != std::byte{0} ? std::byte{1} : std::byte{0};
}

/// A read-only view. Any typed tensor converts to one.
class AnyView {
 public:
  constexpr AnyView(const TensorInfo& info, const void* data) : info_(info), data_(data) {}

  template <TypedTensor T>
  constexpr AnyView(const T& tensor) : AnyView(info_of<typename T::value_type>(tensor.shape()), tensor.data()) {}

  [[nodiscard]] constexpr const TensorInfo& info() const { return info_; }
  [[nodiscard]] constexpr const void* data() const { return data_; }
  [[nodiscard]] std::span<const std::byte> bytes() const {
    return {static_cast<const std::byte*>(data_), info_.bytes()};
  }

  /// The stored values, if they are of type `T`.
  template <Storage T>
  Result<std::span<const T>> values() const {
    if (info_.type != data_type_of<T>) return fail("the tensor is ", info_, ", not ", data_type_of<T>);
    return std::span(static_cast<const T*>(data_), static_cast<std::size_t>(info_.size()));
  }

  /// The real number at a row-major index, dequantised if need be.
  [[nodiscard]] double real(std::ptrdiff_t index) const {
    const double stored = with_storage(info_.type, [&]<class T> {
      using Wider = std::conditional_t<std::is_arithmetic_v<T>, T, float>;
      return static_cast<double>(static_cast<Wider>(static_cast<const T*>(data_)[index]));
    });
    const Quantization quantization = info_.quantization_at(index);
    return quantization ? quantization.scale * (stored - quantization.zero_point) : stored;
  }

 private:
  TensorInfo info_;
  const void* data_;
};

/// Owns its elements, which start as zero bytes. Per-axis scales stay borrowed.
class AnyTensor {
 public:
  explicit AnyTensor(const TensorInfo& info) : info_(info), bytes_(info.bytes()) {}
  explicit AnyTensor(const AnyView& view) : info_(view.info()), bytes_(view.bytes().begin(), view.bytes().end()) {}

  [[nodiscard]] AnyView view() const { return {info_, bytes_.data()}; }
  operator AnyView() const { return view(); }

  [[nodiscard]] const TensorInfo& info() const { return info_; }
  [[nodiscard]] void* data() { return bytes_.data(); }
  [[nodiscard]] std::span<std::byte> bytes() { return bytes_; }

 private:
  TensorInfo info_;
  std::vector<std::byte> bytes_;
};

}  // namespace tyne
