// NumPy's .npy files.
#pragma once

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tyne/parsers/read_file.hpp"
#include "tyne/tensor/tensor.hpp"

namespace tyne {

/// Row-major and little-endian, however the file held it.
struct NpyArray {
  std::string type_name;  ///< NumPy's, which for the types that Tyne has is also Tyne's
  std::vector<std::int64_t> shape;
  std::vector<std::byte> bytes;
};

namespace detail::npy {

inline constexpr std::string_view magic = "\x93NUMPY";

struct Header {
  std::string_view description;  ///< such as <f4: byte order, kind, bytes
  bool column_major;
  std::vector<std::int64_t> shape;
};

inline std::string_view as_text(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

inline std::string_view skip(std::string_view text, std::string_view characters) {
  return text.substr(std::min(text.find_first_not_of(characters), text.size()));
}

/// The header is a Python dictionary. Returns the text from a key's value onwards.
inline std::string_view value_of(std::string_view dictionary, std::string_view key) {
  const std::size_t at = dictionary.find(key);
  return at == std::string_view::npos ? std::string_view() : skip(dictionary.substr(at + key.size()), "'\": ");
}

inline std::optional<Header> parse_header(std::string_view dictionary) {
  const std::string_view description = value_of(dictionary, "descr");
  const std::string_view order = value_of(dictionary, "fortran_order");
  std::string_view shape = value_of(dictionary, "shape");
  if (!shape.starts_with('(') || (!order.starts_with("True") && !order.starts_with("False"))) return std::nullopt;

  Header header{description.substr(0, description.find_first_of("'\"")), order.starts_with("True"), {}};
  // Python 2 wrote an L after each extent.
  while (!(shape = skip(shape, "(, L")).starts_with(')')) {
    std::int64_t extent = 0;
    const auto [end, error] = std::from_chars(shape.begin(), shape.end(), extent);
    if (error != std::errc() || extent < 0) return std::nullopt;
    header.shape.push_back(extent);
    shape = {end, shape.end()};
  }
  return header;
}

inline std::optional<std::string> type_name(char kind, std::size_t bytes) {
  if (kind == 'b' && bytes == 1) return "bool";
  if (kind == 'f') return to_text("float", 8 * bytes);
  if (kind == 'i') return to_text("int", 8 * bytes);
  if (kind == 'u') return to_text("uint", 8 * bytes);
  return std::nullopt;
}

inline std::vector<std::byte> to_row_major(std::span<const std::byte> column_major, std::span<const std::int64_t> shape,
                                           std::size_t element_bytes) {
  std::vector<std::byte> result(column_major.size());
  for (std::size_t from = 0; from < result.size() / element_bytes; ++from) {
    std::size_t to = 0;
    for (std::size_t rest = from; const std::int64_t extent : shape) {
      to = to * extent + rest % extent;
      rest /= extent;
    }
    std::memcpy(&result[to * element_bytes], &column_major[from * element_bytes], element_bytes);
  }
  return result;
}

inline std::string join(std::span<const std::int64_t> shape) {
  std::string text;
  for (const std::int64_t extent : shape) text += to_text(text.empty() ? "" : ",", extent);
  return text;
}

inline char kind_of(DataType type) {
  switch (type) {
    case DataType::boolean: return 'b';
    case DataType::uint8: return 'u';
    case DataType::bfloat16: return 'V';  // NumPy has no such type, and keeps it as raw bytes
    default: return is_floating(type) ? 'f' : 'i';
  }
}

}  // namespace detail::npy

inline void append_text(Text& text, const NpyArray& array) {
  append(text, array.type_name, "[", detail::npy::join(array.shape), "]");
}

inline bool is_npy(std::span<const std::byte> file) {
  return detail::npy::as_text(file).starts_with(detail::npy::magic);
}

inline Result<NpyArray> parse_npy(std::span<const std::byte> file) {
  using namespace detail::npy;
  constexpr std::size_t length_at = magic.size() + 2;
  constexpr std::size_t most_axes = 64;
  if (!is_npy(file)) return fail("not a .npy file");
  if (file.size() < length_at + 4) return fail("the .npy file is truncated");
  const auto version = static_cast<int>(file[magic.size()]);
  if (version < 1 || version > 3) return fail(".npy format version ", version, " is not supported");
  const std::size_t length_bytes = version == 1 ? 2 : 4;
  std::uint32_t length = 0;
  std::memcpy(&length, &file[length_at], length_bytes);
  const std::span<const std::byte> rest = file.subspan(length_at + length_bytes);
  if (rest.size() < length) return fail("the .npy file is truncated");

  const std::optional<Header> header = parse_header(as_text(rest.first(length)));
  if (!header || header->shape.size() > most_axes) return fail("the .npy header is damaged");
  const std::string_view description = header->description;
  const bool is_sized =
      description.size() == 3 && std::string_view("1248").find(description[2]) != std::string_view::npos;
  const std::size_t element_bytes = is_sized ? description[2] - '0' : 0;
  const std::optional<std::string> name = is_sized ? type_name(description[1], element_bytes) : std::nullopt;
  if (!name) return fail("the .npy file holds '", description, "' elements, which are not plain numbers");

  NpyArray array{*name, header->shape, {}};
  const std::span<const std::byte> data = rest.subspan(length);
  std::size_t bytes = element_bytes;
  for (const std::int64_t extent : array.shape) {
    if (__builtin_mul_overflow(bytes, extent, &bytes)) return fail("the .npy header is damaged");
  }
  if (data.size() < bytes)
    return fail("the .npy file is truncated: ", array, " needs ", bytes, " bytes, not ", data.size());
  array.bytes = header->column_major ? to_row_major(data.first(bytes), array.shape, element_bytes)
                                     : std::vector(data.data(), data.data() + bytes);
  if (description[0] == '>') {
    for (std::size_t at = 0; at < bytes; at += element_bytes)
      std::ranges::reverse(std::span(&array.bytes[at], element_bytes));
  }
  return array;
}

/// The whole file.
inline std::string format_npy(DataType type, std::span<const std::int64_t> shape, std::span<const std::byte> bytes) {
  using namespace detail::npy;
  constexpr std::size_t prefix_bytes = magic.size() + 4;
  constexpr std::size_t data_alignment = 64;
  std::string header =
      to_text("{'descr': '", size_of(type) == 1 ? "|" : "<", std::string(1, kind_of(type)), size_of(type),
              "', 'fortran_order': False, 'shape': (", join(shape), shape.size() == 1 ? "," : "", "), }");
  header.append(data_alignment - 1 - (prefix_bytes + header.size()) % data_alignment, ' ');
  header += '\n';
  const std::string version_and_length{1, 0, static_cast<char>(header.size() % 256),
                                       static_cast<char>(header.size() / 256)};
  return to_text(magic, version_and_length, header, as_text(bytes));
}

/// Fills a Tensor from a file of its own type and shape. On failure the tensor is unchanged.
template <TypedTensor T>
Status load_npy(const std::filesystem::path& path, T& tensor) {
  const Result<AlignedBuffer> file = read_file(path);
  TYNE_TRY(file);
  const Result<NpyArray> array = parse_npy(file->bytes());
  if (!array) return fail(path.string(), ": ", array.error());
  const TensorInfo info = info_of<typename T::value_type>(tensor.shape());
  if (array->type_name != name_of(info.type) || !std::ranges::equal(array->shape, info.shape)) {
    return fail(path.string(), ": the tensor is ", info, ", but the file holds ", *array);
  }
  std::ranges::copy(array->bytes, reinterpret_cast<std::byte*>(tensor.data()));
  return {};
}

}  // namespace tyne
