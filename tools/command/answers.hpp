// A model's outputs, for people to read.
#pragma once

#include <cstddef>

#include "labels.hpp"
#include "tyne/runtime/model.hpp"

namespace tyne::command {

/// Each output's range and first values.
void print_summary(const Model& model);

/// The detections of a detector; otherwise the `top` classes of each output that the labels fit.
Status print_labelled(const Model& model, const Labels& labels, std::size_t top);

}  // namespace tyne::command
