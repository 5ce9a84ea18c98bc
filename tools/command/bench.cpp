#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <iostream>
#include <nlohmann/json.hpp>
#include <vector>

#include "commands.hpp"
#include "tyne/runtime/profile.hpp"
#include "workload.hpp"

namespace tyne::command {
namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

double microseconds_since(Clock::time_point start) {
  return std::chrono::duration<double, std::micro>(Clock::now() - start).count();
}

/// Of a model that has run once. In microseconds, sorted.
Result<std::vector<double>> time_runs(Model& model, std::optional<std::size_t> runs) {
  constexpr std::size_t least_runs = 5;
  const Clock::time_point warm = Clock::now() + 100ms;
  while (!runs && Clock::now() < warm) TYNE_TRY(model.run());

  std::vector<double> times;
  times.reserve(runs.value_or(0));
  const Clock::time_point deadline = Clock::now() + 1s;
  while (runs ? times.size() < *runs : times.size() < least_runs || Clock::now() < deadline) {
    const Clock::time_point start = Clock::now();
    TYNE_TRY(model.run());
    times.push_back(microseconds_since(start));
  }
  std::ranges::sort(times);
  return times;
}

}  // namespace

Status bench(const Settings& settings) {
  const Clock::time_point opened = Clock::now();
  Result<Workload> workload = Workload::open(settings);
  TYNE_TRY(workload);
  Model& model = workload->model();
  TYNE_TRY(workload->feed_for_timing());
  TYNE_TRY(model.run());
  const double first_result = microseconds_since(opened);
  std::int64_t work = 0;
  for (const Step& step : model.schedule().steps) work += multiply_adds(step, model.schedule());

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
                                        {"first_result_us", first_result},
                                        {"multiply_adds", work},
                                        {"instruction_set", kernels},
                                        {"threads", model.threads()},
                                        {"arena_bytes", model.arena_bytes()}}
              << '\n';
  } else {
    std::printf("latency          %.1f us (median of %zu runs; fastest %.1f, 90th percentile %.1f)\n", median,
                times.size(), times.front(), p90);
    std::printf("first result     %.1f ms after opening the model\n", first_result / 1000);
    std::printf("instruction set  %s\nthreads          %d\narena            %zu bytes\n", kernels.c_str(),
                model.threads(), model.arena_bytes());
  }
  return {};
}

}  // namespace tyne::command
