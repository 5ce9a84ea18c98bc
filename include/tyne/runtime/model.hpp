// A prepared network and the memory to run it in.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstring>
#include <functional>
#include <initializer_list>
#include <memory>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "tyne/runtime/aligned_buffer.hpp"
#include "tyne/runtime/ports.hpp"
#include "tyne/runtime/program.hpp"

namespace tyne {

/// A run that succeeds allocates nothing. One thread at a time may use a Model; `clone` gives others their own.
class Model {
 public:
  /// Makes the program anew for a shape of each input.
  using Replanner = std::function<Result<std::shared_ptr<const detail::Program>>(std::span<const Shape>)>;

  /// `prepare` and `load` call this.
  static Result<Model> instantiate(std::shared_ptr<const detail::Program> program, Replanner replan = {}) {
    Result<AlignedBuffer> arena = AlignedBuffer::allocate(program->schedule.arena_bytes);
    TYNE_TRY(arena);
    return Model(std::move(program), *std::move(arena), std::move(replan));
  }

  /// Another instance, which shares the weights and has its own inputs, outputs and arena.
  Result<Model> clone() const { return instantiate(program_, replan_); }

  /// Gives some inputs other shapes, which costs about as much as loading. It resets the state, zeroes the inputs and
  /// invalidates ports. After an error nothing has changed.
  Status resize(std::initializer_list<std::pair<PortKey, Shape>> changes) {
    std::vector<Shape> shapes(inputs_.size());
    std::ranges::transform(inputs_, shapes.begin(), [](const Port& input) { return input.info().shape; });
    for (const auto& [key, shape] : changes) {
      const Result<std::size_t> index = key.find(inputs(), "input");
      TYNE_TRY(index);
      shapes[*index] = shape;
    }
    if (!replan_) return fail("only a loaded model can be resized");
    Result<std::shared_ptr<const detail::Program>> program = replan_(shapes);
    TYNE_TRY(program);
    Result<Model> resized = instantiate(*std::move(program), replan_);
    TYNE_TRY(resized);
    *this = *std::move(resized);
    return {};
  }

  /// Inputs start as zero bytes and keep their values. Outputs hold until the next run.
  [[nodiscard]] std::span<const Port> inputs() const { return inputs_; }
  [[nodiscard]] std::span<const Port> outputs() const { return outputs_; }
  Result<Port> input(PortKey key) const { return find(inputs(), key, "input"); }
  Result<Port> output(PortKey key) const { return find(outputs(), key, "output"); }

  /// Copies a tensor in. Plain integers are taken as codes; quantised ones must have the input's scale.
  Status set_input(PortKey key, const AnyView& tensor) {
    const Result<std::size_t> index = key.find(inputs(), "input");
    TYNE_TRY(index);
    const Port& port = inputs_[*index];
    const TensorInfo& given = tensor.info();
    if (given.type != port.info().type || given.shape != port.info().shape) {
      return fail("input '", port.name(), "' must be ", port.info(), ", but is ", given);
    }
    if (given.quantization && given.quantization != port.info().quantization) {
      return fail("input '", port.name(), "' has another scale or zero point than the tensor given for it");
    }
    std::memmove(addresses_[*index], tensor.data(), given.bytes());
    if (given.type == DataType::boolean) normalise_bools({static_cast<std::byte*>(addresses_[*index]), given.bytes()});
    return {};
  }

  /// Copies in a flat, row-major buffer.
  template <Storage T>
  Status set_input(PortKey key, std::span<const T> values) {
    const Result<Port> port = input(key);
    TYNE_TRY(port);
    const bool fits = std::cmp_equal(values.size(), port->info().size());
    const Shape flat{saturate_to_int32(std::ssize(values))};
    return set_input(key, AnyView({data_type_of<T>, fits ? port->info().shape : flat}, values.data()));
  }

  /// Runs on the inputs as they were last set. After an error, such as an index that is out of range, the outputs
  /// mean nothing, and nor does the state until a reset.
  Result<std::span<const Port>> run() {
    return run_watched([](const Step& /*step*/) {});
  }

  /// As `run`, calling `after` as each step ends.
  Result<std::span<const Port>> run_watched(std::invocable<const Step&> auto&& after) {
    detail::RunRecord record{{}, program_->loop_iterations};
    const Step* const failed = program_->run(Step::Role::runs, memory(&record), addresses_.data(), after);
    if (failed != nullptr) return detail::explain(*failed, record);
    return outputs();
  }

  /// Sets every input, in order, and runs.
  template <std::convertible_to<AnyView>... Tensors>
    requires(sizeof...(Tensors) > 0)
  Result<std::span<const Port>> run(const Tensors&... tensors) {
    if (sizeof...(Tensors) != inputs_.size()) {
      return fail("the model has ", inputs_.size(), " inputs, but was given ", sizeof...(Tensors));
    }
    int position = 0;
    for (const AnyView& tensor : {AnyView(tensors)...}) TYNE_TRY(set_input(position++, tensor));
    return run();
  }

  /// Makes stateful layers and variables forget earlier runs.
  void reset() {
    std::ranges::fill(arena_.bytes().first(program_->schedule.state_bytes), std::byte{0});
    ops::Fault none;
    program_->run(Step::Role::resets, memory(&none), addresses_.data());
  }

  /// The steps, with the kernel that each runs on.
  [[nodiscard]] const Schedule& schedule() const { return program_->schedule; }
  [[nodiscard]] std::size_t arena_bytes() const { return arena_.bytes().size(); }
  /// That a run may use. It is one for a model that is too small to gain by more.
  [[nodiscard]] int threads() const { return program_->team ? program_->team->size() : 1; }
  /// Empty on the reference back end.
  [[nodiscard]] std::string_view instruction_set() const {
    return program_->target != nullptr ? program_->target->traits.name : std::string_view();
  }

 private:
  Model(std::shared_ptr<const detail::Program> program, AlignedBuffer arena, Replanner replan)
      : program_(std::move(program)),
        replan_(std::move(replan)),
        arena_(std::move(arena)),
        addresses_(program_->schedule.places.size()) {
    program_->locate(memory(nullptr), addresses_.data());
    std::ranges::fill(arena_.bytes(), std::byte{0});
    reset();
    std::size_t operand = 0;
    const auto next_port = [&](PortName name) {
      const std::size_t index = operand++;
      return Port(name, {program_->schedule.infos[index], addresses_[index]});
    };
    for (const PortName name : program_->input_names) inputs_.push_back(next_port(name));
    for (const PortName name : program_->output_names) outputs_.push_back(next_port(name));
  }

  Memory memory(ops::Fault* fault) { return {program_->prepared.data(), arena_.data(), nullptr, fault}; }

  static Result<Port> find(std::span<const Port> ports, PortKey key, std::string_view role) {
    const Result<std::size_t> index = key.find(ports, role);
    TYNE_TRY(index);
    return ports[*index];
  }

  std::shared_ptr<const detail::Program> program_;
  Replanner replan_;
  AlignedBuffer arena_;
  std::vector<void*> addresses_;  ///< of the schedule's places
  std::vector<Port> inputs_;
  std::vector<Port> outputs_;
};

}  // namespace tyne
