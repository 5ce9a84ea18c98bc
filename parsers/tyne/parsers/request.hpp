// What a caller can ask of any model format.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tyne/tensor/extents.hpp"
#include "tyne/tensor/shape.hpp"

namespace tyne {

struct Request {
  std::map<std::string, Shape, std::less<>> shapes{};  ///< for inputs, by name, instead of the file's
  std::vector<std::string> outputs{};                  ///< any tensors, by name, instead of the file's outputs
};

/// An input as its file declares it.
class DeclaredInput {
 public:
  DeclaredInput(std::string name, const Shape& shape) : name_(std::move(name)), shape_(shape) {}

  [[nodiscard]] std::string_view name() const { return name_; }
  /// `dynamic` where the file leaves an extent open.
  [[nodiscard]] const Shape& shape() const { return shape_; }

  [[nodiscard]] bool accepts(const Shape& given) const {
    bool fits = given.rank == shape_.rank;
    for (int axis = 0; fits && axis < given.rank; ++axis) fits = shape_[axis] == dynamic || shape_[axis] == given[axis];
    return fits;
  }

 private:
  std::string name_;
  Shape shape_;
};

}  // namespace tyne
