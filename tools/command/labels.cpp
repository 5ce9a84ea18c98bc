#include "labels.hpp"

#include <algorithm>
#include <charconv>
#include <optional>
#include <vector>

namespace tyne::command {
namespace {

std::string_view trim(std::string_view text, std::string_view characters = " \t") {
  text.remove_prefix(std::min(text.find_first_not_of(characters), text.size()));
  return text.substr(0, text.find_last_not_of(" \t") + 1);
}

std::vector<std::string_view> split_lines(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find_first_of("\r\n"), text.size());
    lines.push_back(trim(text.substr(0, end)));
    text.remove_prefix(std::min(end + (text.substr(end).starts_with("\r\n") ? 2 : 1), text.size()));
  }
  while (!lines.empty() && lines.back().empty()) lines.pop_back();
  return lines;
}

/// Names can start with numbers too, as in "20 km/h", so the numbers must rise from 0 or 1.
std::optional<Labels> as_numbered(const std::vector<std::string_view>& lines) {
  Labels labels{.names = {}, .numbered = true};
  for (const std::string_view line : lines) {
    if (line.empty()) continue;
    std::size_t index = 0;
    const auto [end, error] = std::from_chars(line.begin(), line.end(), index);
    const std::string_view rest(end, line.end());
    const std::string_view name = trim(rest, " \t:,");
    const bool is_next = labels.names.empty() ? index <= 1 : index > labels.names.rbegin()->first;
    if (error != std::errc() || name.empty() || name.data() == rest.data() || !is_next) return std::nullopt;
    labels.names.emplace(index, name);
  }
  return labels;
}

}  // namespace

std::string Labels::operator[](std::size_t index) const {
  const auto found = names.find(index);
  return found != names.end() && !found->second.empty() ? found->second : to_text(index);
}

Result<Labels> parse_labels(std::string_view text) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  if (text.find('\0') != std::string_view::npos) return fail("the labels are not UTF-8 text; save them as that");
  const std::vector<std::string_view> lines = split_lines(text);
  if (lines.empty()) return fail("the file holds no labels");
  if (std::optional<Labels> numbered = as_numbered(lines)) return *std::move(numbered);
  Labels labels;
  for (const std::string_view line : lines) labels.names.emplace(labels.names.size(), line);
  return labels;
}

}  // namespace tyne::command
