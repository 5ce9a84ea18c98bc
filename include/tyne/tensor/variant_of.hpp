// One variant from several lists of types.
#pragma once

#include <variant>

namespace tyne {

template <class... Types>
struct TypeList {
  using Variant = std::variant<Types...>;

  template <class... More>
  TypeList<Types..., More...> operator+(TypeList<More...>) const;
};

template <class... Lists>
using VariantOf = typename decltype((Lists{} + ...))::Variant;

}  // namespace tyne
