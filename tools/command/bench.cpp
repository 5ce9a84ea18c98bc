#include <algorithm>
#include <chrono>
#include <cstdio>
#include <iostream>
#include <nlohmann/json.hpp>
#include <random>
#include <vector>

#include "commands.hpp"
#include "workload.hpp"

namespace tyne::command {
namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

/// Zeros would flatter any operator whose work depends on its input.
AnyTensor noise(const TensorInfo& info) {
  AnyTensor tensor(info);
  std::minstd_rand random;
  with_storage(info.type, [&]<class T> {
    for (T& value : std::span(static_cast<T*>(tensor.data()), info.size())) {
      if constexpr (Code<T>) {
        value = static_cast<T>(random() >> 8);
      } else if constexpr (!std::integral<T>) {
        value = T(std::uniform_real_distribution<float>()(random));
      }
    }
  });
  return tensor;
}

/// In microseconds, sorted.
Result<std::vector<double>> time_runs(Model& model, std::optional<std::size_t> runs) {
  constexpr std::size_t least_runs = 5;
  const Clock::time_point warm = Clock::now() + 100ms;
  TYNE_TRY(model.run());
  while (!runs && Clock::now() < warm) TYNE_TRY(model.run());

  std::vector<double> times;
  times.reserve(runs.value_or(0));
  const Clock::time_point deadline = Clock::now() + 1s;
  while (runs ? times.size() < *runs : times.size() < least_runs || Clock::now() < deadline) {
    const Clock::time_point start = Clock::now();
    TYNE_TRY(model.run());
    times.push_back(std::chrono::duration<double, std::micro>(Clock::now() - start).count());
  }
  std::ranges::sort(times);
  return times;
}

}  // namespace

Status bench(const Settings& settings) {
  Result<Workload> workload = Workload::open(settings);
  TYNE_TRY(workload);
  Model& model = workload->model();
  for (std::size_t index = 0; index < model.inputs().size(); ++index) {
    if (!workload->has_file(index)) TYNE_TRY(model.set_input(index, noise(model.inputs()[index].info())));
  }
  TYNE_TRY(workload->feed(0));

  const Result<std::vector<double>> timed = time_runs(model, settings.runs);
  TYNE_TRY(timed);
  const std::vector<double>& times = *timed;
  const double median = (times[(times.size() - 1) / 2] + times[times.size() / 2]) / 2;
  const double p90 = times[times.size() * 9 / 10];
  const std::string kernels(model.instruction_set().empty() ? "reference" : model.instruction_set());
  if (settings.json) {
    std::cout << nlohmann::ordered_json{{"median_us", median},
                                        {"min_us", times.front()},
                                        {"p90_us", p90},
                                        {"runs", times.size()},
                                        {"instruction_set", kernels},
                                        {"arena_bytes", model.arena_bytes()}}
              << '\n';
  } else {
    std::printf("latency          %.1f us (median of %zu runs; fastest %.1f, 90th percentile %.1f)\n", median,
                times.size(), times.front(), p90);
    std::printf("instruction set  %s\narena            %zu bytes\n", kernels.c_str(), model.arena_bytes());
  }
  return {};
}

}  // namespace tyne::command
