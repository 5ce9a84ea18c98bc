#include <array>
#include <filesystem>

#include "commands.hpp"
#include "cpp_text.hpp"
#include "header_writer.hpp"
#include "replace_files.hpp"

namespace tyne::command {

Status compile(const Settings& settings) {
  std::error_code ignored;
  if (std::filesystem::equivalent(settings.model, settings.header, ignored)) {
    return fail("the header would replace the model, ", settings.model);
  }
  const Result<ModelFile> file = ModelFile::open(settings.model);
  TYNE_TRY(file);
  Result<OwningGraph> source = file->graph(settings.request, settings.options);
  TYNE_TRY(source);
  TYNE_TRY(evaluate_constants(*source, settings.options.limits));

  HeaderSettings header{settings.name, settings.target, settings.planning, settings.options.limits};
  if (header.name.empty()) header.name = to_name(std::filesystem::path(settings.header).stem().string());
  Result<std::string> text = write_header(*source, header);
  if (!text) return fail(settings.model, ": ", text.error());
  return replace_files(std::array{NewFile{settings.header, *std::move(text)}});
}

}  // namespace tyne::command
