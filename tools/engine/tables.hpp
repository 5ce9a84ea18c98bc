// The kernel tables of the compiled engine. Naming a target here needs none of its instructions.
#pragma once

#include "tyne/kernels/table.hpp"

namespace tyne::simd {
struct Scalar;
struct Portable;
struct Avx2;
struct Avx512Vnni;
struct NeonDot;
}  // namespace tyne::simd

namespace tyne::engine {

/// Call it only on a processor that has the target's instructions.
template <class Target>
const kernels::Table& table_of();

template <>
const kernels::Table& table_of<simd::Scalar>();
template <>
const kernels::Table& table_of<simd::Portable>();
template <>
const kernels::Table& table_of<simd::Avx2>();
template <>
const kernels::Table& table_of<simd::Avx512Vnni>();
template <>
const kernels::Table& table_of<simd::NeonDot>();

}  // namespace tyne::engine
