#include "support/harness.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <deque>
#include <variant>

#include "support/checks.hpp"
#include "tyne/runtime/targets.hpp"

namespace tyne::test {
namespace {

/// Starts full of bytes that are NaN as floats.
class GuardedBuffer {
 public:
  explicit GuardedBuffer(std::size_t bytes)
      : page_(sysconf(_SC_PAGESIZE)),
        mapped_(kernels::round_up(bytes, page_) + 2 * page_),
        start_(static_cast<std::byte*>(mmap(nullptr, mapped_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0))),
        data_(start_ + mapped_ - page_ - bytes) {
    if (bytes > 0) REQUIRE(mprotect(start_ + page_, mapped_ - 2 * page_, PROT_READ | PROT_WRITE) == 0);
    std::fill_n(data_, bytes, std::byte{0xFF});
  }
  GuardedBuffer(const GuardedBuffer&) = delete;
  GuardedBuffer& operator=(const GuardedBuffer&) = delete;
  ~GuardedBuffer() { munmap(start_, mapped_); }

  [[nodiscard]] std::byte* data() const { return data_; }

 private:
  std::size_t page_;
  std::size_t mapped_;
  std::byte* start_;
  std::byte* data_;
};

GuardedBuffer aligned_buffer(std::size_t bytes) { return GuardedBuffer(kernels::round_up(bytes, kernels::alignment)); }

struct Manner {
  bool overlap = false;  ///< the first input lies as close after the output as the kernel allows
  int parts = 1;         ///< last to first, so that one that writes beyond its share spoils the next
};

/// Without a target, or without a kernel for it, runs the reference loop.
Outcome run_on(const kernels::Table* target, Manner manner, const ops::Operator& op, const ops::Site& site,
               const std::vector<AnyTensor>& inputs) {
  std::deque<GuardedBuffer> buffers;
  std::vector<void*> data;
  for (const AnyTensor& input : inputs) {
    data.push_back(buffers.emplace_back(input.info().bytes()).data());
    std::ranges::copy(input.view().bytes(), buffers.back().data());
  }
  for (const TensorInfo& output : site.outputs) data.push_back(buffers.emplace_back(output.bytes()).data());

  kernels::Kernel kernel;
  if (target != nullptr)
    kernel = std::visit([&](const auto& it) { return ops::choose_kernel(it, site, target->traits); }, op);
  const bool tuned = target != nullptr && kernels::is_tuned(kernel);
  const kernels::Needs needs = tuned ? kernels::needs_of(kernel)
                                     : std::visit([&](const auto& it) { return ops::reference_needs(it, site); }, op);
  const GuardedBuffer packed = aligned_buffer(needs.packed_bytes);
  const GuardedBuffer scratch = aligned_buffer(needs.scratch_bytes);
  const GuardedBuffer state = aligned_buffer(needs.state_bytes);
  std::fill_n(state.data(), needs.state_bytes, std::byte{0});
  if (tuned && needs.packed_bytes > 0) {
    std::visit(
        [&](const auto& it) { ops::pack(it, kernel, {site, data.data(), nullptr}, target->traits, packed.data()); },
        op);
  }
  const int parts = tuned && needs.work > 0 && kernels::has_parts(target->traits) ? manner.parts : 1;
  if (manner.overlap && needs.lead && (parts == 1 || needs.parts_may_overlap)) {
    const std::size_t lead = kernels::round_up(*needs.lead, alignof(float));
    const std::size_t bytes = std::max(lead + site.input().bytes(), site.output().bytes());
    std::byte* const shared = buffers.emplace_back(kernels::round_up(bytes, alignof(float))).data();
    data[0] = std::memcpy(shared + lead, data[0], site.input().bytes());
    data[inputs.size()] = shared;
  }
  for (int run = 0; run < (ops::is_stateful(op) ? 3 : 1); ++run) {
    if (tuned) {
      for (int part = parts; part-- > 0;) {
        std::fill_n(scratch.data(), needs.scratch_bytes, std::byte{0xFF});
        target->functions[kernel.index()](
            kernel, {data.data(), data[inputs.size()], packed.data(), scratch.data(), state.data(), {part, parts}});
      }
    } else {
      std::visit([&](const auto& it) { ops::run_reference(it, {site, data.data(), scratch.data(), state.data()}); },
                 op);
    }
  }

  Outcome outcome{.outputs = {}, .tuned = tuned, .kernel = kernels::name_of(kernel)};
  for (std::size_t i = 0; i < site.outputs.size(); ++i)
    outcome.outputs.emplace_back(AnyView(site.outputs[i], data[inputs.size() + i]));
  return outcome;
}

class Use {
 public:
  Use(const ops::Operator& op, const std::vector<AnyTensor>& inputs, const TensorInfo& output, std::size_t outputs)
      : inputs_(inputs.size()), outputs_(outputs, output) {
    std::ranges::transform(inputs, inputs_.begin(), &AnyTensor::info);
    must(infer_all(op, inputs_, outputs_));
  }

