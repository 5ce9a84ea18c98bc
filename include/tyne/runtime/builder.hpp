// What a model reader builds its graph with.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <variant>
#include <vector>

#include "tyne/graph/graph.hpp"
#include "tyne/runtime/prepare.hpp"
#include "tyne/tensor/any_tensor.hpp"

namespace tyne {

/// What is left of the limits while a model is read.
class Budget {
 public:
  explicit Budget(const Limits& limits) : limits_(limits) {}

  Status spend_bytes(std::uint64_t bytes) {
    bytes_ += bytes;
    if (bytes_ <= limits_.memory_bytes) return {};
    return fail("the model needs over ", limits_.memory_bytes, " bytes of memory, which is the limit");
  }

  Status spend_nodes(std::size_t nodes) {
    nodes_ += nodes;
    if (nodes_ <= limits_.nodes) return {};
    return fail("the model has over ", limits_.nodes, " nodes, which is the limit");
  }

  [[nodiscard]] std::uint64_t bytes_left() const {
    return limits_.memory_bytes - std::min(bytes_, limits_.memory_bytes);
  }
  [[nodiscard]] std::size_t nodes_spent() const { return nodes_; }

 private:
  Limits limits_;
  std::uint64_t bytes_ = 0;
  std::size_t nodes_ = 0;
};

/// Computes small constants at once, so that a reader can take shapes and conditions from them.
class GraphBuilder {
 public:
  explicit GraphBuilder(Budget& budget) : budget_(budget) {}

  [[nodiscard]] Graph& graph() { return result_.graph; }
  [[nodiscard]] const Value& operator[](ValueId id) const { return result_.graph.values[id]; }
  [[nodiscard]] Budget& budget() const { return budget_; }

  /// It lives as long as the graph, and as any model made from it.
  template <class T>
  T& keep(const std::shared_ptr<T>& owner) {
    result_.keep_alive.push_back(owner);
    return *owner;
  }

  /// Zeroed room for a constant.
  Result<std::span<std::byte>> allocate(const TensorInfo& info) {
    TYNE_TRY(check_size(info));
    TYNE_TRY(budget_.spend_bytes(info.bytes()));
    Result<AlignedBuffer> buffer = AlignedBuffer::allocate(info.bytes());
    TYNE_TRY(buffer);
    std::ranges::fill(buffer->bytes(), std::byte{0});
    return keep(std::make_shared<AlignedBuffer>(*std::move(buffer))).bytes();
  }

  /// A constant without elements, as shape arithmetic and unrolled loops pass around. No node can read it.
  ValueId add_empty(const TensorInfo& info) { return graph().append({.info = info, .data = &nothing}); }
  [[nodiscard]] bool is_empty(ValueId id) const { return (*this)[id].data == &nothing; }

  /// As `Graph::add_node`.
  Result<ValueId> add_node(const ops::Operator& op, std::vector<ValueId> operands, const std::vector<Value>& results) {
    // A node with very many operands costs as much as several.
    TYNE_TRY(budget_.spend_nodes(1 + operands.size() / 16));
    Result<ValueId> first = graph().add_node(op, std::move(operands), results);
    TYNE_TRY(first);
    const Node& node = graph().nodes.back();
    const bool is_known = std::ranges::all_of(node.inputs, [&](ValueId id) { return (*this)[id].data != nullptr; });
    const auto is_small = [&](ValueId id) { return (*this)[id].info.size() <= most_computed_at_once; };
    if (is_known && std::holds_alternative<ops::Reshape>(op)) {
      graph().values[*first].data = (*this)[node.inputs[0]].data;
    } else if (is_known && !ops::is_stateful(op) && std::ranges::all_of(node.inputs, is_small) &&
               std::ranges::all_of(node.outputs, is_small)) {
      TYNE_TRY(compute(node));
    } else {
      producers_.resize(graph().values.size(), no_node);
      producers_[*first] = graph().nodes.size() - 1;
      return first;
    }
    graph().nodes.pop_back();
    return first;
  }

  /// The node whose first output this is, if it is an `Op`. Adding a node invalidates it.
  template <ops::Operation Op>
  [[nodiscard]] const Node* producer(ValueId id) const {
    if (id >= producers_.size() || producers_[id] == no_node) return nullptr;
    const Node& node = result_.graph.nodes[producers_[id]];
    return std::holds_alternative<Op>(node.op) ? &node : nullptr;
  }

  OwningGraph finish() && { return std::move(result_); }

 private:
  static constexpr std::ptrdiff_t most_computed_at_once = 256;
  static constexpr std::size_t no_node = ~std::size_t{0};
  static constexpr std::int64_t nothing = 0;

  Status compute(const Node& node) {
    std::vector<TensorInfo> infos;
    std::vector<void*> data;
    for (const ValueId input : node.inputs) {
      infos.push_back((*this)[input].info);
      data.push_back(const_cast<void*>((*this)[input].data));
    }
    for (const ValueId output : node.outputs) {
      infos.push_back((*this)[output].info);
      const Result<std::span<std::byte>> room = allocate(infos.back());
      TYNE_TRY(room);
      graph().values[output].data = data.emplace_back(room->data());
    }
    const std::span<const TensorInfo> all(infos);
    return detail::evaluate(node.op, {all.first(node.inputs.size()), all.last(node.outputs.size())}, data);
  }

  Budget& budget_;
  OwningGraph result_;
  std::vector<std::size_t> producers_;  ///< by value
};

}  // namespace tyne
