// A verified .tflite file.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>

// Otherwise FlexBuffers needs one symbol, for parsing text, from the compiled FlatBuffers library.
#ifndef FLATBUFFERS_LOCALE_INDEPENDENT
#define FLATBUFFERS_LOCALE_INDEPENDENT 0
#endif
#include <flatbuffers/flexbuffers.h>

#include "tyne/parsers/tflite/format_generated.h"
#include "tyne/tensor/data_type.hpp"
#include "tyne/tensor/shape.hpp"

namespace tyne::tflite {

static_assert(std::endian::native == std::endian::little, "weights are used as the file stores them");

/// Any vector in the file may be absent, which is the same as empty.
template <class T>
std::size_t count_of(const flatbuffers::Vector<T>* list) {
  return list != nullptr ? list->size() : 0;
}

template <OneOf<std::uint8_t, std::uint16_t, std::int32_t, float> T>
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

template <class Table>
const Table& item(const flatbuffers::Vector<flatbuffers::Offset<Table>>* list, std::size_t index) {
  return *list->Get(static_cast<flatbuffers::uoffset_t>(index));
}

/// New files put codes above 127 in the wide field; old files have only the small one.
inline format::Builtin builtin_of(const format::Opcode& opcode) {
  return std::max(opcode.code(), static_cast<format::Builtin>(opcode.small_code()));
}

inline std::string name_of(const format::Opcode& opcode) {
  const format::Builtin builtin = builtin_of(opcode);
  if (builtin == format::Builtin::CUSTOM) return to_text(text_of(opcode.custom_name()));
  const std::string_view name = format::EnumNameBuiltin(builtin);
  return name.empty() ? to_text("builtin ", static_cast<int>(builtin)) : to_text(name);
}

/// Borrows bytes that are aligned for any element type.
class File {
 public:
  static bool has_identifier(std::span<const std::byte> bytes) {
    return bytes.size() >= 8 && format::FileBufferHasIdentifier(bytes.data());
  }

  /// Checks the structure, and every index of a tensor or an opcode.
  static Result<File> verify(std::span<const std::byte> bytes) {
    constexpr int most_depth = 64;
    // A table takes at least four bytes, so only one that is used many times over can exceed this.
    const auto most_tables = static_cast<flatbuffers::uoffset_t>(bytes.size());
    flatbuffers::Verifier verifier(reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size(), most_depth,
                                   most_tables);
    if (!format::VerifyFileBuffer(verifier)) return fail("the TensorFlow Lite model is truncated or damaged");
    const File file(bytes);
    if (file.root().version() != 3)
      return fail("TensorFlow Lite format version ", file.root().version(), " is not supported");
    if (file.subgraph_count() == 0) return fail("the model has no graph");
    std::size_t indices_left = bytes.size();
    for (std::size_t index = 0; index < file.subgraph_count(); ++index) {
      TYNE_TRY(file.check_indices(file.subgraph(index), indices_left));
    }
    return file;
  }

  [[nodiscard]] const format::File& root() const { return *format::GetFile(bytes_.data()); }
  [[nodiscard]] std::size_t subgraph_count() const { return count_of(root().subgraphs()); }
  [[nodiscard]] const format::Subgraph& subgraph(std::size_t index) const { return item(root().subgraphs(), index); }
  [[nodiscard]] const format::Opcode& opcode(const format::Operation& operation) const {
    return item(root().opcodes(), operation.opcode());
  }

  Result<std::span<const std::byte>> buffer(std::uint32_t index) const {
    if (index >= count_of(root().buffers())) return fail("there is no buffer ", index);
    const format::Buffer& source = item(root().buffers(), index);
    return stored(source.bytes(), source.file_offset(), source.file_bytes());
  }

  Result<std::span<const std::byte>> custom_attributes(const format::Operation& operation) const {
    return stored(operation.custom_attributes(), operation.custom_offset(), operation.custom_bytes());
  }

 private:
  explicit File(std::span<const std::byte> bytes) : bytes_(bytes) {}

  Status check_indices(const format::Subgraph& graph, std::size_t& indices_left) const {
    const auto check = [&](const flatbuffers::Vector<std::int32_t>* indices, std::int32_t lowest) -> Status {
      if (count_of(indices) > indices_left) return fail("the model is damaged: its lists of tensors overlap");
      indices_left -= count_of(indices);
      for (const std::int32_t index : span_of(indices)) {
        if (index < lowest || std::cmp_greater_equal(index, count_of(graph.tensors()))) {
          return fail("the model refers to tensor ", index, ", but has ", count_of(graph.tensors()));
        }
      }
      return {};
    };
    TYNE_TRY(check(graph.inputs(), 0));
    TYNE_TRY(check(graph.outputs(), 0));
    for (std::size_t index = 0; index < count_of(graph.operations()); ++index) {
      const format::Operation& operation = item(graph.operations(), index);
      if (operation.opcode() >= count_of(root().opcodes())) return fail("operator ", index, " has no valid code");
      TYNE_TRY(check(operation.inputs(), -1));
      TYNE_TRY(check(operation.outputs(), 0));
      TYNE_TRY(check(operation.intermediates(), -1));
    }
    return {};
  }

  /// Bytes are in the FlatBuffer, or else after it.
  Result<std::span<const std::byte>> stored(const flatbuffers::Vector<std::uint8_t>* inside, std::uint64_t offset,
                                            std::uint64_t size) const {
    if (offset <= 1) return std::as_bytes(span_of(inside));
    if (offset > bytes_.size() || size > bytes_.size() - offset) {
      return fail("its data lies past the end of the file, which is truncated or damaged");
    }
    return bytes_.subspan(static_cast<std::size_t>(offset), static_cast<std::size_t>(size));
  }

  std::span<const std::byte> bytes_;
};

}  // namespace tyne::tflite