  [[nodiscard]] ops::Site site() const { return {inputs_, outputs_}; }

 private:
  std::vector<TensorInfo> inputs_;
  std::vector<TensorInfo> outputs_;
};

}  // namespace

Status infer_all(const ops::Operator& op, ops::Inputs inputs, ops::Outputs outputs) {
  return std::visit([&](const auto& it) { return ops::infer(it, inputs, outputs); }, op);
}

void check_agree(const AnyView& got, const AnyView& expected, float tolerance) {
  REQUIRE(to_text(got.info()) == to_text(expected.info()));
  if (std::ranges::equal(got.bytes(), expected.bytes())) return;
  double bound = 0;
  for (std::ptrdiff_t i = 0; got.info().type == DataType::float32 && i < got.info().size(); ++i) {
    if (std::isfinite(expected.real(i))) bound = std::max(bound, tolerance * std::abs(expected.real(i)));
  }
  for (std::ptrdiff_t i = 0; i < got.info().size(); ++i) {
    const double a = got.real(i);
    const double b = expected.real(i);
    if (a != b && !(std::abs(a - b) <= bound) && !(std::isnan(a) && std::isnan(b))) {
      FAIL("element ", i, " of ", to_text(got.info()), " is ", a, ", not ", b);
    }
  }
}

Outcome run_everywhere(const ops::Operator& op, const std::vector<AnyTensor>& inputs, const TensorInfo& output,
                       std::size_t outputs, float tolerance) {
  const Use use(op, inputs, output, outputs);
  ops::Site site = use.site();

  Outcome expected = run_on(nullptr, {}, op, site, inputs);
  expected.tuned = true;
  for (const kernels::Table* const target : available_targets()) {
    INFO(to_text(ops::name_of(op), " of ", site.input(), " on ", target->traits.name));
    for (const Planning planning : {Planning::speed, Planning::least_ram}) {
      site.planning = planning;
      const Outcome got = run_on(target, {.overlap = planning == Planning::least_ram}, op, site, inputs);
      expected.tuned = expected.tuned && got.tuned;
      for (std::size_t i = 0; i < outputs; ++i) check_agree(got.outputs[i], expected.outputs[i], tolerance);
      if (planning != Planning::speed) continue;
      if (expected.kernel.empty()) expected.kernel = got.kernel;
      INFO("in parts");
      const int parts = 2 + static_cast<int>(site.input().size() % 3);
      check_agree(run_on(target, {.overlap = true, .parts = parts}, op, site, inputs).outputs[0], got.outputs[0], 0);
    }
    if (std::visit([&](const auto& it) { return std::same_as<decltype(ops::worker(it, site)), ops::WeightedSum>; },
                   op)) {
      INFO("with weights that are not constant");
      const ops::Site varying{site.inputs, site.outputs, false};
      check_agree(run_on(target, {.parts = 2}, op, varying, inputs).outputs[0], expected.outputs[0], tolerance);
    }
  }
  return expected;
}

std::vector<AnyTensor> run_reference(const ops::Operator& op, const std::vector<AnyTensor>& inputs,
                                     const TensorInfo& output, std::size_t outputs) {
  return run_on(nullptr, {}, op, Use(op, inputs, output, outputs).site(), inputs).outputs;
}

AnyTensor result_of(const ops::Operator& op, const std::vector<AnyTensor>& inputs, const TensorInfo& output) {
  return run_everywhere(op, inputs, output).outputs[0];
}

Status infer(const ops::Operator& op, const std::vector<TensorInfo>& inputs, const TensorInfo& output) {
  TensorInfo inferred = output;
  return infer_all(op, inputs, {&inferred, 1});
}

}  // namespace tyne::test
