// Asks the processor which targets it can run.
#include "tyne/runtime/targets.hpp"

#include <algorithm>
#include <array>
#include <string_view>
#include <vector>

#include "tables.hpp"

#if (defined(__aarch64__) || defined(__arm__)) && defined(__linux__)
#include <sys/auxv.h>
#endif

namespace tyne {

namespace simd {
struct Scalar;
struct Portable;
struct Sse2;
struct Avx2;
struct AvxVnni;
struct Avx512;
struct Avx512Vnni;
struct NeonV7;
struct Neon;
struct NeonDot;
struct NeonI8mm;
}  // namespace simd

namespace {

using Tables = std::vector<const kernels::Table*>;

constexpr bool is_built(std::string_view name) {
  constexpr auto built = std::to_array<std::string_view>({TYNE_BUILT_TARGETS});
  return std::ranges::find(built, name) != built.end();
}

template <class Target, const simd::Traits& Described>
void add(Tables& tables, bool is_supported = true) {
  if constexpr (is_built(Described.name)) {
    if (is_supported) tables.push_back(&engine::table_of<Target>());
  }
}

}  // namespace

Tables available_targets() {
  Tables tables;
#ifdef __x86_64__
  __builtin_cpu_init();
  const bool has_avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
  const bool has_avx512 = has_avx2 && __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
                          __builtin_cpu_supports("avx512vl");
  add<simd::Avx512Vnni, simd::avx512_vnni>(tables, has_avx512 && __builtin_cpu_supports("avx512vnni"));
  add<simd::Avx512, simd::avx512>(tables, has_avx512);
  add<simd::AvxVnni, simd::avx_vnni>(tables, has_avx2 && __builtin_cpu_supports("avxvnni"));
  add<simd::Avx2, simd::avx2>(tables, has_avx2);
  add<simd::Sse2, simd::sse2>(tables);
#elifdef __aarch64__
#ifdef __linux__
  const bool has_dot = (getauxval(AT_HWCAP) & HWCAP_ASIMDDP) != 0 && (getauxval(AT_HWCAP) & HWCAP_ASIMDHP) != 0;
  add<simd::NeonI8mm, simd::neon_i8mm>(tables, has_dot && (getauxval(AT_HWCAP2) & HWCAP2_I8MM) != 0);
  add<simd::NeonDot, simd::neon_dot>(tables, has_dot);
#endif
  add<simd::Neon, simd::neon>(tables);
#elif defined(__arm__) && defined(__linux__)
  add<simd::NeonV7, simd::neon_v7>(tables, (getauxval(AT_HWCAP) & HWCAP_ARM_NEON) != 0);
#endif
  add<simd::Portable, simd::portable>(tables);
  add<simd::Scalar, simd::scalar>(tables);
  return tables;
}

}  // namespace tyne
