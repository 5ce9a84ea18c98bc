// The table in docs/operators.md comes from what the operators accept. TYNE_WRITE_DOCS=1 rewrites it.
#include <array>
#include <cstdlib>
#include <fstream>
#include <map>
#include <set>
#include <sstream>
#include <string>

#include "examples/example.hpp"
#include "support/checks.hpp"
#include "tyne/parsers/tflite/operators.hpp"

namespace tyne::test {
namespace {

using enum DataType;
constexpr std::array all_types{float32, float16, bfloat16, int8, uint8, int16, int32, int64, boolean};

struct Row {
  std::set<DataType> accepted;
  std::set<DataType> tuned;
  std::set<std::string> in_tflite;
};

using Rows = std::map<std::string, Row, std::less<>>;

bool has_kernel(const Example& example, const TensorInfo& output) {
  std::vector<TensorInfo> inputs(example.inputs.size());
  std::ranges::transform(example.inputs, inputs.begin(), &AnyTensor::info);
  const std::vector<TensorInfo> outputs(example.outputs, output);
  const auto choose = [&](const auto& op) { return ops::choose_kernel(op, {inputs, outputs}, simd::neon_dot); };
  return kernels::is_tuned(std::visit(choose, example.op)) || std::holds_alternative<ops::Reshape>(example.op);
}

/// Returns the alternatives of ops::Operator that were drawn.
std::set<std::size_t> add_types(Rows& rows) {
  constexpr int draws = 40;
  const std::array<Shape, 7> shapes{{{6}, {2, 6}, {1, 4, 6}, {2, 2, 4}, {1, 6, 2, 4}, {6, 2, 2, 6}, {1, 2, 2, 2, 2}}};
  Random random(1);
  std::set<std::size_t> alternatives;
  for (const Drawer& draw : all_drawers()) {
    for (const DataType type : all_types) {
      for (std::size_t round = 0; round < draws * shapes.size(); ++round) {
        const std::optional<Example> example =
            draw(random, random.tensor(random.info(type, shapes[round % shapes.size()])));
        const std::optional<TensorInfo> output = example ? output_of(*example) : std::nullopt;
        if (!example || !output) continue;
        Row& row = rows[to_text(ops::name_of(example->op))];
        row.accepted.insert(type);
        if (has_kernel(*example, *output)) row.tuned.insert(type);
        alternatives.insert(example->op.index());
      }
    }
  }
  return alternatives;
}

/// Returns those that become no operator.
std::set<std::string> add_formats(Rows& rows) {
  std::set<std::string> others;
  for (const std::span<const tflite::Rule> rules : tflite::all_rules) {
    for (const tflite::Rule& rule : rules) {
      const std::string name = to_text(rule.custom_name.empty() ? EnumNameBuiltin(rule.builtin) : rule.custom_name);
      if (rule.becomes.empty()) others.insert(name);
      std::istringstream words(to_text(rule.becomes));
      for (std::string op; words >> op;) {
        REQUIRE_MESSAGE(rows.contains(op), name, " becomes '", op, "', of which there is no example");
        rows[op].in_tflite.insert(name);
      }
    }
  }
  return others;
}

template <Printable Item>
std::string listed(const std::set<Item>& items) {
  std::string text;
  for (const Item& item : items) text += to_text(text.empty() ? "" : ", ", item);
  return text;
}

std::string table() {
  const std::set<DataType> any(all_types.begin(), all_types.end());
  Rows rows{{"custom", {any, {}, {"any custom operator"}}}, {"if", {any, any, {}}}, {"while", {any, any, {}}}};
  // All but Custom and External.
  CHECK(add_types(rows).size() == std::variant_size_v<ops::Operator> - 2);
  const std::set<std::string> others = add_formats(rows);
  std::string text = "| Operator | Input types | With a `cpu` kernel | TensorFlow Lite |\n| --- | --- | --- | --- |\n";
  for (const auto& [name, row] : rows) {
    text += to_text("| `", name, "` | ", row.accepted == any ? "any" : listed(row.accepted), " | ",
                    row.tuned == row.accepted ? "all" : listed(row.tuned), " | ", listed(row.in_tflite), " |\n");
  }
  return text + to_text("| resolved on load | | | ", listed(others), " |\n");
}

}  // namespace

TEST_CASE("docs/operators.md lists what the operators accept") {
  std::ostringstream stream;
  stream << std::ifstream(TYNE_OPERATORS_PAGE).rdbuf();
  std::string page = stream.str();
  const std::size_t start = page.find("| Operator |");
  REQUIRE(start != std::string::npos);
  const std::size_t length = page.find("\n\n", start) + 1 - start;
  if (std::getenv("TYNE_WRITE_DOCS") != nullptr) {
    std::ofstream(TYNE_OPERATORS_PAGE) << page.replace(start, length, table());
  } else {
    CHECK(page.substr(start, length) == table());
  }
}

}  // namespace tyne::test
