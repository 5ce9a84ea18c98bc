// IF, WHILE and variables.
#include <algorithm>
#include <vector>

#include "support/allocations.hpp"
#include "support/checks.hpp"
#include "support/sketch.hpp"
#include "tyne/parsers/load.hpp"

namespace tyne::test {
namespace {

using enum format::Builtin;
using format::Type::Bool, format::Type::Int32, format::Type::Resource;

const Sketch::Tensor number{{1}};
const Sketch::Tensor counter{{1}, Int32};
const Sketch::Tensor verdict{{1}, Bool};
const Sketch::Tensor handle{{}, Resource};

Sketch::Operation branch(const Indices& inputs, const Indices& outputs, int when_true, int when_false) {
  return {IF, inputs, outputs, attributes(format::CreateIf, when_true, when_false)};
}
Sketch::Operation loop(const Indices& inputs, const Indices& outputs) {
  return {WHILE, inputs, outputs, attributes(format::CreateWhile, 1, 2)};
}
Sketch::Operation variable(const char* name, int tensor) {
  return {VAR_HANDLE, {}, {tensor}, attributes(format::CreateVariableNameDirect, "", name)};
}

Sketch::Graph with_constant(format::Builtin code, float value, const Sketch::Tensor& result = number) {
  return {{number, floats({1}, {value}), result}, {{code, {0, 1}, {2}}}};
}

float run(Model& model, float input) { return static_cast<float>(must(model.run(Tensor<float, 1>{input}))[0].real(0)); }

std::string operators_of(const Model& model) {
  std::string names;
  for (const Step& step : model.schedule().steps) {
    if (step.role == Step::Role::runs) names += to_text(names.empty() ? "" : " ", ops::name_of(step.op));
  }
  return names;
}

/// Doubles a number for as long as it is below 100.
Sketch doubling() {
  return {{{{number, number}, {loop({0}, {1})}}, with_constant(LESS, 100, verdict), with_constant(MUL, 2)}};
}

/// As Keras writes a recurrent layer: each round multiplies by a matrix, and puts the result into a list by cutting
/// the list at the counter. The arguments are the counter, the state and the list.
Sketch recurrence(int rounds) {
  const Sketch::Tensor row{{1, 2}};
  const Sketch::Tensor pair{{2}, Int32};
  const Sketch::Graph main{
      {row, integers({1}, {0}), floats({rounds, 2}, std::vector<float>(2 * rounds)), counter, row, row},
      {loop({1, 0, 2}, {3, 4, 5})}};
  const Sketch::Graph condition{
      {counter, row, row, integers({1}, {rounds}), verdict}, {{LESS, {0, 3}, {4}}}, {0, 1, 2}};
  const Sketch::Graph body{
      {counter, row, row, integers({1}, {1}), counter, floats({2, 2}, {1, 1, 0, 1}), row, integers({1}, {0}),
       integers({1}, {-1}), integers({2}, {0, 0}), pair, row, pair, integers({2}, {-1, -1}), row, row},
      {{ADD, {0, 3}, {4}},
       {FULLY_CONNECTED, {1, 5}, {6}},
       {CONCATENATION, {0, 8}, {10}},
       {SLICE, {2, 9, 10}, {11}},
       {CONCATENATION, {4, 7}, {12}},
       {SLICE, {2, 12, 13}, {14}},
       {CONCATENATION, {11, 6, 14}, {15}}},
      {0, 1, 2},
      {4, 6, 15}};
  return {{main, condition, body}};
}

}  // namespace

TEST_CASE("a branch runs one side") {
  const Sketch::Graph main{{number, floats({1}, {0}), verdict, number},
                           {{LESS, {0, 1}, {2}}, branch({2, 0}, {3}, 1, 2)}};
  // Dividing integers by zero is a fault, which only the side that runs can have.
  const Sketch::Graph dividing{{number, counter, integers({1}, {12}), counter, number},
                               {{CAST, {0}, {1}}, {DIV, {2, 1}, {3}}, {CAST, {3}, {4}}}};
  Model model = must(load(Sketch{{main, dividing, with_constant(ADD, 1)}}.write()));
  CHECK(run(model, -4) == -3);
  CHECK(run(model, 0) == 1);
  check_refused(model.run(Tensor<float, 1>{-0.5}), "if 't3': ");
  CHECK(run(model, 5) == 6);

  const Sketch::Graph widening{{number, number}, {{CONCATENATION, {0, 0}, {1}}}};
  check_refused(load(Sketch{{main, widening, dividing}}.write()), "can be float32[2] or float32[1]");
  check_refused(load(Sketch{{main, dividing}}.write()), "there is no subgraph 2");
}

TEST_CASE("a branch whose condition is known leaves nothing behind") {
  const Sketch::Graph main{{number, {{1}, Bool, {2}}, number}, {branch({1, 0}, {2}, 1, 7)}};
  Model model = must(load(Sketch{{main, with_constant(MUL, 3)}}.write()));
  CHECK(operators_of(model) == "mul");
  CHECK(run(model, 2) == 6);
}

TEST_CASE("a loop runs until its condition fails, or its limit") {
  Model model = must(load(doubling().write(), {.limits = {.loop_iterations = 6}}));
  CHECK(run(model, 3) == 192);
  CHECK(run(model, 500) == 500);
  bool ran = false;
  CHECK(allocations_in([&] { ran = static_cast<bool>(model.run(Tensor<float, 1>{3})); }) == 0);
  CHECK(ran);
  check_refused(model.run(Tensor<float, 1>{1}), "while 't1': the run is over its limit of loop iterations");
}

TEST_CASE("a counted loop unrolls, shares its packed weights and joins its results once") {
  Model model = must(load(recurrence(4).write()));
  CHECK(operators_of(model) == "dense dense dense dense concat");
  CHECK(std::ranges::count_if(model.schedule().steps, &Step::is_twin) == 3);
  CHECK(values_of<float>(must(model.run(Tensor<float, 1, 2>{1, 2}))[0]) == std::vector<float>{3, 2, 5, 2, 7, 2, 9, 2});
}

TEST_CASE("a loop that is too long to unroll goes on as it runs") {
  const Sketch::Graph main{{number, integers({1}, {0}), counter, number}, {loop({1, 0}, {2, 3})}};
  const Sketch::Graph condition{{counter, number, integers({1}, {500}), verdict}, {{LESS, {0, 2}, {3}}}, {0, 1}};
  const Sketch::Graph body{{counter, number, integers({1}, {1}), floats({1}, {2}), counter, number},
                           {{ADD, {0, 2}, {4}}, {ADD, {1, 3}, {5}}},
                           {0, 1},
                           {4, 5}};
  Model model = must(load(Sketch{{main, condition, body}}.write(), {.limits = {.nodes = 100}}));
  CHECK(operators_of(model).ends_with("add while"));
  CHECK(run(model, 1) == 1001);
}

TEST_CASE("a subgraph that calls itself is refused") {
  const Sketch::Graph main{{number, {{1}, Bool, {1}}, number}, {branch({1, 0}, {2}, 0, 0)}};
  check_refused(load(Sketch{{main}}.write()), "nest more than 16 deep");
  Sketch::Graph twice = main;
  twice.tensors.push_back(number);
  twice.operations.push_back(branch({1, 2}, {3}, 0, 0));
  check_refused(load(Sketch{{twice}}.write(), {.limits = {.nesting = 3}}), "nest more than 3 deep");
}

TEST_CASE("variables start from CALL_ONCE, carry over, and reset") {
  // Returns a, as (a, b) becomes (b, a + x).
  const Sketch::Graph main{{number, handle, handle, number, number, number},
                           {{CALL_ONCE, {}, {}, attributes(format::CreateCallOnce, 1)},
                            variable("a", 1),
                            variable("b", 2),
                            {READ_VARIABLE, {1}, {5}},
                            {READ_VARIABLE, {2}, {3}},
                            {ADD, {5, 0}, {4}},
                            {ASSIGN_VARIABLE, {1, 3}, {}},
                            {ASSIGN_VARIABLE, {2, 4}, {}}}};
  const Sketch::Graph start{{handle, floats({1}, {10})}, {variable("a", 0), {ASSIGN_VARIABLE, {0, 1}, {}}}, {}, {}};
  for (const Planning planning : {Planning::speed, Planning::least_ram}) {
    Model model = must(load(Sketch{{main, start}}.write(), {.planning = planning}));
    for (int round = 0; round < 2; ++round) {
      for (const float expected : {10, 0, 11, 1, 12}) CHECK(run(model, 1) == expected);
      Model clone = must(model.clone());
      CHECK(run(clone, 1) == 10);
      model.reset();
    }
  }
}

TEST_CASE("a variable that no run changes is a constant, even one that CALL_ONCE only reads") {
  const Sketch::Graph main{{number, handle, number, number},
                           {{CALL_ONCE, {}, {}, attributes(format::CreateCallOnce, 1)},
                            variable("a", 1),
                            {READ_VARIABLE, {1}, {2}},
                            {SUB, {2, 0}, {3}}}};
  const Sketch::Graph start{{handle, number}, {variable("a", 0), {READ_VARIABLE, {0}, {1}}}, {}, {}};
  Model model = must(load(Sketch{{main, start}}.write()));
  CHECK(operators_of(model) == "sub");
  CHECK(run(model, 3) == -3);
}

TEST_CASE("a branch can assign to a variable") {
  const Sketch::Graph main{{number, handle, number, verdict, number, number},
                           {variable("largest", 1),
                            {READ_VARIABLE, {1}, {2}},
                            {LESS, {2, 0}, {3}},
                            branch({3, 0, 1}, {4}, 1, 2),
                            {READ_VARIABLE, {1}, {5}}}};
  const Sketch::Graph assigning{{number, handle}, {{ASSIGN_VARIABLE, {1, 0}, {}}}, {0, 1}, {0}};
  const Sketch::Graph idle{{number, handle}, {}, {0, 1}, {0}};
  Model model = must(load(Sketch{{main, assigning, idle}}.write()));
  CHECK(run(model, 3) == 3);
  CHECK(run(model, 2) == 3);
  CHECK(run(model, 5) == 5);
}

}  // namespace tyne::test
