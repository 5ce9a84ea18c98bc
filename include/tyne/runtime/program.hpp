// What the instances of a model share. It does not change once it is prepared.
#pragma once

#include <concepts>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "tyne/graph/schedule.hpp"
#include "tyne/kernels/table.hpp"
#include "tyne/runtime/aligned_buffer.hpp"
#include "tyne/runtime/ports.hpp"
#include "tyne/runtime/team.hpp"

namespace tyne::detail {

/// What one run keeps track of. Nested programs find it through `Call::fault`.
struct RunRecord : ops::Fault {
  std::int64_t iterations_left = 0;
};

struct Program {
  using Reference = void (*)(const ops::Operator&, const ops::Call&);

  Schedule schedule;
  std::vector<PortName> input_names;
  std::vector<PortName> output_names;
  const kernels::Table* target = nullptr;  ///< null on the reference back end
  Reference run_reference = nullptr;       ///< so that only `prepare` compiles the reference loops
  std::shared_ptr<Team> team;
  std::int64_t loop_iterations = 0;
  AlignedBuffer prepared;
  std::vector<std::shared_ptr<const void>> keep_alive;

  /// Writes an address for each of the schedule's places.
  void locate(Memory memory, void** addresses) const {
    for (const Place& place : schedule.places) *addresses++ = place.in(memory);
  }

  /// Runs the steps that have a role, calling `after` with each. Returns the step that faults, if any.
  const Step* run(Step::Role role, Memory memory, void* const* addresses,
                  std::invocable<const Step&> auto&& after) const {
    for (const Step& step : schedule.steps) {
      if (step.role != role) continue;
      void* const* const data = addresses + step.first_operand;
      if (kernels::is_tuned(step.kernel)) {
        run_kernel(step, step.set_up(data, memory));
      } else {
        run_reference(step.op, step.call(schedule.infos.data(), data, memory));
        if (*memory.fault) return &step;
      }
      after(step);
    }
    return nullptr;
  }

  const Step* run(Step::Role role, Memory memory, void* const* addresses) const {
    return run(role, memory, addresses, [](const Step& /*step*/) {});
  }

 private:
  void run_kernel(const Step& step, const kernels::Buffers& buffers) const {
    const kernels::Table::Function function = target->functions[step.kernel.index()];
    if (step.parts == 1 || team == nullptr) return function(step.kernel, buffers);
    const auto run_part = [&](kernels::Part part) {
      kernels::Buffers own = buffers;
      own.part = part;
      own.scratch += part.index * step.part_scratch_bytes;
      function(step.kernel, own);
    };
    team->share(step.parts, Team::Job(&run_part));
  }
};

inline Error explain(const Step& step, const ops::Fault& fault) {
  return fail(ops::name_of(step.op), " '", step.name, "': ", fault);
}

}  // namespace tyne::detail
