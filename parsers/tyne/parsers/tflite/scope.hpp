// Where reading has got to: in the file, in the graph that is being built, and in one use of a subgraph.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "tyne/parsers/request.hpp"
#include "tyne/parsers/tflite/tensors.hpp"

namespace tyne::tflite {

class Source;

/// Adds the nodes for one operator of the file.
using Converter = void (*)(Source&);

struct Context {
  const File& file;
  const Request& request;
  const Options& options;
  std::vector<Converter> converters;  ///< by opcode; null for one that is not supported
  Budget budget{options.limits};
  std::map<std::pair<std::string_view, std::string_view>, std::int32_t> variable_numbers{};  ///< by container and name
};

/// A graph under construction: the model's own, or one inside a branch or a loop.
struct Draft {
  struct Resource {
    ValueId current;
    std::optional<std::size_t> variable{};  ///< in the graph; none while it only holds what this run assigned
  };

  Context& context;
  bool is_nested = false;
  GraphBuilder builder{context.budget};
  std::unordered_map<const format::Tensor*, ValueId> constants{};
  std::map<std::int32_t, Resource> resources{};  ///< by number
  std::unordered_map<const format::Operation*, int> state_uses{};
  std::set<std::int32_t> called_once{};
};

/// The values of a subgraph's tensors. A subgraph that is used several times gets a Scope for each.
class Scope {
 public:
  Scope(Draft& draft, const format::Subgraph& graph, int depth) : draft_(draft), graph_(graph), depth_(depth) {}

  [[nodiscard]] Draft& draft() const { return draft_; }
  [[nodiscard]] const format::Subgraph& graph() const { return graph_; }
  [[nodiscard]] int depth() const { return depth_; }
  [[nodiscard]] const format::Tensor& tensor(std::size_t index) const { return item(graph_.tensors(), index); }

  Result<Value> describe(std::size_t index) const {
    return about(index, tflite::describe(tensor(index), draft_.builder));
  }

  /// A tensor that nothing has defined is a constant.
  Result<ValueId> value_of(std::size_t index) {
    if (const auto found = values_.find(index); found != values_.end()) return found->second;
    const auto known = draft_.constants.find(&tensor(index));
    const Result<ValueId> id = known != draft_.constants.end()
                                   ? known->second
                                   : about(index, add_constant(draft_.context.file, tensor(index), draft_.builder));
    TYNE_TRY(id);
    return values_[index] = draft_.constants[&tensor(index)] = *id;
  }

  Status define(std::size_t index, ValueId id) {
    if (!values_.emplace(index, id).second) return about(index, Status(fail("it is defined twice")));
    return {};
  }

  /// Defines a tensor as the bytes of another. As in TensorFlow Lite, they take the tensor's own scale.
  Status forward(std::size_t index, ValueId id) {
    const Result<Value> declared = describe(index);
    TYNE_TRY(declared);
    const TensorInfo given = draft_.builder[id].info;
    if (declared->info.type != given.type) return about(index, ops::check_same_type(given, declared->info));
    if (declared->info.quantization == given.quantization || draft_.builder.is_empty(id)) return define(index, id);
    const Result<ValueId> relabelled =
        about(index, draft_.builder.add_node(ops::Reshape{given.shape}, {id}, {*declared}));
    TYNE_TRY(relabelled);
    return define(index, *relabelled);
  }

  template <class Outcome>
    requires requires(Outcome outcome) { outcome.error(); }
  Outcome about(std::size_t index, Outcome outcome) const {
    if (outcome) return outcome;
    return fail("tensor ", index, " '", text_of(tensor(index).name()), "': ", outcome.error());
  }

 private:
  Draft& draft_;
  const format::Subgraph& graph_;
  int depth_;
  std::unordered_map<std::size_t, ValueId> values_;
};

}  // namespace tyne::tflite
