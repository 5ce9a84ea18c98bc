// Operators that take indices as a tensor.
#pragma once

#include <array>
#include <cstdint>
#include <numeric>
#include <span>

#include "tyne/parsers/tflite/convert/movement.hpp"
#include "tyne/parsers/tflite/source.hpp"

namespace tyne::tflite::convert {

/// The same constant, as plain values of another type of the same size.
inline ValueId reinterpreted(Source& source, ValueId id, DataType type) {
  if (source.data(id) == nullptr) source.refuse("a quantised table must be a constant");
  if (source.failed()) return id;
  return source.take(source.builder().graph().add_constant({type, source.info(id).shape}, source.data(id)));
}

/// Only the rows that are asked for are turned into floats. Their codes are signed, and have no zero point.
inline void yield_real_rows(Source& source, ValueId table, ValueId rows) {
  const TensorInfo info = source.info(table);
  const Quantization& steps = info.quantization;
  if (!steps || (steps.per_axis() && steps.axis != 0))
    return source.refuse("the table needs one scale, or one for each row");
  const ValueId codes = source.add(ops::Gather{}, {reinterpreted(source, table, DataType::int8), rows});
  if (source.failed()) return;
  ValueId scales = source.scalar(steps.scale);
  if (steps.per_axis()) {
    Shape column{info.shape[0]};
    while (column.rank < info.shape.rank) column.push_back(1);
    const ValueId all =
        source.take(source.builder().graph().add_constant({DataType::float32, column}, steps.scales.data()));
    scales = source.add(ops::Gather{}, {all, rows});
  }
  source.emit(ops::Mul{}, {source.add(ops::Cast{}, {codes}, {DataType::float32}), scales});
}

inline void embedding_lookup(Source& source) {
  const ValueId rows = source.input(0);
  const ValueId table = source.input(1);
  if (is_8_bit(source.info(table).type) && source.result().type == DataType::float32)
    return yield_real_rows(source, table, rows);
  source.emit(ops::Gather{}, {table, rows});
}

inline void one_hot(Source& source) {
  const TensorInfo indices = source.info(source.input(0));
  const int axis = source.attributes<format::OneHot>().axis();
  const Shape widened = source.take(with_new_axis(indices.shape, axis));
  Shape line{source.integer(1, "depth")};
  for (int later = ops::from_start(axis, widened) + 1; !source.failed() && later < widened.rank; ++later)
    line.push_back(1);
  const auto count = [](auto values) { std::iota(values.begin(), values.end(), 0); };
  const ValueId classes = indices.type == DataType::int64 ? source.constant<std::int64_t>(line, {}, count)
                                                          : source.constant<std::int32_t>(line, {}, count);
  const ValueId is_hot = source.add(ops::Binary{ops::BinaryKind::equal},
                                    {source.reshape(source.input(0), widened), classes}, {DataType::boolean});
  source.emit(ops::Select{}, {is_hot, source.reshape(source.input(2), {}), source.reshape(source.input(3), {})});
}

inline void gather(Source& source) {
  const auto& table = source.attributes<format::Gather>();
  const ValueId data = source.input(0);
  if (source.is_empty(source.input(1)) && source.shape(0).rank == 1) {
    return source.yield(source.builder().add_empty({source.info(data).type, source.shape(1)}));
  }
  source.emit(ops::Gather{table.axis(), table.batch_dims()});
}

inline void scatter_nd(Source& source) {
  source.emit(ops::ScatterNd{source.list(2, "shape")}, {source.input(1), source.input(0)});
}

inline constexpr auto lookup_rules = [] {
  using enum format::Builtin;
  return std::to_array<Rule>({
      {DYNAMIC_UPDATE_SLICE, "update_slice", plain<ops::UpdateSlice{}>},
      {EMBEDDING_LOOKUP, "gather", embedding_lookup},
      {GATHER, "gather", gather},
      {GATHER_ND, "gather_nd", plain<ops::GatherNd{}>},
      {ONE_HOT, "select", one_hot},
      {SCATTER_ND, "scatter_nd", scatter_nd},
  });
}();

}  // namespace tyne::tflite::convert
