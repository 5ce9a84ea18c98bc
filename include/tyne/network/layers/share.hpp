// The default element type of results from 0 to 1.
#pragma once

#include "tyne/network/record.hpp"

namespace tyne {

/// On float tensors, the functions of tensor/expressions.hpp have the same names as some layers, and are lazy.
template <class T>
concept SymbolOrCodes = Symbolic<T> || (Operand<T> && QuantizedElement<typename T::value_type>);

namespace detail {

/// By default an 8-bit result from 0 to 1 is in steps of 1/256, and a 16-bit one in steps of 1/32768.
template <OutputElement Output, Element Input>
struct Share {
  using Type = Output;
};
template <QuantizedElement Input>
struct Share<SameElement, Input> {
  using Type = std::conditional_t<element_type<Input> == DataType::int16, QInt16<1.0F / 32768>,
                                  Quantized<decltype(Input::code), 1.0F / 256, code_range(element_type<Input>).low>>;
};

}  // namespace detail

}  // namespace tyne
