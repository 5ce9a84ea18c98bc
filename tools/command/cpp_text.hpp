// Values and names as C++ source. Whatever comes from a model passes through here.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

namespace tyne::command {

/// A literal that reads back as exactly this float.
std::string float_literal(float value);

/// String literals of printable ASCII, on lines of their own unless they are short.
std::string string_literal(std::span<const std::byte> bytes);
std::string string_literal(std::string_view text);

/// Whether a header can use it for a namespace.
bool is_usable_name(std::string_view name);

/// The nearest usable name.
std::string to_name(std::string_view text);

}  // namespace tyne::command
