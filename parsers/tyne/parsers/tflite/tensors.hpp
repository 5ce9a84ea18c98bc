// A file's tensors in Tyne's terms.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "tyne/parsers/tflite/file.hpp"
#include "tyne/parsers/tflite/sparse.hpp"
#include "tyne/runtime/builder.hpp"

namespace tyne::tflite {

inline Result<DataType> to_type(format::Type type) {
  switch (type) {
    case format::Type::Float32: return DataType::float32;
    case format::Type::Float16: return DataType::float16;
    case format::Type::BFloat16: return DataType::bfloat16;
    case format::Type::Int4:  // unpacked on load
    case format::Type::Int8: return DataType::int8;
    case format::Type::UInt8: return DataType::uint8;
    case format::Type::Int16: return DataType::int16;
    case format::Type::Resource:  // a variable's number
    case format::Type::Int32: return DataType::int32;
    case format::Type::Int64: return DataType::int64;
    case format::Type::Bool: return DataType::boolean;
    default: return fail("element type ", static_cast<int>(type), " ", format::EnumNameType(type), " is not supported");
  }
}

inline Result<Quantization> to_quantization(const format::Scales& source, GraphBuilder& builder) {
  if (source.scheme() != 0) return fail("only affine quantisation is supported");
  const std::span<const float> scales = span_of(source.scales());
  if (scales.empty()) return Quantization{};

  TYNE_TRY(builder.budget().spend_bytes(scales.size_bytes()));
  std::vector<std::int32_t> zero_points(std::min(count_of(source.zero_points()), scales.size()));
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
    result.zero_points = builder.keep(std::make_shared<std::vector<std::int32_t>>(std::move(zero_points)));
  }
  return result;
}

/// A tensor's name, type, declared shape and quantisation.
inline Result<Value> describe(const format::Tensor& source, GraphBuilder& builder) {
  const Result<DataType> type = to_type(source.type());
  TYNE_TRY(type);
  const Result<Shape> shape = to_shape(span_of(source.shape()));
  TYNE_TRY(shape);
  Value value{{*type, *shape}, text_of(source.name())};
  // A bias's scale follows from the others, and converters get its axis wrong.
  const bool has_scales =
      is_8_bit(*type) || *type == DataType::int16 ||
      (*type == DataType::int32 && source.quantization() != nullptr && count_of(source.quantization()->scales()) == 1);
  if (source.quantization() != nullptr && has_scales) {
    const Result<Quantization> quantization = to_quantization(*source.quantization(), builder);
    TYNE_TRY(quantization);
    value.info.quantization = *quantization;
  }
  return value;
}

/// Two signed values to a byte, the first in the low half.
inline void unpack_int4(std::span<const std::byte> packed, std::span<std::byte> values) {
  for (std::size_t i = 0; i < values.size(); ++i) {
    const int nibble = std::to_integer<int>(packed[i / 2]) >> (i % 2 * 4) & 15;
    values[i] = static_cast<std::byte>((nibble ^ 8) - 8);
  }
}

/// Dense, aligned and a byte or more to an element: the file's own bytes where they are all that.
inline Result<const void*> decode(const format::Tensor& source, const TensorInfo& info,
                                  std::span<const std::byte> stored, GraphBuilder& builder) {
  const bool is_sparse = source.sparsity() != nullptr && count_of(source.sparsity()->levels()) > 0;
  const bool is_int4 = source.type() == format::Type::Int4;
  const std::size_t needed = is_int4 ? (info.bytes() + 1) / 2 : info.bytes();
  if (is_sparse && is_int4) return fail("sparse int4 tensors are not supported");
  if (!is_sparse && stored.size() < needed) return fail(info, " needs ", needed, " bytes, but has ", stored.size());
  const bool is_aligned = reinterpret_cast<std::uintptr_t>(stored.data()) % size_of(info.type) == 0;
  if (!is_sparse && !is_int4 && is_aligned && info.type != DataType::boolean) return stored.data();

  const Result<std::span<std::byte>> room = builder.allocate(info);
  TYNE_TRY(room);
  if (is_sparse) {
    const Result<SparseTree> tree = SparseTree::of(*source.sparsity(), info.shape);
    TYNE_TRY(tree);
    TYNE_TRY(tree->expand(stored, *room, size_of(info.type)));
  } else if (is_int4) {
    unpack_int4(stored, *room);
  } else {
    std::ranges::copy(stored.first(needed), room->begin());
  }
  if (info.type == DataType::boolean) normalise_bools(*room);
  return room->data();
}

inline Result<ValueId> add_constant(const File& file, const format::Tensor& source, GraphBuilder& builder) {
  if (source.is_state()) return fail("only a recurrent operator can read a state tensor");
  const Result<Value> value = describe(source, builder);
  TYNE_TRY(value);
  const TensorInfo& info = value->info;
  if (is_empty(info.shape)) return builder.add_empty(info);
  const Result<std::span<const std::byte>> stored = file.buffer(source.buffer());
  TYNE_TRY(stored);
  if (stored->empty() && source.sparsity() == nullptr)
    return fail("it has no data, and no earlier operator computes it");
  TYNE_TRY(check_size(info));
  const Result<const void*> data = decode(source, info, *stored, builder);
  TYNE_TRY(data);
  return builder.graph().add_constant(info, *data, value->name);
}

}  // namespace tyne::tflite
