// The end of an SSD detector: decode boxes against their anchors, and suppress the overlaps.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <string_view>

#include "tyne/ops/call.hpp"
#include "tyne/tensor/any_tensor.hpp"

namespace tyne::ops {

/// In: encodings [1, boxes, 4 or more], scores [1, boxes, classes, perhaps after a background] and
/// anchors [boxes, 4]; encodings and anchors are y, x, height, width.
/// Out, in float32: boxes [1, slots, 4] as top, left, bottom, right; classes and scores [1, slots];
/// and the count [1]. Unused slots are zero.
struct DetectionPostProcess {
  static constexpr std::string_view name = "detection_postprocess";
  static constexpr Arity arity{3, 3, 4};

  int classes = 1;
  int max_detections = 10;
  int classes_per_detection = 1;  ///< slots for each detection, best class first
  bool per_class = false;         ///< suppress within each class; otherwise by each box's best score
  int detections_per_class = 100;
  float score_threshold = 0;
  float overlap_threshold = 0.5F;  ///< intersection over union
  float y_scale = 10;
  float x_scale = 10;
  float height_scale = 5;
  float width_scale = 5;

  void describe(auto&& field) const {
    field("classes", classes);
    field("max_detections", max_detections);
    field("classes_per_detection", classes_per_detection);
    field("per_class", per_class);
    field("detections_per_class", detections_per_class);
    field("score_threshold", score_threshold);
    field("overlap_threshold", overlap_threshold);
    field("y_scale", y_scale);
    field("x_scale", x_scale);
    field("height_scale", height_scale);
    field("width_scale", width_scale);
  }

  constexpr Status infer(Inputs inputs, Outputs outputs) const {
    for (const TensorInfo& input : inputs) TYNE_TRY(check_arithmetic(input));
    if (std::min({classes, max_detections, classes_per_detection, per_class ? detections_per_class : 1}) < 1) {
      return fail("the numbers of classes and detections must be at least 1");
    }
    if (!(overlap_threshold > 0 && overlap_threshold <= 1)) return fail("the overlap threshold must be in (0, 1]");
    if (!(y_scale > 0 && x_scale > 0 && height_scale > 0 && width_scale > 0))
      return fail("the scales must be positive");
    const Shape& encodings = inputs[0].shape;
    const Shape& scores = inputs[1].shape;
    const int boxes = encodings[1];
    if (encodings != Shape{1, boxes, encodings[2]} || encodings[2] < 4 || scores != Shape{1, boxes, scores[2]} ||
        (scores[2] != classes && scores[2] - 1 != classes) || inputs[2].shape != Shape{boxes, 4}) {
      return fail("encodings ", encodings, ", scores ", scores, " and anchors ", inputs[2].shape, " do not fit ",
                  classes, " classes");
    }
    const Result<int> slots = checked_extent(std::int64_t{max_detections} * classes_per_detection);
    TYNE_TRY(slots);
    outputs[0] = {.shape = {1, *slots, 4}};
    outputs[1] = outputs[2] = {.shape = {1, *slots}};
    outputs[3] = {.shape = {1}};
    return {};
  }

  [[nodiscard]] constexpr kernels::Needs reference_needs(const Site& site) const {
    const auto boxes = static_cast<std::size_t>(site.inputs[2].shape[0]);
    return {.scratch_bytes = boxes * (sizeof(Candidate) + sizeof(Box)) + classes * sizeof(int)};
  }

  TYNE_WHEN_USED
  void reference(const Call& call) const {
    for (std::size_t output = 0; output < call.outputs.size(); ++output) {
      std::fill_n(call.out<float>(output), call.outputs[output].size(), 0.0F);
    }
    with_arithmetic(call.inputs[1].type, [&]<class Score> {
      const Detector<Score> detector(*this, call);
      *call.out<float>(3) =
          static_cast<float>(per_class ? detector.detect_per_class() : detector.detect_by_best_class());
    });
  }

 private:
  struct Candidate {
    float score;
    int box;

    /// Among equal scores the first box wins.
    bool operator<(const Candidate& other) const {
      return score < other.score || (score == other.score && box > other.box);
    }
  };

  struct Box {
    float top, left, bottom, right;

    [[nodiscard]] float area() const { return unfused((bottom - top) * (right - left)); }

    [[nodiscard]] float overlap(const Box& other) const {
      if (area() <= 0 || other.area() <= 0) return 0;
      const float height = std::max(std::min(bottom, other.bottom) - std::max(top, other.top), 0.0F);
      const float width = std::max(std::min(right, other.right) - std::max(left, other.left), 0.0F);
      const float shared = unfused(height * width);
      return shared / (area() + other.area() - shared);
    }
  };

  template <OneOf<float, std::int8_t, std::uint8_t> Score>
  class Detector {
   public:
    Detector(const DetectionPostProcess& op, const Call& call)
        : op_(op),
          call_(call),
          box_count_(call.inputs[2].shape[0]),
          candidates_(reinterpret_cast<Candidate*>(call.scratch)),
          kept_(reinterpret_cast<Box*>(candidates_ + box_count_)),
          ranking_(reinterpret_cast<int*>(kept_ + box_count_)) {}

