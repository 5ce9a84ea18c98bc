// Asks the processor which targets it can run.
#include "tyne/runtime/targets.hpp"

#include <vector>

#include "tables.hpp"

#if defined(__aarch64__) && defined(__linux__)
#include <sys/auxv.h>
#endif

namespace tyne {

std::vector<const kernels::Table*> available_targets() {
  std::vector<const kernels::Table*> targets;
#if defined(__x86_64__)
  __builtin_cpu_init();
  if (__builtin_cpu_supports("avx512vnni") && __builtin_cpu_supports("avx512bw") &&
      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl")) {
    targets.push_back(&engine::table_of<simd::Avx512Vnni>());
  }
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
    targets.push_back(&engine::table_of<simd::Avx2>());
#elif defined(__aarch64__) && defined(__linux__)
  if ((getauxval(AT_HWCAP) & HWCAP_ASIMDDP) != 0) targets.push_back(&engine::table_of<simd::NeonDot>());
#endif
  targets.push_back(&engine::table_of<simd::Portable>());
  targets.push_back(&engine::table_of<simd::Scalar>());
  return targets;
}

}  // namespace tyne
