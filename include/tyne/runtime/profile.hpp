// Where the time of an inference goes.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "tyne/runtime/model.hpp"

namespace tyne {

/// It borrows its names from the model.
struct LayerProfile {
  std::string_view name;  ///< of its first output
  std::string_view op;
  std::string_view kernel;  ///< "reference" for the operator's plain loop
  TensorInfo output;
  std::int64_t multiply_adds;     ///< zero for a layer without weights or a matrix product
  std::chrono::nanoseconds time;  ///< the median
};

TYNE_WHEN_USED
std::int64_t multiply_adds(const Step& step, const Schedule& schedule) {
  if (step.role != Step::Role::runs) return 0;
  return std::visit([&](const auto& op) { return ops::multiply_adds(op, step.site(schedule.infos.data())); }, step.op);
}

/// Runs the model on its inputs as they are, once to warm up and then `runs` times. State moves on as in any run.
TYNE_WHEN_USED
Result<std::vector<LayerProfile>> profile(Model& model, std::size_t runs = 20) {
  using Clock = std::chrono::steady_clock;
  const Schedule& schedule = model.schedule();
  std::vector<LayerProfile> layers;
  for (const Step& step : schedule.steps) {
    if (step.role != Step::Role::runs) continue;
    const ops::Site site = step.site(schedule.infos.data());
    layers.push_back({step.name,
                      ops::name_of(step.op),
                      kernels::is_tuned(step.kernel) ? kernels::name_of(step.kernel) : "reference",
                      site.output(),
                      multiply_adds(step, schedule),
                      {}});
  }

  if (runs == 0) return fail("a profile needs at least one run");
  TYNE_TRY(model.run());
  std::vector<std::vector<Clock::duration>> times(layers.size());
  std::vector<Clock::time_point> ends(layers.size() + 1);
  for (std::size_t run = 0; run < runs; ++run) {
    Clock::time_point* end = ends.data();
    *end = Clock::now();
    TYNE_TRY(model.run_watched([&](const Step& /*step*/) { *++end = Clock::now(); }));
    for (std::size_t layer = 0; layer < layers.size(); ++layer) times[layer].push_back(ends[layer + 1] - ends[layer]);
  }
  for (std::size_t layer = 0; layer < layers.size(); ++layer) {
    const auto middle = times[layer].begin() + static_cast<std::ptrdiff_t>(runs / 2);
    std::ranges::nth_element(times[layer], middle);
    layers[layer].time = *middle;
  }
  return layers;
}

namespace detail {

inline std::string json_string(std::string_view text) {
  std::string quoted = "\"";
  for (const char character : text) {
    const auto byte = static_cast<unsigned char>(character);
    const bool is_plain = byte >= ' ' && byte != '"' && byte != '\\';
    constexpr std::string_view digits = "0123456789abcdef";
    quoted +=
        is_plain ? std::string{character} : std::string{'\\', 'u', '0', '0', digits[byte / 16], digits[byte % 16]};
  }
  return quoted + '"';
}

}  // namespace detail

/// The layers end to end, in the JSON that chrome://tracing and Perfetto open.
inline std::string chrome_trace(std::span<const LayerProfile> layers) {
  using detail::json_string;
  std::string events;
  std::int64_t start = 0;
  for (const LayerProfile& layer : layers) {
    // Times are in microseconds.
    events += to_text(events.empty() ? "" : ",", "\n", R"({"ph":"X","pid":1,"tid":1,"name":)", json_string(layer.op),
                      R"(,"ts":)", start, R"(e-3,"dur":)", layer.time.count(), R"(e-3,"args":{"tensor":)",
                      json_string(layer.name), R"(,"output":)", json_string(to_text(layer.output)), R"(,"kernel":)",
                      json_string(layer.kernel), R"(,"multiply_adds":)", layer.multiply_adds, "}}");
    start += layer.time.count();
  }
  return R"({"displayTimeUnit":"ns","traceEvents":[)" + events + "\n]}\n";
}

}  // namespace tyne
