// With TYNE_WRONG defined this must not compile, and the message must hold both shapes.
#include "tyne/tyne.hpp"

namespace {

#ifdef TYNE_WRONG
constexpr int channels = 4;
#else
constexpr int channels = 3;
#endif

constexpr tyne::Tensor<float, 8, 3, 3, 3> weights{};
constexpr auto definition = [](auto image) { return tyne::conv2d(weights)(image); };
static_assert(tyne::Network<definition, tyne::Tensor<float, 1, 5, 5, channels>>::arena_bytes > 0);

}  // namespace
