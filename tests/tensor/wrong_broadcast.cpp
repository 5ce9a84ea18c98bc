// With TYNE_WRONG defined this must not compile, and the message must hold both shapes.
#include "tyne/tensor/expressions.hpp"

namespace {

#ifdef TYNE_WRONG
constexpr int columns = 4;
#else
constexpr int columns = 3;
#endif

using Sum = decltype(tyne::Tensor<float, 2, 3>{} + tyne::Tensor<float, columns>{});
static_assert(std::same_as<tyne::ExtentsOf<Sum>, tyne::Extents<2, 3>>);

}  // namespace
