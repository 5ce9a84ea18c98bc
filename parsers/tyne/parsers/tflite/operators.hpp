// TensorFlow Lite's operators as Tyne's.
#pragma once

#include <array>
#include <memory>
#include <span>

#include "tyne/parsers/tflite/convert/constants.hpp"
#include "tyne/parsers/tflite/convert/control_flow.hpp"
#include "tyne/parsers/tflite/convert/elementwise.hpp"
#include "tyne/parsers/tflite/convert/lookups.hpp"
#include "tyne/parsers/tflite/convert/movement.hpp"
#include "tyne/parsers/tflite/convert/recurrent.hpp"
#include "tyne/parsers/tflite/convert/slices.hpp"
#include "tyne/parsers/tflite/convert/statistics.hpp"
#include "tyne/parsers/tflite/convert/variables.hpp"
#include "tyne/parsers/tflite/convert/weighted.hpp"

namespace tyne::tflite {

inline constexpr auto all_rules = std::to_array<std::span<const Rule>>(
    {convert::constant_rules, convert::control_flow_rules, convert::elementwise_rules, convert::lookup_rules,
     convert::movement_rules, convert::recurrent_rules, convert::slice_rules, convert::statistics_rules,
     convert::variable_rules, convert::weighted_rules});

namespace convert {

inline void users_own(Source& source) {
  const Context& context = source.scope().draft().context;
  const std::string_view name = text_of(context.file.opcode(source.operation()).custom_name());
  const std::span<const std::byte> attributes = source.custom_bytes();
  if (source.failed()) return;
  const auto routine = source.take(context.request.custom_operators.find(name)->second(attributes));
  if (routine == nullptr) return source.refuse("no routine was made for it");
  source.emit(ops::External{&source.builder().keep(routine)});
}

}  // namespace convert

/// Null for an unsupported operator.
inline Converter converter_for(const format::Opcode& opcode, const Request& request) {
  const format::Builtin builtin = builtin_of(opcode);
  const std::string_view custom_name = builtin == format::Builtin::CUSTOM ? text_of(opcode.custom_name()) : "";
  if (builtin == format::Builtin::CUSTOM && request.custom_operators.contains(custom_name)) return convert::users_own;
  for (const std::span<const Rule> rules : all_rules) {
    for (const Rule& rule : rules) {
      if (rule.builtin == builtin && rule.custom_name == custom_name) return rule.convert;
    }
  }
  return nullptr;
}

}  // namespace tyne::tflite
