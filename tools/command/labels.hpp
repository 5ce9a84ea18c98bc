// The names of a model's classes.
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>

#include "tyne/tensor/result.hpp"

namespace tyne::command {

struct Labels {
  std::map<std::size_t, std::string> names;
  bool numbered = false;  ///< by the file; otherwise by their lines

  /// The number itself for a class without a name.
  [[nodiscard]] std::string operator[](std::size_t index) const;
};

/// UTF-8 with a name on each line, or with every line like "7 train", "7: train" or "7,train".
Result<Labels> parse_labels(std::string_view text);

}  // namespace tyne::command
