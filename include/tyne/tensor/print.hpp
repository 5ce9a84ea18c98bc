// Prints tensors and expressions in NumPy's layout. The user includes the stream's own header.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstdio>
#include <iosfwd>
#include <string>

#include "tyne/tensor/lazy/nodes.hpp"
#include "tyne/tensor/lazy/operations.hpp"
#include "tyne/tensor/text.hpp"

namespace tyne {

namespace lazy {

template <Element E>
std::string element_text(E value, [[maybe_unused]] int precision) {
  if constexpr (std::same_as<E, bool>) {
    return value ? "true" : "false";
  } else if constexpr (std::integral<E>) {
    return to_text(+value);
  } else if constexpr (HasRealValue<E>) {
    std::array<char, 32> text{};
    std::snprintf(text.data(), text.size(), "%.*g", std::min(precision, 17), double{static_cast<float>(value)});
    return text.data();
  } else {
    return to_text(+value.code);
  }
}

template <Node N>
class Printer {
 public:
  Printer(N node, int precision) : node_(node), extents_(node.extents()), precision_(precision) {}

  std::string text() {
    if (extents_.size() == 0) return "[]";
    // The first pass finds the width of the columns.
    append_axis<0>();
    text_.clear();
    append_axis<0>();
    return text_;
  }

 private:
  static constexpr int rank = ExtentsOf<N>::rank;
  static constexpr int most_elements = 1000;
  static constexpr int edge_items = 3;

  template <int Axis>
  void append_axis() {
    if constexpr (Axis == rank) {
      append_element();
    } else {
      const int size = extents_.sizes()[Axis];
      const bool abridged = extents_.size() > most_elements && size > 2 * edge_items;
      const std::string gap = Axis == rank - 1 ? " " : std::string(rank - 1 - Axis, '\n').append(Axis + 1, ' ');
      text_ += '[';
      for (int& at = index_[Axis] = 0; at < size; ++at) {
        if (at > 0) text_ += gap;
        if (abridged && at == edge_items) {
          text_.append("...").append(gap);
          at = size - edge_items;
        }
        append_axis<Axis + 1>();
      }
      text_ += ']';
    }
  }

  void append_element() {
    const std::string element = element_text(lanes_of(node_.reader(index_)(index_.back(), 1))[0], precision_);
    width_ = std::max(width_, element.size());
    text_.append(width_ - element.size(), ' ').append(element);
  }

  N node_;
  ExtentsOf<N> extents_;
  int precision_;
  RowIndex<std::max(rank, 1)> index_{};
  std::size_t width_ = 0;
  std::string text_;
};

}  // namespace lazy

/// Follows the stream's precision. A large tensor shows only its edges.
template <class Traits, Expression X>
std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& stream, const X& x) {
  return stream << lazy::Printer(lazy::borrow<ElementOf<X>>(x), static_cast<int>(stream.precision())).text().c_str();
}

}  // namespace tyne
