// Operators that give the positions of the largest or smallest values. Among equals the first wins.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "tyne/ops/along_axes.hpp"
#include "tyne/ops/call.hpp"
#include "tyne/ops/domain.hpp"

namespace tyne::ops {

enum class Extreme : std::uint8_t { max, min };

/// Drops the axis. A NaN wins if it comes first, and never otherwise.
struct ArgExtreme {
  static constexpr Arity arity{};

  int axis = -1;
  Extreme kind = Extreme::max;

  [[nodiscard]] constexpr std::string_view name() const { return kind == Extreme::max ? "arg_max" : "arg_min"; }

  void describe(auto&& field) const { field("axis", axis); }

  TYNE_WHEN_USED
  constexpr Status infer(Inputs inputs, Outputs outputs) const {
    const Shape& input = inputs[0].shape;
    TYNE_TRY(check_ordered(inputs[0]));
    TYNE_TRY(check_axis(axis, input));
    if (outputs[0].type != DataType::int32 && outputs[0].type != DataType::int64) {
      return fail("the positions must be int32 or int64, not ", outputs[0].type);
    }
    outputs[0].shape = without_axis(input, from_start(axis, input));
    return {};
  }

  TYNE_WHEN_USED
  void reference(const Call& call) const {
    const AroundAxis layout = AroundAxis::of(call.input().shape, axis);
    with_ordered(call.input().type, [&]<class T> {
      for (std::ptrdiff_t at = 0; at < layout.blocks * layout.run; ++at) {
        const T* const values = call.in<T>() + at / layout.run * layout.extent * layout.run + at % layout.run;
        T best = values[0];
        int position = 0;
        for (int index = 1; index < layout.extent; ++index) {
          const T value = values[index * layout.run];
          if (kind == Extreme::max ? value > best : value < best) {
            best = value;
            position = index;
          }
        }
        set_integer(call.out<void>(), call.output().type, at, position);
      }
    });
  }

  TYNE_WHEN_USED
  [[nodiscard]] constexpr kernels::Kernel kernel(const Site& site, const simd::Traits& /*target*/) const {
    const auto [rows, length, run] = AroundAxis::of(site.input().shape, axis);
    const DataType type = site.input().type;
    if (run > 1 || length > kernels::ArgExtreme::longest || !(site.is_float() || is_8_bit(type))) return {};
    return kernels::ArgExtreme{rows, length, type, site.output().type, kind == Extreme::max ? 1.0F : -1.0F};
  }
};

/// The positions along the last axis of the largest values, largest first. NaN comes last.
struct TopK {
  static constexpr std::string_view name = "top_k";
  static constexpr Arity arity{};

  int count = 1;

  void describe(auto&& field) const { field("count", count); }

  TYNE_WHEN_USED
  constexpr Status infer(Inputs inputs, Outputs outputs) const {
    const Shape& input = inputs[0].shape;
    const DataType type = outputs[0].type;
    TYNE_TRY(check_ordered(inputs[0]));
    TYNE_TRY(check_axis(-1, input));
    if (count < 1 || count > input.back()) return fail("cannot take ", count, " from each row of ", input);
    if (type != DataType::int16 && type != DataType::int32 && type != DataType::int64) {
      return fail("the positions must be int16, int32 or int64, not ", type);
    }
    if (input.back() - 1 > code_range(type).high) return fail(type, " cannot hold the positions in ", input);
    outputs[0].shape = input;
    outputs[0].shape[input.rank - 1] = count;
    return check_size({DataType::int32, {count}});
  }

  [[nodiscard]] constexpr kernels::Needs reference_needs(const Site& /*site*/) const {
    return {.scratch_bytes = count * sizeof(int)};
  }

  TYNE_WHEN_USED
  void reference(const Call& call) const {
    const int length = call.input().shape.back();
    auto* const best = reinterpret_cast<int*>(call.scratch);
    for (std::ptrdiff_t row = 0, rows = call.input().size() / length; row < rows; ++row) {
      with_ordered(call.input().type, [&]<class T> { select(call.in<T>() + row * length, length, best); });
      for (int place = 0; place < count; ++place)
        set_integer(call.out<void>(), call.output().type, row * count + place, best[place]);
    }
  }

 private:
  /// A heap holds the best so far, with the worst of them on top.
  template <Storage T>
  void select(const T* row, int length, int* best) const {
    const auto precedes = [row](int a, int b) {
      if constexpr (std::same_as<T, float>) {
        if (std::isnan(row[a]) != std::isnan(row[b])) return std::isnan(row[b]);
      }
      return row[a] > row[b] || (!(row[a] < row[b]) && a < b);
    };
    for (int index = 0; index < count; ++index) best[index] = index;
    std::make_heap(best, best + count, precedes);
    for (int index = count; index < length; ++index) {
      if (!precedes(index, best[0])) continue;
      std::pop_heap(best, best + count, precedes);
      best[count - 1] = index;
      std::push_heap(best, best + count, precedes);
    }
    std::sort_heap(best, best + count, precedes);
  }
};

}  // namespace tyne::ops
