// Times a compiled header beside the same model loaded, in turn. compiled.py builds it for each model.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <memory>
#include <vector>

#include "model.hpp"
#include "tyne/parsers/load.hpp"
#include "tyne/parsers/npy.hpp"

namespace {

double microseconds(auto&& action) {
  const auto start = std::chrono::steady_clock::now();
  action();
  return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count();
}

double median(std::vector<double>& times) {
  std::ranges::sort(times);
  return times[times.size() / 2];
}

}  // namespace

/// In a file of its own, whose build is timed.
void run_compiled(const model::Input0& input);  // NOLINT(misc-use-internal-linkage)

int main(int /*argc*/, char** argv) {
  auto loaded = *tyne::load(argv[1]);
  const auto input = std::make_unique<model::Input0>();
  if (!tyne::load_npy(argv[2], *input)) return 1;

  const auto run_loaded = [&] { tyne::expects(static_cast<bool>(loaded.run(*input))); };
  const int repeats = std::max(static_cast<int>(5000 / microseconds(run_loaded)), 2);
  const auto time = [&](auto&& run) {
    run();
    return microseconds([&] {
             for (int i = 0; i < repeats; ++i) run();
           }) /
           repeats;
  };
  std::vector<double> compiled_times;
  std::vector<double> loaded_times;
  for (int round = 0; round < 41; ++round) {
    compiled_times.push_back(time([&] { run_compiled(*input); }));
    loaded_times.push_back(time(run_loaded));
  }
  std::printf("%f %f\n", median(compiled_times), median(loaded_times));
}
