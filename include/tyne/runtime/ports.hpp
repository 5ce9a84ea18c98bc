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

/// The most names that an error lists.
inline constexpr std::size_t most_listed = 32;

struct PortName {
  std::string_view tensor{};
  std::string_view in_signature{};  ///< empty if the model has no signature
};

/// An input or output: a view of its values inside the model, with its name.
class Port : public AnyView {
 public:
  Port(PortName name, const AnyView& view) : AnyView(view), name_(name) {}

  [[nodiscard]] std::string_view name() const { return name_.tensor; }
  [[nodiscard]] std::string_view signature_name() const { return name_.in_signature; }

 private:
  PortName name_;
};

template <class P>
concept NamedPort = requires(const P port) {
  { port.name() } -> std::convertible_to<std::string_view>;
  { port.signature_name() } -> std::convertible_to<std::string_view>;
};

/// A position, a name in the model's signature, or a tensor's name.
class PortKey {
 public:
  PortKey(std::integral auto position) : key_(static_cast<std::int64_t>(position)) {}
  template <std::convertible_to<std::string_view> Name>
  PortKey(const Name& name) : key_(std::string_view(name)) {}

  /// The position among `ports`. `role` is for the message.
  template <NamedPort Named>
  Result<std::size_t> find(std::span<const Named> ports, std::string_view role) const {
    if (const auto* const position = std::get_if<std::int64_t>(&key_)) {
      if (*position >= 0 && std::cmp_less(*position, ports.size())) return static_cast<std::size_t>(*position);
      return fail("there is no ", role, " ", *position, ": the model has ", ports.size());
    }
    const std::string_view name = *std::get_if<std::string_view>(&key_);
    auto found = name.empty() ? ports.end() : std::ranges::find(ports, name, &Named::signature_name);
    if (found == ports.end()) found = std::ranges::find(ports, name, &Named::name);
    if (found != ports.end()) return static_cast<std::size_t>(found - ports.begin());
    Error error = fail("there is no ", role, " '", name, "': the model has");
    for (const Named& port : ports.first(std::min(ports.size(), most_listed))) {
      append(error.text, &port == ports.data() ? " '" : ", '", port.name(), "'");
      if (!port.signature_name().empty()) append(error.text, " or '", port.signature_name(), "'");
    }
    return error;
  }

 private:
  std::variant<std::int64_t, std::string_view> key_;
};

}  // namespace tyne
