// One operator of the file, as a converter sees it.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "tyne/parsers/tflite/scope.hpp"

namespace tyne::tflite {

/// The first error is kept, and from then on nothing is added. Every function still returns something harmless, so a
/// converter reads straight through; it has to check only before it indexes or divides by what it has read.
class Source {
 public:
  Source(Scope& scope, const format::Operation& operation) : scope_(scope), operation_(operation) {}

  [[nodiscard]] Scope& scope() const { return scope_; }
  [[nodiscard]] GraphBuilder& builder() const { return scope_.draft().builder; }
  [[nodiscard]] const format::Operation& operation() const { return operation_; }

  // Errors

  [[nodiscard]] const Status& status() const { return status_; }
  [[nodiscard]] bool failed() const { return !status_; }
  void refuse(const Printable auto&... parts) { check(fail(parts...)); }

  /// Returns whether all is still well.
  bool check(const Status& status) {
    if (status_) status_ = status;
    return !failed();
  }

  template <class T>
  T take(Result<T> result, T fallback = {}) {
    if (!result) check(result.error());
    return failed() ? std::move(fallback) : *std::move(result);
  }
  ValueId take(Result<ValueId> result) { return take(std::move(result), no_value); }

  // Operands

  /// Those that are left out count too.
  [[nodiscard]] std::size_t input_count() const { return count_of(operation_.inputs()); }
  [[nodiscard]] std::size_t output_count() const { return count_of(operation_.outputs()); }
  [[nodiscard]] bool has(std::size_t position) const { return tensor_at(operation_.inputs(), position) >= 0; }

  ValueId input(std::size_t position) {
    if (!has(position)) refuse("input ", position, " is missing");
    return failed() ? no_value : take(scope_.value_of(tensor_at(operation_.inputs(), position)));
  }

  /// All of them; only the last ones may be left out.
  std::vector<ValueId> inputs() {
    std::size_t count = input_count();
    while (count > 0 && !has(count - 1)) --count;
    std::vector<ValueId> ids(count);
    for (std::size_t position = 0; position < count; ++position) ids[position] = input(position);
    return ids;
  }

  [[nodiscard]] TensorInfo info(ValueId id) const { return id != no_value ? builder()[id].info : TensorInfo{}; }
  /// Null unless the value is known already: a constant of the file, or a small one that follows from them.
  [[nodiscard]] const void* data(ValueId id) const { return id != no_value ? builder()[id].data : nullptr; }
  [[nodiscard]] bool is_empty(ValueId id) const { return id != no_value && builder().is_empty(id); }
  Shape shape(std::size_t position) { return info(input(position)).shape; }

  // These give a type and a quantisation. Their shapes are only what the file declares.
  TensorInfo result(std::size_t position = 0) { return output(position).info; }
  TensorInfo intermediate(std::size_t position) {
    return declared(operation_.intermediates(), position, "intermediate").info;
  }
  TensorInfo state(std::size_t position) {
    if (has(position) && !scope_.tensor(tensor_at(operation_.inputs(), position)).is_state()) {
      refuse("input ", position, " must be a state tensor");
    }
    if (scope_.draft().state_uses[&operation_] > 1) refuse("an operator with state cannot run twice in one inference");
    return declared(operation_.inputs(), position, "input").info;
  }

  // Inputs that are attributes in Tyne. `role` is for the message.

  std::vector<std::int32_t> integers(std::size_t position, std::string_view role) {
    constexpr std::ptrdiff_t most = 1 << 16;
    const ValueId id = input(position);
    const TensorInfo list = info(id);
    if (data(id) == nullptr) refuse("the ", role, " must be a constant, or follow from constants and shapes");
    if (failed() || is_empty(id)) return {};
    if (is_floating(list.type) || list.type == DataType::boolean || list.size() > most)
      refuse("the ", role, " cannot be ", list);
    std::vector<std::int32_t> values(failed() ? 0 : list.size());
    with_storage(list.type, [&]<class T> {
      if constexpr (std::integral<T>)
        std::transform(static_cast<const T*>(data(id)), static_cast<const T*>(data(id)) + values.size(), values.begin(),
                       saturate_to_int32);
    });
    return values;
  }

  /// Always returns `count` of them.
  std::vector<std::int32_t> integers(std::size_t position, std::string_view role, std::size_t count) {
    std::vector<std::int32_t> values = integers(position, role);
    if (values.size() != count) refuse("the ", role, " must have ", count, " values, but has ", values.size());
    values.resize(count);
    return values;
  }

  int integer(std::size_t position, std::string_view role) { return integers(position, role, 1)[0]; }
  /// A shape, or a list of axes.
  Shape list(std::size_t position, std::string_view role) { return take(to_shape(integers(position, role))); }

  // Attributes

  /// A table that is absent has its defaults.
  template <class Table>
  [[nodiscard]] const Table& attributes() const {
    // A table at byte 4, whose list of fields at byte 0 is empty.
    static constexpr std::array<std::uint32_t, 2> no_fields{4 | 4 << 16, 4};
    const bool is_present = operation_.attributes_type() == format::AttributesTraits<Table>::enum_value &&
                            operation_.attributes() != nullptr;
    return *static_cast<const Table*>(is_present ? operation_.attributes() : &no_fields[1]);
  }

