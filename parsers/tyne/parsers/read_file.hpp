// A whole file in memory, or the reason why not.
#pragma once

#include <cerrno>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <system_error>

#include "tyne/runtime/aligned_buffer.hpp"
#include "tyne/tensor/result.hpp"

namespace tyne {

/// FlatBuffers' own limit.
inline constexpr std::uintmax_t max_file_bytes = (std::uintmax_t{1} << 31) - 2;

inline Result<AlignedBuffer> read_file(const std::filesystem::path& path) {
  const auto refuse = [&](const auto&... cause) {
    return fail("Cannot read the file ", path.string(), ": ", cause...);
  };
  std::error_code error;
  const std::filesystem::file_status status = std::filesystem::status(path, error);
  if (error) return refuse(error.message());
  if (std::filesystem::is_directory(status)) return refuse("it is a directory");
  if (!std::filesystem::is_regular_file(status)) return refuse("it is not a regular file");
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  if (error) return refuse(error.message());
  if (size > max_file_bytes) return refuse("it has ", size, " bytes, over the limit of ", max_file_bytes);

  Result<AlignedBuffer> buffer = AlignedBuffer::allocate(size);
  TYNE_TRY(buffer);
  std::ifstream file(path, std::ios::binary);
  if (!file) return refuse(std::generic_category().message(errno));
  if (!file.read(reinterpret_cast<char*>(buffer->data()), static_cast<std::streamsize>(size))) {
    return refuse("it ended after ", file.gcount(), " of ", size, " bytes");
  }
  return buffer;
}

}  // namespace tyne
