// The best target that the compiler's flags allow, unless TYNE_PLAIN_TARGET is Portable or Scalar.
#pragma once

#ifdef TYNE_PLAIN_TARGET
#include "tyne/simd/portable.hpp"
#define TYNE_NATIVE_TARGET TYNE_PLAIN_TARGET
#elif defined(__AVX512BW__) && defined(__AVX512DQ__) && defined(__AVX512VL__)
#ifdef __AVX512VNNI__
#include "tyne/simd/avx512_vnni.hpp"
#define TYNE_NATIVE_TARGET Avx512Vnni
#else
#include "tyne/simd/avx512.hpp"
#define TYNE_NATIVE_TARGET Avx512
#endif
#elif defined(__AVXVNNI__) && defined(__FMA__)
#include "tyne/simd/avx_vnni.hpp"
#define TYNE_NATIVE_TARGET AvxVnni
#elif defined(__AVX2__) && defined(__FMA__)
#include "tyne/simd/avx2.hpp"
#define TYNE_NATIVE_TARGET Avx2
#elif defined(__x86_64__) && defined(__SSE2__)
#include "tyne/simd/sse2.hpp"
#define TYNE_NATIVE_TARGET Sse2
#elif defined(__aarch64__) && defined(__ARM_FEATURE_DOTPROD) && defined(__ARM_FEATURE_MATMUL_INT8)
#include "tyne/simd/neon_i8mm.hpp"
#define TYNE_NATIVE_TARGET NeonI8mm
#elif defined(__aarch64__) && defined(__ARM_FEATURE_DOTPROD)
#include "tyne/simd/neon_dot.hpp"
#define TYNE_NATIVE_TARGET NeonDot
#elif defined(__aarch64__) && defined(__ARM_NEON)
#include "tyne/simd/neon.hpp"
#define TYNE_NATIVE_TARGET Neon
#elif defined(__ARM_NEON)
#include "tyne/simd/neon.hpp"
#define TYNE_NATIVE_TARGET NeonV7
#elif defined(__ARM_FEATURE_MVE)
#include "tyne/simd/helium.hpp"
#define TYNE_NATIVE_TARGET Helium
#elif defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M' && defined(__ARM_FEATURE_DSP)
#include "tyne/simd/dsp.hpp"
#define TYNE_NATIVE_TARGET Dsp
#elif defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M'
#include "tyne/simd/portable.hpp"
#define TYNE_NATIVE_TARGET Scalar
#else
#include "tyne/simd/portable.hpp"
#define TYNE_NATIVE_TARGET Portable
#endif

namespace tyne::simd {

using Native = TYNE_NATIVE_TARGET;

}  // namespace tyne::simd

#undef TYNE_NATIVE_TARGET