  /// At any alignment.
  std::span<const std::byte> custom_bytes() { return take(scope_.draft().context.file.custom_attributes(operation_)); }

  /// The custom attributes as FlexBuffers. The map is valid while this Source is.
  flexbuffers::Map custom_map() {
    // A copy, as FlexBuffers needs more alignment than the file promises.
    const std::span<const std::byte> stored = custom_bytes();
    if (!check(builder().budget().spend_bytes(stored.size()))) return flexbuffers::Map::EmptyMap();
    flexible_.resize(stored.size());
    std::ranges::copy(stored, reinterpret_cast<std::byte*>(flexible_.data()));
    std::vector<std::uint8_t> visited;
    if (!flexbuffers::VerifyBuffer(flexible_.data(), flexible_.size(), &visited)) refuse("the attributes are damaged");
    return failed() ? flexbuffers::Map::EmptyMap() : flexbuffers::GetRoot(flexible_).AsMap();
  }

  Activation activation(format::Clamp clamp) {
    constexpr std::array known{activation::none, activation::relu, activation::relu_n1_to_1, activation::relu6};
    const auto index = static_cast<std::uint8_t>(clamp);
    if (index >= known.size()) refuse("fused activation ", int{index}, " is not supported");
    return known[failed() ? 0 : index];
  }

  Padding padding(format::Padding given) {
    if (given != format::Padding::Same && given != format::Padding::Valid) {
      refuse("padding ", static_cast<int>(given), " is neither SAME nor VALID");
    }
    return given == format::Padding::Same ? same : valid;
  }

  // Building

  /// A node on the way, with one output of the type and quantisation of `like`.
  ValueId add(const ops::Operator& op, std::vector<ValueId> operands, const TensorInfo& like) {
    const Value value{like, output(0).name};
    return failed() ? no_value : take(builder().add_node(op, std::move(operands), {value}));
  }
  /// The output is of the first operand's type and quantisation.
  ValueId add(const ops::Operator& op, const std::vector<ValueId>& operands) {
    return add(op, operands, info(operands.empty() ? no_value : operands[0]));
  }
  ValueId reshape(ValueId id, const Shape& shape) {
    return info(id).shape == shape ? id : add(ops::Reshape{shape}, {id});
  }

  /// A new constant. `fill(span<T>)` is called with its zeroed values, unless there is an error.
  template <Storage T>
  ValueId constant(const Shape& shape, const Quantization& quantization, std::invocable<std::span<T>> auto&& fill) {
    const TensorInfo type{data_type_of<T>, shape, quantization};
    if (!failed() && tyne::is_empty(shape)) return builder().add_empty(type);
    const std::span<std::byte> room = failed() ? std::span<std::byte>() : take(builder().allocate(type));
    if (failed()) return no_value;
    fill(std::span(reinterpret_cast<T*>(room.data()), room.size() / sizeof(T)));
    return take(builder().graph().add_constant(type, room.data()));
  }
  template <Storage T>
  ValueId scalar(T value) {
    return constant<T>({}, {}, [&](std::span<T> values) { values[0] = value; });
  }

  /// The node that gives all of the operator's outputs.
  void emit(const ops::Operator& op, std::vector<ValueId> operands) {
    std::vector<Value> results(output_count());
    for (std::size_t position = 0; position < results.size(); ++position) results[position] = output(position);
    const ValueId first = failed() ? no_value : take(builder().add_node(op, std::move(operands), results));
    for (std::size_t position = 0; position < results.size() && !failed(); ++position) {
      check(scope_.define(tensor_at(operation_.outputs(), position), first + position));
    }
  }
  void emit(const ops::Operator& op) { emit(op, inputs()); }

  /// Makes a value one of the operator's outputs, which must be of its type. Codes are relabelled, not converted.
  void yield(ValueId id, std::size_t position = 0) {
    if (position >= output_count()) refuse("output ", position, " is missing");
    if (!failed()) check(scope_.forward(tensor_at(operation_.outputs(), position), id));
  }

  /// An output's name, type and quantisation.
  Value output(std::size_t position) { return declared(operation_.outputs(), position, "output"); }

 private:
  static constexpr ValueId no_value = ~ValueId{0};

  static std::int32_t tensor_at(const flatbuffers::Vector<std::int32_t>* list, std::size_t position) {
    return position < count_of(list) ? span_of(list)[position] : -1;
  }

  Value declared(const flatbuffers::Vector<std::int32_t>* list, std::size_t position, std::string_view role) {
    if (tensor_at(list, position) < 0) refuse(role, " ", position, " is missing");
    return failed() ? Value{} : take(scope_.describe(tensor_at(list, position)));
  }

  Scope& scope_;
  const format::Operation& operation_;
  Status status_;
  std::vector<std::uint8_t> flexible_;
};

/// How one of the format's operators is read.
struct Rule {
  format::Builtin builtin;
  std::string_view becomes;  ///< the names of Tyne's operators, if any, for the documentation
  Converter convert;
  std::string_view custom_name{};
};

namespace convert {

template <ops::Operation auto Op>
void plain(Source& source) {
  source.emit(Op);
}

}  // namespace convert

}  // namespace tyne::tflite
