// One audio sample through an LSTM or a GRU: a typed network beside the same cell on Eigen's fixed-size matrices.
#include <benchmark/benchmark.h>

#include <Eigen/Core>
#include <cmath>
#include <concepts>
#include <memory>

#include "tyne/network/streaming.hpp"
#include "tyne/tyne.hpp"

namespace {

using tyne::Tensor;

template <int... Dims>
constexpr Tensor<float, Dims...> noise(unsigned seed, float amplitude) {
  Tensor<float, Dims...> tensor{};
  for (float& value : tensor.values) {
    seed = seed * 1664525 + 1013904223;
    value = amplitude * (static_cast<float>(seed >> 16) / 32768 - 1);
  }
  return tensor;
}

constexpr auto samples = noise<256>(1, 1);

template <int Size>
using Column = Eigen::Matrix<float, Size, 1>;

template <int Gates, int Units>
struct Weights {
  static constexpr int rows = Gates * Units;
  static constexpr auto input = noise<rows, 1>(2, 1);
  static constexpr auto recurrent = noise<rows, Units>(3, 0.2F);
  static constexpr auto input_bias = noise<rows>(4, 0.5F);
  static constexpr auto recurrent_bias = noise<rows>(5, 0.5F);
};

/// Column-major, which is Eigen's faster order for these products.
template <int Gates, int Units, class W = Weights<Gates, Units>>
struct EigenWeights {
  Eigen::Matrix<float, W::rows, Units> recurrent{
      Eigen::Matrix<float, W::rows, Units, Eigen::RowMajor>::Map(W::recurrent.data())};
  Column<W::rows> input{W::input.data()};
  Column<W::rows> input_bias{W::input_bias.data()};
  Column<W::rows> recurrent_bias{W::recurrent_bias.data()};
};

template <int Units>
class EigenLstm {
 public:
  const float* operator()(float sample) {
    Column<4 * Units> sums = weights_.input * sample + weights_.input_bias;
    sums.noalias() += weights_.recurrent * hidden_;
    const auto gate = [&](int index) { return sums.template segment<Units>(index * Units).array(); };
    cell_ = gate(1).logistic() * cell_.array() + gate(0).logistic() * gate(2).tanh();
    hidden_ = gate(3).logistic() * cell_.array().tanh();
    return hidden_.data();
  }

 private:
  alignas(64) EigenWeights<4, Units> weights_;
  Column<Units> hidden_ = Column<Units>::Zero();
  Column<Units> cell_ = Column<Units>::Zero();
};

template <int Units>
class EigenGru {
 public:
  const float* operator()(float sample) {
    const Column<3 * Units> from_input = weights_.input * sample + weights_.input_bias;
    Column<3 * Units> from_hidden = weights_.recurrent_bias;
    from_hidden.noalias() += weights_.recurrent * hidden_;
    const Eigen::Array<float, 2 * Units, 1> gates =
        (from_input + from_hidden).template head<2 * Units>().array().logistic();
    const Column<Units> candidate = (from_input.template tail<Units>().array() +
                                     gates.template head<Units>() * from_hidden.template tail<Units>().array())
                                        .tanh();
    hidden_ = candidate.array() + gates.template tail<Units>() * (hidden_ - candidate).array();
    return hidden_.data();
  }

 private:
  alignas(64) EigenWeights<3, Units> weights_;
  Column<Units> hidden_ = Column<Units>::Zero();
};

template <const auto& Layer>
class TyneCell {
 public:
  const float* operator()(float sample) { return network_(Sample{sample}).data(); }

 private:
  using Sample = Tensor<float, 1, 1>;
  tyne::Network<[](auto sample) { return Layer(sample); }, Sample> network_;
};

template <int Units>
struct Lstm {
  using W = Weights<4, Units>;
  static constexpr int units = Units;
  static constexpr auto layer = tyne::lstm(W::input, W::recurrent, W::input_bias);
  using OnTyne = TyneCell<layer>;
  using OnEigen = EigenLstm<Units>;
};

template <int Units>
struct Gru {
  using W = Weights<3, Units>;
  static constexpr int units = Units;
  static constexpr auto layer = tyne::gru(W::input, W::recurrent, W::input_bias, W::recurrent_bias);
  using OnTyne = TyneCell<layer>;
  using OnEigen = EigenGru<Units>;
};

template <class C>
concept Contest = std::invocable<typename C::OnTyne, float> && std::invocable<typename C::OnEigen, float>;

template <Contest C>
bool both_agree() {
  const auto ours = std::make_unique<typename C::OnTyne>();
  const auto theirs = std::make_unique<typename C::OnEigen>();
  for (const float sample : samples) {
    const Column<C::units> difference = Column<C::units>((*ours)(sample)) - Column<C::units>((*theirs)(sample));
    if (!(difference.array().abs() < 1e-5F).all()) return false;
  }
  return true;
}

template <std::invocable<float> Cell>
void time_samples(benchmark::State& state) {
  const auto cell = std::make_unique<Cell>();
  std::size_t time = 0;
  for ([[maybe_unused]] auto iteration : state) {
    benchmark::DoNotOptimize((*cell)(samples.values[time++ % samples.values.size()]));
    benchmark::ClobberMemory();
  }
}

template <Contest C>
void on_tyne(benchmark::State& state) {
  static const bool agree = both_agree<C>();
  if (!agree) return state.SkipWithError("Tyne and Eigen disagree");
  time_samples<typename C::OnTyne>(state);
}

template <Contest C>
void on_eigen(benchmark::State& state) {
  time_samples<typename C::OnEigen>(state);
}

BENCHMARK(on_tyne<Lstm<16>>);
BENCHMARK(on_eigen<Lstm<16>>);
BENCHMARK(on_tyne<Gru<16>>);
BENCHMARK(on_eigen<Gru<16>>);
BENCHMARK(on_tyne<Lstm<64>>);
BENCHMARK(on_eigen<Lstm<64>>);
BENCHMARK(on_tyne<Gru<64>>);
BENCHMARK(on_eigen<Gru<64>>);

}  // namespace
