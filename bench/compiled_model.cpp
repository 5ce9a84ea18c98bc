// Times a compiled header beside the same model loaded, in turn. compiled.py links it with each model.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <span>
#include <vector>

#include "tyne/parsers/load.hpp"
#include "tyne/parsers/npy.hpp"
#include "tyne/parsers/read_file.hpp"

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

/// Copies the inputs in, and runs. It is in a file of its own, whose build is timed.
void run_compiled(const void* const* inputs);

/// Takes the model and its input files.
int main(int argc, char** argv) {
  auto loaded = *tyne::load(argv[1]);
  std::vector<tyne::NpyArray> files;
  std::vector<const void*> inputs;
  for (const char* const path : std::span(argv, argc).subspan(2)) {
    inputs.push_back(files.emplace_back(*tyne::parse_npy(tyne::read_file(path)->bytes())).bytes.data());
  }

  const auto run_loaded = [&] {
    for (int index = 0; const tyne::Port& port : loaded.inputs()) {
      tyne::expects(static_cast<bool>(loaded.set_input(index, tyne::AnyView(port.info(), inputs[index]))));
      ++index;
    }
    tyne::expects(static_cast<bool>(loaded.run()));
  };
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
    compiled_times.push_back(time([&] { run_compiled(inputs.data()); }));
    loaded_times.push_back(time(run_loaded));
  }
  std::printf("%f %f\n", median(compiled_times), median(loaded_times));
}
