// Seeded random tensors.
#pragma once

#include <cmath>
#include <cstddef>
#include <deque>
#include <initializer_list>
#include <random>
#include <span>
#include <vector>

#include "tyne/ops/activation.hpp"
#include "tyne/tensor/any_tensor.hpp"

namespace tyne::test {

class Random {
 public:
  explicit Random(int seed) : engine_(seed) {}

  int between(int low, int high) { return low + static_cast<int>(engine_() % (high - low + 1)); }
  bool one_in(int count) { return between(1, count) == 1; }
  float uniform(float low, float high) { return low + (high - low) * static_cast<float>(engine_() % 65536) / 65536; }
  float power_of_two(float low, float high) { return std::exp2(uniform(low, high)); }

  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[between(0, static_cast<int>(choices.size()) - 1)];
  }

  /// Small, or a lane either side of some target's vector.
  int awkward() { return one_in(2) ? between(1, 9) : pick({8, 16, 24, 32, 64, 128}) + between(-1, 1); }

  DataType type() { return pick({DataType::float32, DataType::int8, DataType::uint8}); }

  Activation activation() {
    return pick({activation::none, activation::relu, activation::relu6, activation::relu_n1_to_1});
  }

  TensorInfo info(DataType type, const Shape& shape) {
    if (type == DataType::int16) return {type, shape, {one_in(4) ? 0x1p-12F : power_of_two(-15, -9)}};
    if (!is_8_bit(type)) return {type, shape};
    const CodeRange codes = code_range(type);
    const int zero_point = one_in(3) ? codes.low : between(codes.low, codes.high);
    // Powers of two make ties, where the roundings differ.
    return {
        type, shape, {one_in(4) ? std::exp2(static_cast<float>(between(-6, -2))) : power_of_two(-7, -2), zero_point}};
  }

  AnyTensor tensor(const TensorInfo& info) {
    AnyTensor result(info);
    with_storage(info.type, [&]<class T> {
      for (T& value : std::span(static_cast<T*>(result.data()), info.size())) {
        if constexpr (OneOf<T, std::int32_t, std::int64_t>) {
          value = between(-20000, 20000);
        } else if constexpr (std::same_as<T, bool>) {
          value = one_in(2);
        } else if constexpr (std::integral<T>) {
          value = static_cast<T>(engine_() >> 8);
        } else {
          value = T(uniform(-4, 4));
        }
      }
    });
    return result;
  }

  /// Of any type and of rank 0 to 5, with an awkward last axis.
  AnyTensor any_tensor() {
    using enum DataType;
    const DataType element = one_in(3) ? pick({float16, bfloat16, int32, int32, int64, boolean})
                                       : pick({float32, float32, int8, uint8, int16});
    const int rank = pick({0, 1, 2, 2, 3, 3, 4, 4, 4, 4, 4, 5});
    Shape shape;
    for (int axis = 1; axis < rank; ++axis)
      shape.push_back(axis == 1 && rank > 3 ? pick({1, 1, 2, 4}) : between(1, rank > 4 ? 4 : 8));
    if (rank > 0) shape.push_back(awkward());
    return tensor(info(element, shape));
  }

  /// Scales for an axis, from 2^low to 2^high. They live as long as this object.
  std::span<const float> scales(int count, float low, float high) {
    std::vector<float>& kept = scales_.emplace_back(count);
    for (float& scale : kept) scale = power_of_two(low, high);
    return kept;
  }

 private:
  std::mt19937 engine_;
  std::deque<std::vector<float>> scales_;
};

}  // namespace tyne::test
