// Loads a model from a file or from bytes.
#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tyne/parsers/request.hpp"
#include "tyne/runtime.hpp"

namespace tyne {

/// A model's bytes, for a caller who wants to look at its inputs before choosing their shapes.
class ModelFile {
 public:
  TYNE_ENGINE_FUNCTION static Result<ModelFile> open(const std::filesystem::path& path);
  /// Takes a copy, so the bytes may have any alignment and any lifetime.
  TYNE_ENGINE_FUNCTION static Result<ModelFile> copy(std::span<const std::byte> bytes);

  /// The keys of the model's entry points.
  [[nodiscard]] TYNE_ENGINE_FUNCTION std::vector<std::string_view> signatures() const;
  [[nodiscard]] TYNE_ENGINE_FUNCTION Result<std::vector<DeclaredInput>> inputs(std::string_view signature = {}) const;
  /// The graphs inside a branch or a loop are prepared here, with `options`.
  Result<OwningGraph> graph(const Request& request = {}, const Options& options = {}) const {
    return read(request, options, {});
  }

  TYNE_ENGINE_FUNCTION Result<Model> load(const Options& options = {}, const Request& request = {}) const;

 private:
  TYNE_ENGINE_FUNCTION static Result<ModelFile> verify(std::string origin, AlignedBuffer bytes);
  /// `shapes` is empty, or holds one for each input, which comes before the request.
  TYNE_ENGINE_FUNCTION Result<OwningGraph> read(const Request& request, const Options& options,
                                                std::span<const Shape> shapes) const;

  [[nodiscard]] Error located(const Error& error) const { return fail(origin_, ": ", error); }

  struct Contents;

  std::string origin_;
  std::shared_ptr<const Contents> contents_;
};

inline Result<Model> load(const std::filesystem::path& path, const Options& options = {}, const Request& request = {}) {
  const Result<ModelFile> file = ModelFile::open(path);
  TYNE_TRY(file);
  return file->load(options, request);
}

inline Result<Model> load(std::span<const std::byte> bytes, const Options& options = {}, const Request& request = {}) {
  const Result<ModelFile> file = ModelFile::copy(bytes);
  TYNE_TRY(file);
  return file->load(options, request);
}

}  // namespace tyne

#ifndef TYNE_COMPILED
#include "tyne/parsers/load_impl.hpp"
#endif
