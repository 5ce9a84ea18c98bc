// A loaded model with the input files that were given for it.
#pragma once

#include <cstddef>
#include <vector>

#include "commands.hpp"

namespace tyne::command {

class Workload {
 public:
  /// Reads the files first, as their shapes settle the model's dynamic extents.
  static Result<Workload> open(const Settings& settings);

  [[nodiscard]] Model& model() { return model_; }
  [[nodiscard]] bool has_file(std::size_t input) const { return !data_[input].empty(); }
  /// One, unless the first axis of every file is time.
  [[nodiscard]] std::size_t steps() const { return steps_; }

  /// Sets the inputs that have a file.
  Status feed(std::size_t step);
  /// The first step, and noise for the inputs that have no file.
  Status feed_for_timing();

 private:
  explicit Workload(Model model) : model_(std::move(model)) {}

  Model model_;
  std::vector<std::vector<std::byte>> data_;  ///< by input, with all its steps
  std::size_t steps_ = 1;
};

}  // namespace tyne::command
