// Counts calls of operator new.
#pragma once

#include <cstddef>

namespace tyne::test {

std::size_t allocations_so_far();

std::size_t allocations_in(auto&& action) {
  const std::size_t before = allocations_so_far();
  action();
  return allocations_so_far() - before;
}

}  // namespace tyne::test
