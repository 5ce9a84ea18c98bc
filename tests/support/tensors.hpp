// Helpers for the tests of typed tensors.
#pragma once

#include <doctest/doctest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <ostream>
#include <string>
#include <string_view>
#include <vector>

#include "tyne/tensor/expressions.hpp"

namespace tyne::test {

/// Holds `first`, `first + 1` and so on.
template <Element E, int... Dims>
Tensor<E, Dims...> counting(E first, std::integral auto... dynamic_extents) {
  Tensor<E, Dims...> tensor = [&] {
    if constexpr (ConstantDims<Dims...>) {
      return Tensor<E, Dims...>{};
    } else {
      return Tensor<E, Dims...>(dynamic_extents...);
    }
  }();
  for (E& element : tensor) element = first++;
  return tensor;
}

template <Expression X>
std::vector<ElementOf<X>> elements(const X& x) {
  const auto tensor = evaluate(x);
  return {tensor.begin(), tensor.end()};
}

/// Runs `action` in a child process, which must abort with these words.
void check_stops(std::string_view words, auto&& action) {
  std::array<int, 2> ends{};
  REQUIRE(pipe(ends.data()) == 0);
  const pid_t child = fork();
  REQUIRE(child >= 0);
  if (child == 0) {
    dup2(ends[1], STDERR_FILENO);
    std::signal(SIGABRT, [](int) { _exit(SIGABRT); });
    action();
    _exit(0);
  }
  close(ends[1]);
  int status = 0;
  waitpid(child, &status, 0);
  std::array<char, 512> text{};
  const ssize_t length = read(ends[0], text.data(), text.size());
  const std::string message(text.data(), std::max<ssize_t>(length, 0));
  close(ends[0]);
  CHECK(WEXITSTATUS(status) == SIGABRT);
  CHECK_MESSAGE(message.find(words) != std::string::npos, message);
}

}  // namespace tyne::test
