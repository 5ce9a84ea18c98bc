// The definitions of ModelFile.
#pragma once

#include <algorithm>
#include <memory>
#include <string>
#include <utility>

#include "tyne/parsers/load.hpp"  // NOLINT(misc-header-include-cycle): either may be included first
#include "tyne/parsers/read_file.hpp"
#include "tyne/parsers/tflite/reader.hpp"

namespace tyne {

// NOLINTBEGIN(misc-definitions-in-headers): inline, or included by one file of tyne::engine

TYNE_ENGINE_FUNCTION Result<ModelFile> ModelFile::open(const std::filesystem::path& path) {
  Result<AlignedBuffer> bytes = read_file(path);
  TYNE_TRY(bytes);
  return verify(path.string(), *std::move(bytes));
}

TYNE_ENGINE_FUNCTION Result<ModelFile> ModelFile::copy(std::span<const std::byte> bytes) {
  if (bytes.size() > max_file_bytes)
    return fail("the model has ", bytes.size(), " bytes, over the limit of ", max_file_bytes);
  Result<AlignedBuffer> aligned = AlignedBuffer::allocate(bytes.size());
  TYNE_TRY(aligned);
  std::ranges::copy(bytes, aligned->data());
  return verify("model in memory", *std::move(aligned));
}

TYNE_ENGINE_FUNCTION Result<ModelFile> ModelFile::verify(std::string origin, AlignedBuffer bytes) {
  ModelFile file;
  file.origin_ = std::move(origin);
  if (bytes.bytes().empty()) return file.located(fail("the file is empty"));
  if (!tflite::File::has_identifier(bytes.bytes())) {
    return file.located(fail("not a TensorFlow Lite model: it lacks the identifier TFL3"));
  }
  const Result<tflite::File> verified = tflite::File::verify(bytes.bytes());
  if (!verified) return file.located(verified.error());
  Result<std::vector<DeclaredInput>> inputs = tflite::declared_inputs(*verified);
  if (!inputs) return file.located(inputs.error());
  file.inputs_ = *std::move(inputs);
  file.bytes_ = std::make_shared<AlignedBuffer>(std::move(bytes));
  return file;
}

TYNE_ENGINE_FUNCTION Result<OwningGraph> ModelFile::graph(const Request& request) const {
  const tflite::File file = *tflite::File::verify(bytes_->bytes());
  Result<OwningGraph> source = tflite::Reader(file, request).read();
  if (!source) return located(source.error());
  source->keep_alive.push_back(bytes_);
  return source;
}

// NOLINTEND(misc-definitions-in-headers)

}  // namespace tyne