    [[nodiscard]] int detect_by_best_class() const {
      const auto best_score = [&](int box) {
        const Score* const row = scores(box);
        return std::accumulate(row + 1, row + op_.classes, *row, [](Score a, Score b) { return std::max(a, b); });
      };
      return suppress(op_.max_detections, best_score, [&](int index, Candidate candidate) {
        const Score* const row = scores(candidate.box);
        const int ranked = std::min(op_.classes_per_detection, op_.classes);
        std::iota(ranking_, ranking_ + op_.classes, 0);
        std::partial_sort(ranking_, ranking_ + ranked, ranking_ + op_.classes,
                          [&](int a, int b) { return row[a] > row[b]; });
        for (int rank = 0; rank < ranked; ++rank) {
          write(index * op_.classes_per_detection + rank, kept_[index], ranking_[rank], real(row[ranking_[rank]]));
        }
      });
    }

    [[nodiscard]] int detect_per_class() const {
      int count = 0;
      for (int label = 0; label < op_.classes; ++label) {
        const auto class_score = [&](int box) { return scores(box)[label]; };
        suppress(std::min(op_.detections_per_class, op_.max_detections), class_score,
                 [&](int index, Candidate candidate) {
                   // An insertion sort of the output, which drops whatever falls off its end.
                   int slot = count;
                   for (; slot > 0 && call_.out<float>(2)[slot - 1] < candidate.score; --slot) {
                     if (slot < op_.max_detections) move_down(slot - 1);
                   }
                   if (slot < op_.max_detections) write(slot, kept_[index], label, candidate.score);
                   count = std::min(count + 1, op_.max_detections);
                 });
      }
      return count;
    }

   private:
    /// Keeps up to `limit` boxes, best first, unless a kept one overlaps. Only those looked at are decoded.
    int suppress(int limit, std::invocable<int> auto&& score_of, std::invocable<int, Candidate> auto&& keep) const {
      Candidate* end = candidates_;
      for (int box = 0; box < box_count_; ++box) {
        if (const float score = real(score_of(box)); score >= op_.score_threshold) *end++ = {score, box};
      }
      std::make_heap(candidates_, end);
      int count = 0;
      while (count < limit && end != candidates_) {
        std::pop_heap(candidates_, end--);
        const Box box = decode(end->box);
        if (std::any_of(kept_, kept_ + count,
                        [&](const Box& kept) { return kept.overlap(box) > op_.overlap_threshold; })) {
          continue;
        }
        kept_[count] = box;
        keep(count++, *end);
      }
      return count;
    }

    [[nodiscard]] Box decode(std::ptrdiff_t box) const {
      const auto value = [&](std::size_t input, int coordinate) {
        const AnyView tensor(call_.inputs[input], call_.data[input]);
        return double{static_cast<float>(tensor.real(box * tensor.info().shape.back() + coordinate))};
      };
      const auto y = static_cast<float>(unfused(value(0, 0) / op_.y_scale * value(2, 2)) + value(2, 0));
      const auto x = static_cast<float>(unfused(value(0, 1) / op_.x_scale * value(2, 3)) + value(2, 1));
      const auto half_height = static_cast<float>(std::exp(value(0, 2) / op_.height_scale) / 2 * value(2, 2));
      const auto half_width = static_cast<float>(std::exp(value(0, 3) / op_.width_scale) / 2 * value(2, 3));
      return {y - half_height, x - half_width, y + half_height, x + half_width};
    }

    /// Without the background.
    [[nodiscard]] const Score* scores(std::ptrdiff_t box) const {
      return call_.in<Score>(1) + (box + 1) * call_.inputs[1].shape[2] - op_.classes;
    }

    [[nodiscard]] float real(Score score) const {
      if constexpr (Code<Score>) {
        return dequantize(score, call_.inputs[1].quantization);
      } else {
        return score;
      }
    }

    void write(std::ptrdiff_t slot, const Box& box, int label, float score) const {
      std::ranges::copy(std::array{box.top, box.left, box.bottom, box.right}, call_.out<float>(0) + 4 * slot);
      call_.out<float>(1)[slot] = static_cast<float>(label);
      call_.out<float>(2)[slot] = score;
    }

    void move_down(std::ptrdiff_t slot) const {
      std::copy_n(call_.out<float>(0) + 4 * slot, 4, call_.out<float>(0) + 4 * (slot + 1));
      for (const std::size_t output : {1, 2}) call_.out<float>(output)[slot + 1] = call_.out<float>(output)[slot];
    }

    const DetectionPostProcess& op_;
    const Call& call_;
    int box_count_;
    Candidate* candidates_;
    Box* kept_;
    int* ranking_;
  };
};

}  // namespace tyne::ops
