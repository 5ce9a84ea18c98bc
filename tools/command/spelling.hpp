// Operators as the typed API writes them.
#pragma once

#include <string>
#include <vector>

#include "tyne/ops/operator.hpp"

namespace tyne::command {

struct Use {
  std::vector<std::string> operands;
  std::string output;  ///< the element type
  bool keeps_element;  ///< which is then also the first operand's
};

/// The expression for one use of an operator.
Result<std::string> spell(const ops::Operator& op, const Use& use);

}  // namespace tyne::command
