// The tyne command's arguments and exit status.
#include <CLI/CLI.hpp>
#include <charconv>
#include <cmath>
#include <csignal>
#include <cstdio>
#include <exception>
#include <string>
#include <vector>

#include "commands.hpp"
#include "cpp_text.hpp"
#include "terminal.hpp"
#include "tyne/threads.hpp"

namespace tyne::command {
namespace {

using Words = std::vector<std::string>;

constexpr int bad_input = 1;
constexpr int bad_usage = 2;

void add_shape(Request& request, const std::string& argument) {
  const auto refuse = [&] { throw CLI::ValidationError("--shape", "'" + argument + "' is not like NAME=1x224x224x3"); };
  const std::size_t equals = argument.rfind('=');
  if (equals == std::string::npos) refuse();
  Shape shape;
  const char* const end = argument.data() + argument.size();
  for (const char* at = argument.data() + equals + 1; at != end;) {
    if (shape.rank > 0 && *at++ != 'x') refuse();
    int extent = 0;
    at = std::from_chars(at, end, extent).ptr;
    if (extent < 1 || shape.rank == max_rank) refuse();
    shape.push_back(extent);
  }
  request.shapes[argument.substr(0, equals)] = shape;
}

void add_limits(CLI::App& command, Limits& limits) {
  const auto add = [&](const std::string& name, auto& limit, const std::string& description) {
    command.add_option(name, limit, description)
        ->capture_default_str()
        ->check(CLI::NonNegativeNumber.description(""))
        ->group("Limits");
  };
  add("--max-memory", limits.memory_bytes, "Bytes of arena, packed weights and expanded constants");
  add("--max-nodes", limits.nodes, "With loops unrolled");
  add("--max-nesting", limits.nesting, "Of branches and loops");
  add("--max-iterations", limits.loop_iterations, "Of all loops in one run");
}

CLI::App& add_command(CLI::App& app, const std::string& name, const std::string& description, Settings& settings) {
  CLI::App& command = *app.add_subcommand(name, description);
  command.add_option("MODEL", settings.model, "A .tflite file")->required();
  const auto set_planning = [&](const std::string& policy) {
    settings.planning = settings.options.planning = policy == "speed" ? Planning::speed : Planning::least_ram;
  };
  command.add_option_function<std::string>("--planning", set_planning, "What the arena is planned for")
      ->check(CLI::IsMember({"speed", "least-ram"}));
  const auto add_shapes = [&](const Words& arguments) {
    for (const std::string& argument : arguments) add_shape(settings.request, argument);
  };
  command.add_option_function<Words>("--shape", add_shapes, "Give an input another shape")
      ->type_name("NAME=1x224x224x3")
      ->allow_extra_args(false);
  command.add_option("--output", settings.request.outputs, "Compute this tensor instead of the model's outputs")
      ->type_name("NAME")
      ->allow_extra_args(false);
  command.add_option("--signature", settings.request.signature, "Use this entry point of the model")->type_name("KEY");
  add_limits(command, settings.options.limits);
  return command;
}

void add_engine_options(CLI::App& command, Settings& settings) {
  // Each back end can run every operator, so the first one of a list does.
  const auto set_backend = [&](const Words& names) {
    settings.options.backend = names[0] == "cpu" ? Backend::cpu : Backend::reference;
  };
  command.add_option_function<Words>("--backend", set_backend, "In order of preference; the default is cpu")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::IsMember({"cpu", "reference"}));
  Words targets;
  for (const kernels::Table* const target : available_targets()) targets.emplace_back(target->traits.name);
  command.add_flag("--float16-arithmetic", settings.options.float16_arithmetic,
                   "Trade digits for speed in float layers, on processors that can");
  command.add_option("--instruction-set", settings.options.instruction_set, "The default is the first")
      ->check(CLI::IsMember(targets));
  const auto set_threads = [&](int count) { settings.options.threads = threads(count); };
  command.add_option_function<int>("--threads", set_threads, "The default is 1")
      ->type_name("N")
      ->check(CLI::Range(1, max_threads));
}

void add_compile_options(CLI::App& command, Settings& settings) {
  command.add_option("-o", settings.header, "The header to write")->type_name("FILE.hpp")->required();
  const auto check_name = [](const std::string& name) {
    return is_usable_name(name) ? "" : "it must be a C++ identifier that is not reserved";
  };
  command.add_option("--name", settings.name, "Its namespace; the default comes from the header's name")
      ->check(check_name);
  Words targets;
  for (const simd::Traits& target : simd::all_traits) targets.emplace_back(target.name);
  const auto set_target = [&](const std::string& name) {
    settings.target = *std::ranges::find(simd::all_traits, name, &simd::Traits::name);
  };
  command.add_option_function<std::string>("--target", set_target, "Pack the weights for this instruction set")
      ->check(CLI::IsMember(targets));
}

void add_input_options(CLI::App& command, Settings& settings) {
  command.add_option("--input", settings.inputs, "A .npy, PNG or JPEG file; in the model's order unless named")
      ->type_name("[NAME=]FILE")
      ->allow_extra_args(false);
  Normalisation& normalisation = settings.normalisation;
  command.add_option("--mean", normalisation.mean, "Subtract this from pixels of 0 to 255; one value, or R,G,B")
      ->delimiter(',')
      ->allow_extra_args(false);
  command.add_option("--std", normalisation.deviation, "Then divide them by this")
      ->delimiter(',')
      ->allow_extra_args(false);
  command.callback([&] {
    if (!std::ranges::all_of(normalisation.mean, [](float mean) { return std::isfinite(mean); })) {
      throw CLI::ValidationError("--mean", "must be finite");
    }
    if (!std::ranges::all_of(normalisation.deviation, [](float value) { return std::isnormal(value) && value > 0; })) {
      throw CLI::ValidationError("--std", "must be positive");
    }
  });
}

int dispatch(int argc, char** argv) {
  constexpr int most_runs = 100'000'000;
  constexpr int most_profiled_runs = 100'000;
  Settings settings;
  CLI::App app("Runs, times, inspects and compiles neural networks.", "tyne");
  app.require_subcommand(1);

  CLI::App& run_command = add_command(app, "run", "Run a model on input files", settings);
  add_engine_options(run_command, settings);
  add_input_options(run_command, settings);
  run_command.add_option("--output-dir", settings.output_dir, "Write output0.npy, output1.npy, ... here")
      ->type_name("DIR");
  run_command.add_flag("--steps", settings.steps, "The first axis of every input and output is time");
  run_command.add_option("--labels", settings.labels, "Print classes or detections by these names")->type_name("FILE");
  run_command.add_option("--top", settings.top, "How many classes to print; the default is 5")
      ->check(CLI::Range(1, 1'000'000));

  CLI::App& bench_command = add_command(app, "bench", "Time whole inferences", settings);
  add_engine_options(bench_command, settings);
  add_input_options(bench_command, settings);
  bench_command.add_option("--runs", settings.runs, "After one warm-up; the default is a second's worth")
      ->check(CLI::Range(1, most_runs));
  bench_command.add_flag("--json", settings.json, "Print JSON");

  CLI::App& profile_command = add_command(app, "profile", "Time each layer", settings);
  add_engine_options(profile_command, settings);
  add_input_options(profile_command, settings);
  profile_command.add_option("--runs", settings.runs, "To take medians over; the default is up to a second's worth")
      ->check(CLI::Range(1, most_profiled_runs));
  profile_command.add_option("--trace", settings.trace, "Write a Chrome trace")->type_name("FILE");

  CLI::App& inspect_command = add_command(app, "inspect", "Show inputs, outputs, and where each layer runs", settings);
  add_engine_options(inspect_command, settings);
  inspect_command.add_flag("--json", settings.json, "Print JSON");
  inspect_command.add_option("--dot", settings.dot, "Write the graph for Graphviz")->type_name("FILE");

  CLI::App& compile_command = add_command(app, "compile", "Write a model as a C++ header", settings);
  add_compile_options(compile_command, settings);

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : bad_usage;
  }
  Status status;
  if (run_command.parsed()) status = run(settings);
  if (bench_command.parsed()) status = bench(settings);
  if (profile_command.parsed()) status = profile(settings);
  if (inspect_command.parsed()) status = inspect(settings);
  if (compile_command.parsed()) status = compile(settings);
  if (status && (std::fflush(stdout) != 0 || std::ferror(stdout) != 0))
    status = fail("Cannot write to standard output");
  if (!status) tell_user(status.error().message());
  return status ? 0 : bad_input;
}

}  // namespace
}  // namespace tyne::command

int main(int argc, char** argv) {
  // So that a limit on file size fails a write, which cleans up, rather than ending the process.
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
  try {
    return tyne::command::dispatch(argc, argv);
  } catch (const std::exception& error) {
    tyne::command::tell_user(error.what());
    return tyne::command::bad_input;
  }
}
