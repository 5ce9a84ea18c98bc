#include "replace_files.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <system_error>

namespace tyne::command {
namespace {

namespace fs = std::filesystem;

fs::path draft_path(const NewFile& file) { return fs::path(file.path) += to_text(".", getpid(), ".tmp"); }

Error cannot_write(const NewFile& file, std::string_view cause) {
  return fail("Cannot write the file ", file.path.string(), ": ", cause);
}

Status write_draft(const NewFile& file) {
  std::error_code ignored;
  if (const fs::file_status old = fs::status(file.path, ignored); fs::exists(old) && !fs::is_regular_file(old)) {
    return cannot_write(file, "it exists, and is not a regular file");
  }
  std::FILE* const stream = std::fopen(draft_path(file).c_str(), "wbx");
  if (stream == nullptr) return cannot_write(file, std::generic_category().message(errno));
  const bool written = std::fwrite(file.contents.data(), 1, file.contents.size(), stream) == file.contents.size() &&
                       std::fflush(stream) == 0 && fsync(fileno(stream)) == 0;
  const int write_error = errno;
  const bool closed = std::fclose(stream) == 0;
  if (!written || !closed) return cannot_write(file, std::generic_category().message(written ? errno : write_error));
  return {};
}

Status write_and_rename(std::span<const NewFile> files) {
  for (const NewFile& file : files) TYNE_TRY(write_draft(file));
  for (const NewFile& file : files) {
    std::error_code error;
    fs::rename(draft_path(file), file.path, error);
    if (error) return cannot_write(file, error.message());
  }
  return {};
}

}  // namespace

Status replace_files(std::span<const NewFile> files) {
  Status status = write_and_rename(files);
  if (!status) {
    std::error_code ignored;
    for (const NewFile& file : files) fs::remove(draft_path(file), ignored);
  }
  return status;
}

}  // namespace tyne::command
