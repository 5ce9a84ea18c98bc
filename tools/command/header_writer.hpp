// A graph as a header of the typed API.
#pragma once

#include <optional>
#include <string>

#include "ahead_of_time.hpp"

namespace tyne::command {

struct HeaderSettings {
  std::string name;  ///< of the namespace
  std::optional<simd::Traits> target;
  std::optional<Planning> planning;  ///< otherwise the target's default
  Limits limits;
};

/// For a graph that has been through `evaluate_constants`.
Result<std::string> write_header(const OwningGraph& source, const HeaderSettings& settings);

}  // namespace tyne::command
