// A prepared network and the memory to run it in.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstring>
#include <memory>
#include <span>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "tyne/graph/schedule.hpp"
#include "tyne/kernels/table.hpp"
#include "tyne/runtime/aligned_buffer.hpp"
#include "tyne/runtime/ports.hpp"

namespace tyne {

namespace detail {

/// What the instances of a model share. It does not change once it is prepared.
struct Program {
  using Reference = void (*)(const ops::Operator&, const ops::Call&);

  Schedule schedule;
  std::vector<std::string_view> input_names;
  std::vector<std::string_view> output_names;
  const kernels::Table* target = nullptr;  ///< null on the reference back end
  Reference run_reference = nullptr;       ///< so that only `prepare` compiles the reference loops
  AlignedBuffer prepared;
  std::vector<std::shared_ptr<const void>> keep_alive;

  [[nodiscard]] std::vector<void*> addresses(Memory memory) const {
    std::vector<void*> result(schedule.places.size());
    std::ranges::transform(schedule.places, result.begin(), [&](const Place& place) { return place.in(memory); });
    return result;
  }
};

}  // namespace detail

/// Running allocates nothing. One thread at a time may use a Model; `clone` gives others their own.
class Model {
 public:
  /// `prepare` and `load` call this.
  static Result<Model> instantiate(std::shared_ptr<const detail::Program> program) {
    Result<AlignedBuffer> arena = AlignedBuffer::allocate(program->schedule.arena_bytes);
    TYNE_TRY(arena);
    return Model(std::move(program), *std::move(arena));
  }

  /// Another instance, which shares the weights and has its own inputs, outputs and arena.
  Result<Model> clone() const { return instantiate(program_); }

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

  /// Runs on the inputs as they were last set.
  std::span<const Port> run() {
    const Schedule& schedule = program_->schedule;
    const Memory memory{program_->prepared.data(), arena_.data()};
    for (const Step& step : schedule.steps) {
      if (step.role != Step::Role::runs) continue;
      void* const* const data = &addresses_[step.first_operand];
      if (kernels::is_tuned(step.kernel)) {
        program_->target->functions[step.kernel.index()](step.kernel, step.set_up(data, memory));
      } else {
        program_->run_reference(step.op, step.call(schedule.infos.data(), data, memory));
      }
    }
    return outputs_;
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

  /// Makes stateful layers forget earlier runs.
  void reset() { std::ranges::fill(arena_.bytes().first(program_->schedule.state_bytes), std::byte{0}); }

  /// The steps, with the kernel that each runs on.
  [[nodiscard]] const Schedule& schedule() const { return program_->schedule; }
  [[nodiscard]] std::size_t arena_bytes() const { return arena_.bytes().size(); }
  /// Empty on the reference back end.
  [[nodiscard]] std::string_view instruction_set() const {
    return program_->target != nullptr ? program_->target->traits.name : std::string_view();
  }

 private:
  Model(std::shared_ptr<const detail::Program> program, AlignedBuffer arena)
      : program_(std::move(program)),
        arena_(std::move(arena)),
        addresses_(program_->addresses({program_->prepared.data(), arena_.data()})) {
    std::ranges::fill(arena_.bytes(), std::byte{0});
    std::size_t operand = 0;
    const auto next_port = [&](std::string_view name) {
      const std::size_t index = operand++;
      return Port(name, {program_->schedule.infos[index], addresses_[index]});
    };
    for (const std::string_view name : program_->input_names) inputs_.push_back(next_port(name));
    for (const std::string_view name : program_->output_names) outputs_.push_back(next_port(name));
  }

  static Result<Port> find(std::span<const Port> ports, PortKey key, std::string_view role) {
    const Result<std::size_t> index = key.find(ports, role);
    TYNE_TRY(index);
    return ports[*index];
  }

  std::shared_ptr<const detail::Program> program_;
  AlignedBuffer arena_;
  std::vector<void*> addresses_;  ///< of the schedule's places
  std::vector<Port> inputs_;
  std::vector<Port> outputs_;
};

}  // namespace tyne
