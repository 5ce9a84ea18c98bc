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

struct ModelFile::Contents {
  AlignedBuffer bytes;
  tflite::File file;
};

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
  file.contents_ = std::make_shared<Contents>(Contents{std::move(bytes), *verified});
  return file;
}

TYNE_ENGINE_FUNCTION std::vector<std::string_view> ModelFile::signatures() const {
  return tflite::signature_keys(contents_->file);
}

TYNE_ENGINE_FUNCTION Result<std::vector<DeclaredInput>> ModelFile::inputs(std::string_view signature) const {
  const Result<tflite::Entry> entry = tflite::Entry::find(contents_->file, signature);
  if (!entry) return located(entry.error());
  Result<std::vector<DeclaredInput>> inputs = entry->inputs();
  if (!inputs) return located(inputs.error());
  return inputs;
}

TYNE_ENGINE_FUNCTION Result<OwningGraph> ModelFile::read(const Request& request, const Options& options,
                                                         std::span<const Shape> shapes) const {
  Result<OwningGraph> source = tflite::read(contents_->file, request, options, shapes);
  if (!source) return located(source.error());
  source->keep_alive.push_back(contents_);
  return source;
}

TYNE_ENGINE_FUNCTION Result<Model> ModelFile::load(const Options& options, const Request& request) const {
  Model::Replanner plan = [file = *this, options,
                           request](std::span<const Shape> shapes) -> Result<std::shared_ptr<const detail::Program>> {
    Result<OwningGraph> source = file.read(request, options, shapes);
    TYNE_TRY(source);
    auto program = detail::make_program(*std::move(source), options);
    if (!program) return file.located(program.error());
    return program;
  };
  auto program = plan({});
  TYNE_TRY(program);
  Result<Model> model = Model::instantiate(*std::move(program), std::move(plan));
  if (!model) return located(model.error());
  return model;
}

// NOLINTEND(misc-definitions-in-headers)

}  // namespace tyne
