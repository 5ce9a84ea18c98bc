#include "tyne/runtime/profile.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <cinttypes>
#include <cstdio>
#include <filesystem>
#include <span>
#include <string>

#include "commands.hpp"
#include "replace_files.hpp"
#include "terminal.hpp"
#include "workload.hpp"

namespace tyne::command {
namespace {

using std::chrono::nanoseconds;

nanoseconds total_time(std::span<const LayerProfile> layers) {
  nanoseconds total{};
  for (const LayerProfile& layer : layers) total += layer.time;
  return total;
}

void print_row(const std::string& label, const LayerProfile& layer, nanoseconds total) {
  const auto time = static_cast<double>(layer.time.count());
  const auto count = static_cast<double>(layer.multiply_adds);
  std::printf("%5s  %-21s  %-14s  %10.2f  %5.1f", label.c_str(), to_text(layer.op).c_str(),
              to_text(layer.kernel).c_str(), time / 1000,
              100 * time / std::max(static_cast<double>(total.count()), 1.0));
  if (layer.multiply_adds > 0) {
    std::printf("  %13" PRId64 "  %6.1f", layer.multiply_adds, count / std::max(time, 1.0));
  } else {
    std::printf("  %13s  %6s", "", "");
  }
}

void print_table(std::span<const LayerProfile> layers) {
  std::printf("%5s  %-21s  %-14s  %10s  %5s  %13s  %6s  %-24s  %s\n", "layer", "operator", "kernel", "time, us", "%",
              "multiply-adds", "G/s", "output", "name");
  LayerProfile sum{};
  sum.time = total_time(layers);
  for (const LayerProfile& layer : layers) {
    print_row(to_text(&layer - layers.data()), layer, sum.time);
    std::printf("  %-24s  %s\n", to_text(layer.output).c_str(), printable(layer.name).c_str());
    sum.multiply_adds += layer.multiply_adds;
  }
  print_row("total", sum, sum.time);
  std::printf("\n");
}

Result<std::size_t> runs_in_a_second(Model& model) {
  const auto once = tyne::profile(model, 1);
  TYNE_TRY(once);
  return std::clamp<std::int64_t>(std::chrono::seconds(1) / (total_time(*once) + nanoseconds(1)), 5, 1000);
}

}  // namespace

Status profile(const Settings& settings) {
  std::error_code ignored;
  if (std::filesystem::equivalent(settings.model, settings.trace, ignored)) {
    return fail("the trace would replace the model, ", settings.model);
  }
  Result<Workload> workload = Workload::open(settings);
  TYNE_TRY(workload);
  TYNE_TRY(workload->feed_for_timing());
  const Result<std::size_t> runs = settings.runs ? *settings.runs : runs_in_a_second(workload->model());
  TYNE_TRY(runs);
  const auto layers = tyne::profile(workload->model(), *runs);
  TYNE_TRY(layers);
  if (!settings.trace.empty()) TYNE_TRY(replace_files(std::array{NewFile{settings.trace, chrome_trace(*layers)}}));
  print_table(*layers);
  return {};
}

}  // namespace tyne::command
