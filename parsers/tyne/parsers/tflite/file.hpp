// A verified .tflite file, and its tensors in Tyne's terms.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

// Otherwise FlexBuffers needs one symbol, for parsing text, from the compiled FlatBuffers library.
#ifndef FLATBUFFERS_LOCALE_INDEPENDENT
#define FLATBUFFERS_LOCALE_INDEPENDENT 0
#endif
#include <flatbuffers/flexbuffers.h>

#include "tyne/graph/graph.hpp"
#include "tyne/parsers/tflite/format_generated.h"

namespace tyne::tflite {

static_assert(std::endian::native == std::endian::little, "weights are used as the file stores them");

using Owners = std::vector<std::shared_ptr<const void>>;

/// Any vector in the file may be absent, which is the same as empty.
template <class T>
std::size_t count_of(const flatbuffers::Vector<T>* list) {
  return list != nullptr ? list->size() : 0;
}

template <OneOf<std::uint8_t, std::int32_t, float> T>
std::span<const T> span_of(const flatbuffers::Vector<T>* list) {
  return {list != nullptr ? list->data() : nullptr, count_of(list)};
}

inline std::string_view text_of(const flatbuffers::String* text) {
  return text != nullptr ? std::string_view(text->c_str(), text->size()) : std::string_view();
}

inline Result<Shape> to_shape(std::span<const std::int32_t> extents) {
  if (extents.size() > max_rank) return fail("rank ", extents.size(), " is over the limit of ", max_rank);
  Shape shape;
  for (const std::int32_t extent : extents) shape.push_back(extent);
  return shape;
}

/// Borrows bytes that are aligned for any element type.
class File {
 public:
  static bool has_identifier(std::span<const std::byte> bytes) {
    return bytes.size() >= 8 && format::FileBufferHasIdentifier(bytes.data());
  }

  static Result<File> verify(std::span<const std::byte> bytes) {
    flatbuffers::Verifier verifier(reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size());
    if (!format::VerifyFileBuffer(verifier)) return fail("the TensorFlow Lite model is truncated or damaged");
    const File file(bytes);
    if (file.root_->version() != 3)
      return fail("TensorFlow Lite format version ", file.root_->version(), " is not supported");
    if (count_of(file.root_->subgraphs()) == 0) return fail("the model has no graph");
    TYNE_TRY(file.check_indices());
    return file;
  }

  // `verify` has checked every index that the graph holds.
  [[nodiscard]] const format::Subgraph& graph() const { return *root_->subgraphs()->Get(0); }
  [[nodiscard]] std::size_t tensor_count() const { return count_of(graph().tensors()); }
  [[nodiscard]] const format::Tensor& tensor(std::size_t index) const {
    return *graph().tensors()->Get(static_cast<flatbuffers::uoffset_t>(index));
  }
  [[nodiscard]] std::size_t operation_count() const { return count_of(graph().operations()); }
  [[nodiscard]] const format::Operation& operation(std::size_t index) const {
    return *graph().operations()->Get(static_cast<flatbuffers::uoffset_t>(index));
  }
  [[nodiscard]] const format::Opcode& opcode(const format::Operation& operation) const {
    return *root_->opcodes()->Get(operation.opcode());
  }

  /// A tensor's name, type, declared shape and quantisation.
  Result<Value> describe(std::size_t index, Owners& owners) const {
    const format::Tensor& source = tensor(index);
    if (source.is_state()) return fail("state tensors are not supported");
    if (source.sparsity() != nullptr) return fail("sparse tensors are not supported");
    const Result<DataType> type = to_type(source.type());
    TYNE_TRY(type);
    const Result<Shape> shape = to_shape(span_of(source.shape()));
    TYNE_TRY(shape);
    Value value{{*type, *shape}, text_of(source.name())};
    // A bias's scale follows from the others, and converters get its axis wrong.
    if (source.quantization() != nullptr && (is_8_bit(*type) || *type == DataType::int16)) {
      const Result<Quantization> quantization = to_quantization(*source.quantization(), owners);
      TYNE_TRY(quantization);
      value.info.quantization = *quantization;
    }
    return value;
  }

