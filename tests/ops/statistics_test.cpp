// Reductions, rankings, normalisations, pooling and bilinear resizing: known values, limits and typed layers.
#include <cmath>
#include <cstdint>
#include <limits>
#include <numbers>
#include <vector>

#include "support/checks.hpp"
#include "support/harness.hpp"
#include "support/random.hpp"
#include "tyne/tyne.hpp"

namespace tyne::test {
namespace {

using ops::Reduction;
using Floats = std::vector<float>;
using Codes = std::vector<std::int8_t>;
using Bytes = std::vector<std::uint8_t>;
using Shorts = std::vector<std::int16_t>;
using Ints = std::vector<std::int32_t>;

constexpr float infinity = std::numeric_limits<float>::infinity();
constexpr float nan = std::numeric_limits<float>::quiet_NaN();
constexpr ops::Softmax log_shares{.kind = ops::Softmax::Kind::logarithms};

template <Storage T>
AnyTensor row(const std::vector<T>& values, Quantization steps = {}) {
  return tensor_of({static_cast<int>(values.size())}, values, steps);
}

template <Storage T>
std::vector<T> result(const ops::Operator& op, const AnyTensor& input, Quantization steps = {}) {
  return values_of<T>(result_of(op, {input}, {data_type_of<T>, {}, steps}));
}

ops::Reduce over(const ops::Axes& axes, Reduction kind) { return {.axes = axes, .kind = kind}; }

TEST_CASE("reductions take negative, repeated and no axes") {
  const AnyTensor x = tensor_of<std::int32_t>({2, 3}, {1, -2, 3, -4, -5, 7});
  CHECK(result<std::int32_t>(over({-1, 1}, Reduction::sum), x) == Ints{2, -2});
  CHECK(result<std::int32_t>(over({1}, Reduction::mean), x) == Ints{0, 0});
  CHECK(result<std::int32_t>(over({0, 1}, Reduction::product), x) == Ints{-840});
  CHECK(result<std::int32_t>(over({0}, Reduction::max), x) == Ints{1, -2, 7});
  CHECK(result<std::int32_t>(over({0}, Reduction::min), x) == Ints{-4, -5, 3});
  CHECK(result<std::int32_t>(over({}, Reduction::sum), x) == values_of<std::int32_t>(x));
}

TEST_CASE("sums of codes saturate only at the end, and plain integers wrap") {
  const ops::Reduce sum = over({0}, Reduction::sum);
  CHECK(result<std::int8_t>(sum, row(Codes(128, 2), {1}), {1}) == Codes{127});
  CHECK(result<std::int8_t>(sum, row(Codes{100, 100, -128, -8}, {1}), {1}) == Codes{64});
  CHECK(result<std::int16_t>(sum, row(Shorts{-30000, -30000}, {1}), {1}) == Shorts{-32768});
  CHECK(result<std::int32_t>(sum, row(Ints{2147483647, 1})) == Ints{std::numeric_limits<std::int32_t>::min()});
  // This sum needs more than 32 bits.
  CHECK(result<std::int16_t>(over({0}, Reduction::mean), row(Shorts(100000, 30000), {1}), {1}) == Shorts{30000});
}

TEST_CASE("a product of codes is rescaled, and saturates") {
  const ops::Reduce product = over({0}, Reduction::product);
  CHECK(result<std::int8_t>(product, row(Codes{7, -5, 9}, {0.5F, 1}), {1, 3}) == Codes{-33});
  CHECK(result<std::int8_t>(product, row(Codes(41, -100), {1}), {1}) == Codes{-128});
  CHECK(result<std::int8_t>(product, row(Codes{100, 100}, {1e30F}), {1e-30F}) == Codes{127});
}

TEST_CASE("extremes pass over NaN, and keep infinities") {
  for (const int length : {3, 70}) {
    Floats values(length, -infinity);
    values[0] = nan;
    CHECK(result<float>(over({0}, Reduction::max), row(values)) == Floats{-infinity});
    values.back() = 2;
    CHECK(result<float>(over({0}, Reduction::max), row(values)) == Floats{2});
  }
}

TEST_CASE("the first extreme wins, in short rows and in long ones") {
  for (const int length : {3, 70}) {
    const auto position = [&](ops::Extreme kind, const Floats& start, float rest) {
      Floats values;
      for (int i = 0; i < 17 * length; ++i) values.push_back(i % length < 3 ? start[i % length] : rest);
      const Ints found = result<std::int32_t>(ops::ArgExtreme{-1, kind}, tensor_of({17, length}, values));
      CHECK(found == Ints(17, found[0]));
      return found[0];
    };
    CHECK(position(ops::Extreme::max, {-1, -0.0F, 0}, 0) == 1);
    CHECK(position(ops::Extreme::max, {1, nan, infinity}, infinity) == 2);
    CHECK(position(ops::Extreme::max, {nan, 1, 2}, 3) == 0);
    CHECK(position(ops::Extreme::max, {-infinity, nan, -infinity}, nan) == 0);
    CHECK(position(ops::Extreme::min, {1, nan, -5}, -5) == 2);
  }
}

TEST_CASE("top_k puts the first of equals first, and NaN last") {
  CHECK(result<std::int32_t>(ops::TopK{3}, row(Codes{1, 5, 3, 5, 3})) == Ints{1, 3, 2});
  CHECK(result<std::int16_t>(ops::TopK{4}, row(Floats{nan, -infinity, nan, 2})) == Shorts{3, 1, 0, 2});
}

TEST_CASE("cumulative sums") {
  const AnyTensor x = tensor_of<std::int32_t>({3, 2}, {1, 2, 3, 4, 5, 6});
  CHECK(result<std::int32_t>(ops::CumulativeSum{}, x) == Ints{1, 3, 3, 7, 5, 11});
  CHECK(result<std::int32_t>(ops::CumulativeSum{0, true, true}, x) == Ints{8, 10, 5, 6, 0, 0});
}

TEST_CASE("softmax in 16 bits") {
  const Quantization shares = ops::Softmax::output_quantization(DataType::int16);
  const Shorts got = result<std::int16_t>(ops::Softmax{}, row(Shorts{0, 4096}, {0x1p-12F}), shares);
  CHECK(std::abs(got[0] - 32768 / (1 + std::numbers::e)) < 3);
  CHECK(std::abs(got[0] + got[1] - 32768) < 3);
  CHECK(result<std::int16_t>(ops::Softmax{}, row(Codes(4, 9), {1}), ops::Softmax::wide_quantization()) ==
        Shorts(4, -16384));
}

TEST_CASE("rows whose sums overflow 32 bits") {
  CHECK(result<std::int16_t>(ops::Softmax{}, row(Codes(8192), {1}), ops::Softmax::wide_quantization())[0] == -32760);
  const Quantization logarithms = ops::Softmax::log_quantization(DataType::uint8);
  CHECK(result<std::uint8_t>(log_shares, row(Bytes(10000), {1}), logarithms)[0] == 255 - 147);  // ln 10000 = 9.21
  Codes far(40000, 127);
  far[0] = 0;
  const Codes unit = result<std::int8_t>(ops::Normalize{}, row(far, {1, -128}), {1.0F / 128});
  CHECK(unit[0] == 0);  // 0.32 steps
  CHECK(unit[1] == 1);  // 0.64
}

TEST_CASE("a masked logit has no share, and its logarithm stays finite") {
  const AnyTensor x = row(Floats{0, -1000, 0});
  CHECK(softmax(Tensor<float, 3>{{0, -infinity, 0}})(1) == 0);
  constexpr float half = -std::numbers::ln2_v<float>;
  check_agree(result_of(log_shares, {x}), row(Floats{half, half - 1000, half}), 1e-7F);
}

TEST_CASE("normalisations") {
  check_agree(result_of(ops::Normalize{}, {row(Floats{3, -4})}), row(Floats{0.6F, -0.8F}));
  CHECK(result<float>(ops::Normalize{}, row(Floats{0, 0})) == Floats{0, 0});
  CHECK(result<std::uint8_t>(ops::Normalize{}, row(Bytes{13, 6}, {1, 10}), {1.0F / 128, 128}) == Bytes{205, 26});
  // The window reaches as far after a channel as before it.
  const ops::Normalize local{.radius = 1, .beta = 1, .kind = ops::Normalize::Kind::local_response};
  check_agree(result_of(local, {row(Floats{1, 2, 3})}), row(Floats{1.0F / 6, 2.0F / 15, 3.0F / 14}));
}

TEST_CASE("pooling of squares, and of int16") {
  const AnyTensor pairs = tensor_of<std::int16_t>({1, 1, 4, 1}, {32767, 32766, -32768, -1}, {1});
  CHECK(result<std::int16_t>(ops::Pool2d{.size = {1, 2}, .kind = ops::Pooling::average}, pairs, {1}) ==
        Shorts{32767, -16385});
  CHECK(result<std::int16_t>(ops::Pool2d{.size = {1, 2}}, pairs, {1}) == Shorts{32767, -1});
  CHECK(result<float>(ops::Pool2d{.size = {1, 2}, .kind = ops::Pooling::l2}, tensor_of<float>({1, 1, 2, 1}, {1, -7})) ==
        Floats{5});
}

TEST_CASE("bilinear resizing") {
  const AnyTensor ramp = tensor_of<float>({1, 1, 2, 1}, {0, 12});
  CHECK(result<float>(ops::ResizeBilinear{{1, 4}}, ramp) == Floats{0, 6, 12, 12});
  CHECK(result<float>(ops::ResizeBilinear{{1, 4}, false, true}, ramp) == Floats{0, 3, 9, 12});
  check_agree(result_of(ops::ResizeBilinear{{1, 4}, true}, {ramp}), tensor_of<float>({1, 1, 4, 1}, {0, 4, 8, 12}));
  const AnyTensor codes = tensor_of<std::int8_t>({1, 1, 3, 1}, {-2, -1, 2});
  CHECK(result<std::int8_t>(ops::ResizeBilinear{{1, 5}, true}, codes) == Codes{-2, -2, -1, 1, 2});
  // The step rounds up from 1.54 to 2 1024ths, so the last positions are beyond the image.
  CHECK(result<std::int8_t>(ops::ResizeBilinear{{1, 2000}}, codes).back() == 2);
}

TEST_CASE("statistics refuse what they cannot compute") {
  const TensorInfo floats{DataType::float32, {2, 3}};
  const TensorInfo codes{DataType::int8, {1, 2, 2, 3}, {0.5F}};
  const TensorInfo positions{DataType::int32};
  check_refused(infer(over({0}, Reduction::any), {floats}), "reduce_any: float32 is not supported, only bool");
  check_refused(infer(over({0}, Reduction::sum), {{DataType::boolean, {2}}}, {DataType::boolean}), "int32 and int64");
  check_refused(infer(over({0}, Reduction::max), {codes}, {DataType::int8, {}, {1}}), "quantised as the input is");
  check_refused(infer(over({0}, Reduction::mean), {codes}, {DataType::int8}), "the output needs one scale");
  check_refused(infer(ops::ArgExtreme{2}, {floats}, positions), "[2,3] has no axis 2");
  check_refused(infer(ops::ArgExtreme{}, {floats}), "must be int32 or int64");
  check_refused(infer(ops::TopK{4}, {floats}, positions), "cannot take 4 from each row of [2,3]");
  check_refused(infer(ops::TopK{}, {{DataType::float32, {40000}}}, {DataType::int16}), "cannot hold the positions");
  check_refused(infer(ops::CumulativeSum{}, {codes}, codes), "int8 is not supported");
  check_refused(infer(log_shares, {codes}, codes), "scale 1/16 and zero point 127");
  check_refused(infer(ops::Normalize{}, {codes}, codes), "scale 1/128 and zero point 0");
  check_refused(infer(ops::Normalize{.radius = -1, .kind = ops::Normalize::Kind::local_response}, {floats}), "radius");
  check_refused(infer(ops::Pool2d{.kind = ops::Pooling::l2}, {codes}, codes), "only float32");
  check_refused(infer(ops::ResizeBilinear{{4, 4}, true, true}, {codes}, codes), "exclude each other");
  check_refused(infer(ops::ResizeBilinear{{0, 4}}, {codes}, codes), "an extent below 1");
}

TEST_CASE("statistics layers work on tensors, beside the lazy reductions") {
  const Tensor<float, 2, 3> x{{1, 5, 3, 4, 2, 6}};
  CHECK(sum(x) == 21);
  CHECK(sum<{.axes = {1}}>(x)(1) == 12);
  CHECK(mean(x) == 3.5F);
  CHECK(mean<{.axes = {0}, .keep_dims = true}>(x)(0, 2) == 4.5F);
  CHECK(reduce_product<{.axes = {1}}>(x)(0) == 15);
  CHECK(reduce_min<{.axes = {1}}>(x)(1) == 2);
  CHECK(cumulative_sum(x)(0, 2) == 9);
  CHECK(arg_min<{.axis = 0}, std::int64_t>(x)(1) == 1);
  CHECK(top_k<{.count = 2}>(x)(1, 1) == 0);
  CHECK(local_response_normalize<{.radius = 0, .beta = 1}>(x)(0, 0) == doctest::Approx(0.5));
  CHECK(l2_pool<{.size = {1, 1}}>(reshape<1, 2, 3, 1>(x))(0, 1, 2, 0) == 6);

  const Tensor<bool, 1, 2> flags{{true, false}};
  CHECK(reduce_any<{.axes = {1}}>(flags)(0));
  CHECK_FALSE(reduce_all<{.axes = {1}}>(flags)(0));

  const auto codes = quantize<QInt8<0.5F>>(Tensor<float, 2>{{3, 4}});
  CHECK(l2_normalize(codes)(0) == QInt8<1.0F / 128>::from(0.6F));
  CHECK(log_softmax(codes)(1) == QInt8<1.0F / 16, 127>::from(-0.313F));
}

TEST_CASE("statistics layers make a segmentation head") {
  constexpr auto head = [](auto scores) {
    const auto large = log_softmax(resize_bilinear<{.size = {1, 4}, .half_pixel_centers = true}>(scores));
    return reduce_max<{.axes = {1}}>(arg_max(large));
  };
  Network<head, Tensor<float, 1, 1, 2, 3>> network;
  const auto classes = network(Tensor<float, 1, 1, 2, 3>{{8, 7, 0, 0, 7, 8}});
  CHECK(values_of<std::int32_t>(classes) == Ints{0, 1, 1, 2});
}

TEST_SUITE("kernels") {
  TEST_CASE("reductions of many and of long rows have kernels") {
    Random random(1);
    for (int round = 0; round < 300; ++round) {
      const DataType type = random.pick({DataType::float32, DataType::int8, DataType::uint8, DataType::int16});
      const Shape shape{random.between(1, 2), random.between(1, 3), random.awkward(), random.awkward()};
      const AnyTensor x = random.tensor(random.info(type, shape));
      const auto axes = random.pick<ops::Axes>({{3}, {3}, {2}, {1, 2}, {0, 2}, {1, 3}, {0, 1, 2, 3}});
      const Reduction kind = random.pick({Reduction::mean, Reduction::sum, Reduction::max, Reduction::min});
      const bool adds = kind == Reduction::mean || kind == Reduction::sum;
      TensorInfo output = adds ? random.info(type, {}) : x.info();
      if (kind == Reduction::sum) output.quantization.scale *= 16;
      const bool is_too_long = type == DataType::int16 && x.info().size() > 32768;
      CHECK((run_everywhere(over(axes, kind), {x}, output).tuned || is_too_long));
      if (type != DataType::int16) CHECK(run_everywhere(ops::ArgExtreme{}, {x}, {DataType::int32}).tuned);
    }
  }

  TEST_CASE("averages of codes round exactly up to the largest window") {
    for (const int count : {254, 4098, 32766, 32768}) {
      // In each channel, about half of the codes are one further from zero than the others.
      Shorts shorts;
      Codes codes;
      for (int i = 0; i < count * 6; ++i) {
        const int sign = i % 2 == 0 ? 1 : -1;
        const int further = i / 6 < count / 2 + i % 3 - 1 ? 1 : 0;
        shorts.push_back(static_cast<std::int16_t>(sign * (32766 + further)));
        codes.push_back(static_cast<std::int8_t>(sign * (126 + further)));
      }
      const ops::Pool2d op{.size = {1, count}, .kind = ops::Pooling::average};
      CHECK(result<std::int16_t>(op, tensor_of({1, 1, count, 6}, shorts, {1}), {1}) ==
            Shorts{32766, -32767, 32767, -32766, 32767, -32767});
      CHECK(result<std::int8_t>(op, tensor_of({1, 1, count, 6}, codes, {1}), {1}) ==
            Codes{126, -127, 127, -126, 127, -127});
    }
  }

  TEST_CASE("bilinear resizing of few channels has kernels") {
    Random random(2);
    for (int round = 0; round < 100; ++round) {
      const Shape shape{random.between(1, 2), random.between(1, 5), random.awkward(), random.between(1, 3)};
      const AnyTensor x = random.tensor(random.info(random.type(), shape));
      const Size2d size =
          random.one_in(3) ? Size2d{4 * shape[1], 2 * shape[2]} : Size2d{random.between(1, 9), random.awkward()};
      CHECK(run_everywhere(ops::ResizeBilinear{size, false, random.one_in(2)}, {x}, x.info()).tuned);
    }
  }
}

}  // namespace
}  // namespace tyne::test
