// What a caller can ask of any model format.
#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tyne/ops/custom.hpp"
#include "tyne/tensor/extents.hpp"
#include "tyne/tensor/shape.hpp"

namespace tyne {

/// Makes the routine for one use of a custom operator, from the attributes that the file stores for it.
using CustomOperator =
    std::function<Result<std::shared_ptr<const ops::Routine>>(std::span<const std::byte> attributes)>;

struct Request {
  std::map<std::string, Shape, std::less<>> shapes{};  ///< for inputs, by name, instead of the file's
  std::vector<std::string> outputs{};                  ///< any tensors, by name, instead of the file's outputs
  std::string signature{};  ///< the key of one of the model's entry points, instead of its main graph
  std::map<std::string, CustomOperator, std::less<>> custom_operators{};  ///< by name; they come before Tyne's own
};

/// An input as its file declares it. It borrows its names from the file.
class DeclaredInput {
 public:
  DeclaredInput(std::string_view name, std::string_view signature_name, const Shape& shape)
      : name_(name), signature_name_(signature_name), shape_(shape) {}

  [[nodiscard]] std::string_view name() const { return name_; }
  [[nodiscard]] std::string_view signature_name() const { return signature_name_; }
  /// `dynamic` where the file leaves an extent open.
  [[nodiscard]] const Shape& shape() const { return shape_; }

  [[nodiscard]] bool accepts(const Shape& given) const {
    bool fits = given.rank == shape_.rank;
    for (int axis = 0; fits && axis < given.rank; ++axis) fits = shape_[axis] == dynamic || shape_[axis] == given[axis];
    return fits;
  }

 private:
  std::string_view name_;
  std::string_view signature_name_;
  Shape shape_;
};

}  // namespace tyne
