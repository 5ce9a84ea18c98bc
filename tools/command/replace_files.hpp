// Writes files so that a failure leaves the old ones whole.
#pragma once

#include <filesystem>
#include <span>
#include <string>

#include "tyne/tensor/result.hpp"

namespace tyne::command {

struct NewFile {
  std::filesystem::path path;
  std::string contents;
};

/// Nothing is replaced until every file has been written in full.
Status replace_files(std::span<const NewFile> files);

}  // namespace tyne::command
