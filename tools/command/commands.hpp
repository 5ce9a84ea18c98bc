// The subcommands and their settings.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "image.hpp"
#include "tyne/parsers/load.hpp"

namespace tyne::command {

struct Settings {
  std::string model;
  Options options;
  Request request;
  std::vector<std::string> inputs;  ///< FILE or NAME=FILE
  Normalisation normalisation;
  bool steps = false;
  std::string output_dir;
  std::string labels;
  std::size_t top = 5;
  std::optional<std::size_t> runs;
  bool json = false;
  std::string dot;
  std::string trace;
  std::string header;
  std::string name;
  std::optional<simd::Traits> target;
  std::optional<Planning> planning;
};

Status run(const Settings& settings);
Status bench(const Settings& settings);
Status profile(const Settings& settings);
Status inspect(const Settings& settings);
Status compile(const Settings& settings);

}  // namespace tyne::command
