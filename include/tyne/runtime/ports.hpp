// A model's inputs or outputs, by name or by position.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <variant>

#include "tyne/tensor/any_tensor.hpp"
#include "tyne/tensor/result.hpp"

namespace tyne {

/// An input or output: a view of its values inside the model, with its name.
class Port : public AnyView {
 public:
  Port(std::string_view name, const AnyView& view) : AnyView(view), name_(name) {}

  [[nodiscard]] std::string_view name() const { return name_; }

 private:
  std::string_view name_;
};

/// A position or a name.
class PortKey {
 public:
  PortKey(std::integral auto position) : key_(static_cast<std::int64_t>(position)) {}
  template <std::convertible_to<std::string_view> Name>
  PortKey(const Name& name) : key_(std::string_view(name)) {}

  /// The position among `ports`. `role` is for the message.
  template <class Named>
    requires std::convertible_to<decltype(std::declval<const Named&>().name()), std::string_view>
  Result<std::size_t> find(std::span<const Named> ports, std::string_view role) const {
    if (const auto* const position = std::get_if<std::int64_t>(&key_)) {
      if (*position >= 0 && std::cmp_less(*position, ports.size())) return static_cast<std::size_t>(*position);
      return fail("there is no ", role, " ", *position, ": the model has ", ports.size());
    }
    const std::string_view name = *std::get_if<std::string_view>(&key_);
    const auto found = std::ranges::find(ports, name, &Named::name);
    if (found != ports.end()) return static_cast<std::size_t>(found - ports.begin());
    Error error = fail("there is no ", role, " '", name, "': the model has");
    for (const Named& port : ports) append(error.text, &port == ports.data() ? " '" : ", '", port.name(), "'");
    return error;
  }

 private:
  std::variant<std::int64_t, std::string_view> key_;
};

}  // namespace tyne
