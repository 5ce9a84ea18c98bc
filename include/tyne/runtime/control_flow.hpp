// Branches and loops whose condition is known only as the model runs.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <set>
#include <span>
#include <utility>
#include <vector>

#include "tyne/ops/custom.hpp"
#include "tyne/runtime/program.hpp"

namespace tyne::detail {

/// A program that runs inside a step of another. Its arena, which may hold state, is part of that step's state.
class Nested {
 public:
  explicit Nested(std::shared_ptr<const Program> program)
      : program_(std::move(program)), is_read_(program_->input_names.size()) {
    // Inputs keep their places for a whole run, so any other operand within one is that input, or a view of it.
    const Schedule& schedule = program_->schedule;
    std::set<std::uint64_t> used;
    for (const Place& place : std::span(schedule.places).subspan(is_read_.size())) {
      if (place.region == Place::Region::arena) used.insert(place.offset);
    }
    for (std::size_t i = 0; i < is_read_.size(); ++i) {
      const auto first = used.lower_bound(schedule.places[i].offset);
      is_read_[i] = first != used.end() && *first < schedule.places[i].offset + schedule.infos[i].bytes();
    }
  }

  [[nodiscard]] ops::Inputs outputs() const {
    return std::span(program_->schedule.infos).subspan(is_read_.size(), program_->output_names.size());
  }
  [[nodiscard]] std::size_t arena_bytes() const { return static_cast<std::size_t>(program_->schedule.arena_bytes); }
  [[nodiscard]] std::size_t scratch_bytes() const { return program_->schedule.places.size() * sizeof(void*); }

  /// Copies the inputs in, runs, and copies the outputs out. Returns false after a fault.
  bool run(const ops::Call& call, std::byte* arena, void* const* inputs, void* const* outputs) const {
    const Memory memory{program_->prepared.data(), arena, nullptr, call.fault};
    const std::vector<TensorInfo>& infos = program_->schedule.infos;
    auto** const addresses = reinterpret_cast<void**>(call.scratch);
    program_->locate(memory, addresses);
    std::size_t operand = 0;
    for (; operand < is_read_.size(); ++operand) {
      if (is_read_[operand]) std::memcpy(addresses[operand], inputs[operand], infos[operand].bytes());
    }
    if (program_->run(Step::Role::runs, memory, addresses) != nullptr) return false;
    for (const TensorInfo& output : this->outputs()) std::memcpy(*outputs++, addresses[operand++], output.bytes());
    return true;
  }

 private:
  std::shared_ptr<const Program> program_;
  std::vector<bool> is_read_;  ///< by input
};

/// A routine made of two programs.
class NestedPair : public ops::Routine {
 public:
  NestedPair(Nested first, Nested second) : first_(std::move(first)), second_(std::move(second)) {}

  [[nodiscard]] kernels::Needs needs(const ops::Site& /*site*/) const final {
    return {.scratch_bytes = std::max(first_.scratch_bytes(), second_.scratch_bytes()),
            .state_bytes = first_.arena_bytes() + second_.arena_bytes()};
  }

 protected:
  [[nodiscard]] const Nested& first() const { return first_; }
  [[nodiscard]] const Nested& second() const { return second_; }

  bool run_first(const ops::Call& call, void* const* inputs, void* const* outputs) const {
    return first_.run(call, call.state, inputs, outputs);
  }
  bool run_second(const ops::Call& call, void* const* inputs, void* const* outputs) const {
    return second_.run(call, call.state + first_.arena_bytes(), inputs, outputs);
  }

  static Status check_condition(ops::Inputs condition) {
    if (condition.size() == 1 && condition[0].type == DataType::boolean && condition[0].size() == 1) return {};
    return fail("the condition must be one bool");
  }

  /// Gives `outputs` the shapes of `a`, which `b` must have too.
  static Status match(ops::Inputs a, ops::Inputs b, ops::Outputs outputs) {
    if (a.size() != outputs.size() || b.size() != outputs.size()) {
      return fail("it has ", outputs.size(), " results, but its graphs have ", a.size(), " and ", b.size());
    }
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      if (a[i].type != b[i].type || a[i].shape != b[i].shape) {
        return fail("result ", i, " must have one type and shape, but can be ", a[i], " or ", b[i]);
      }
      TYNE_TRY(ops::check_same_type(a[i], outputs[i]));
      outputs[i].shape = a[i].shape;
    }
    return {};
  }

 private:
  Nested first_;
  Nested second_;
};

/// Takes a condition, then the inputs of both programs. Runs the first if the condition holds, or else the second.
class Branch final : public NestedPair {
 public:
  using NestedPair::NestedPair;

  Status infer(ops::Inputs inputs, ops::Outputs outputs) const override {
    TYNE_TRY(check_condition(inputs.first(1)));
    return match(first().outputs(), second().outputs(), outputs);
  }

  void run(const ops::Call& call) const override {
    void* const* const outputs = call.data + call.inputs.size();
    *call.in<bool>() ? run_first(call, call.data + 1, outputs) : run_second(call, call.data + 1, outputs);
  }
};

/// Passes its inputs through the second program for as long as the first says so.
class Loop final : public NestedPair {
 public:
  using NestedPair::NestedPair;

  Status infer(ops::Inputs inputs, ops::Outputs outputs) const override {
    TYNE_TRY(check_condition(first().outputs()));
    return match(inputs, second().outputs(), outputs);
  }

  void run(const ops::Call& call) const override {
    void* const* const carried = call.data + call.inputs.size();
    for (std::size_t i = 0; i < call.inputs.size(); ++i) std::memcpy(carried[i], call.data[i], call.inputs[i].bytes());
    bool goes_on = false;
    void* const verdict = &goes_on;
    while (run_first(call, carried, &verdict) && goes_on) {
      if (--static_cast<RunRecord*>(call.fault)->iterations_left < 0) {
        return call.report("the run is over its limit of loop iterations");
      }
      if (!run_second(call, carried, carried)) return;
    }
  }
};

}  // namespace tyne::detail