  /// As `describe`, with the data.
  Result<Value> constant(std::size_t index, Owners& owners) const {
    Result<Value> value = describe(index, owners);
    TYNE_TRY(value);
    const Result<std::span<const std::byte>> data = buffer(tensor(index).buffer());
    TYNE_TRY(data);
    if (data->empty()) return fail("it has no data, and no earlier operator computes it");
    TYNE_TRY(check_size(value->info));
    if (data->size() < value->info.bytes()) {
      return fail(value->info, " needs ", value->info.bytes(), " bytes, but has ", data->size());
    }
    value->data = data->data();
    if ((data->data() - bytes_.data()) % size_of(value->info.type) != 0) {
      const auto aligned = std::make_shared<std::vector<std::byte>>(data->begin(), data->end());
      owners.push_back(aligned);
      value->data = aligned->data();
    }
    return value;
  }

 private:
  explicit File(std::span<const std::byte> bytes) : bytes_(bytes), root_(format::GetFile(bytes.data())) {}

  Status check_indices() const {
    const auto check = [&](const flatbuffers::Vector<std::int32_t>* indices, std::int32_t lowest) -> Status {
      for (const std::int32_t index : span_of(indices)) {
        if (index < lowest || std::cmp_greater_equal(index, tensor_count())) {
          return fail("the model refers to tensor ", index, ", but has ", tensor_count());
        }
      }
      return {};
    };
    TYNE_TRY(check(graph().inputs(), 0));
    TYNE_TRY(check(graph().outputs(), 0));
    for (std::size_t index = 0; index < operation_count(); ++index) {
      if (operation(index).opcode() >= count_of(root_->opcodes()))
        return fail("operator ", index, " has no valid code");
      TYNE_TRY(check(operation(index).inputs(), -1));
      TYNE_TRY(check(operation(index).outputs(), 0));
    }
    return {};
  }

  Result<std::span<const std::byte>> buffer(std::uint32_t index) const {
    if (index >= count_of(root_->buffers())) return fail("there is no buffer ", index);
    const format::Buffer& source = *root_->buffers()->Get(index);
    if (source.file_offset() <= 1) return std::as_bytes(span_of(source.bytes()));
    if (source.file_offset() > bytes_.size() || source.file_bytes() > bytes_.size() - source.file_offset()) {
      return fail("its data lies past the end of the file, which is truncated or damaged");
    }
    return bytes_.subspan(static_cast<std::size_t>(source.file_offset()),
                          static_cast<std::size_t>(source.file_bytes()));
  }

  static Result<DataType> to_type(format::Type type) {
    switch (type) {
      case format::Type::Float32: return DataType::float32;
      case format::Type::Float16: return DataType::float16;
      case format::Type::BFloat16: return DataType::bfloat16;
      case format::Type::Int8: return DataType::int8;
      case format::Type::UInt8: return DataType::uint8;
      case format::Type::Int16: return DataType::int16;
      case format::Type::Int32: return DataType::int32;
      case format::Type::Int64: return DataType::int64;
      case format::Type::Bool: return DataType::boolean;
      default:
        return fail("element type ", static_cast<int>(type), " ", format::EnumNameType(type), " is not supported");
    }
  }

  static Result<Quantization> to_quantization(const format::Scales& source, Owners& owners) {
    if (source.scheme() != 0) return fail("only affine quantisation is supported");
    const std::span<const float> scales = span_of(source.scales());
    if (scales.empty()) return Quantization{};

    std::vector<std::int32_t> zero_points(count_of(source.zero_points()));
    for (std::size_t index = 0; index < zero_points.size(); ++index) {
      // The verifier does not check that these are aligned.
      std::int64_t wide = 0;
      std::memcpy(&wide, source.zero_points()->Data() + index * sizeof wide, sizeof wide);
      zero_points[index] = saturate_to_int32(wide);
    }
    const std::int32_t first = zero_points.empty() ? 0 : zero_points[0];
    if (scales.size() == 1) return Quantization{scales[0], first};
    Quantization result{.zero_point = first, .scales = scales, .axis = source.axis()};
    if (std::ranges::any_of(zero_points, [&](std::int32_t other) { return other != first; })) {
      const auto kept = std::make_shared<std::vector<std::int32_t>>(std::move(zero_points));
      owners.push_back(kept);
      result.zero_points = *kept;
    }
    return result;
  }

  std::span<const std::byte> bytes_;
  const format::File* root_;
};

}  // namespace tyne::tflite
