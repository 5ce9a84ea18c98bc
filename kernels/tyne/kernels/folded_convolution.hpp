// Transposed and 3-D convolutions, by way of the 2-D one that conv/layer.hpp folds them into.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "tyne/kernels/any_convolution.hpp"
#include "tyne/kernels/conv/layer.hpp"
#include "tyne/kernels/copy.hpp"

namespace tyne::kernels {

struct FoldedConvolution {
  static constexpr std::string_view name = "folded_dot";

  AnyConvolution folded;  ///< for one plane of one image
  Layer layer;
  std::size_t gathered_bytes;  ///< none if the layer is flat
  std::size_t phases_bytes;    ///< none unless it is transposed

  static constexpr FoldedConvolution of(const AnyConvolution& folded, const Layer& layer, const ConvShape& shape) {
    const Window& window = shape.window;
    // Runs of bytes are copied in whole vectors.
    const auto with_overrun = [](std::size_t bytes) { return round_up(bytes + alignment, alignment); };
    return {folded, layer,
            layer.is_flat() ? 0 : with_overrun(size_of(folded.input) * window.y.input * window.x.input * shape.inputs),
            layer.transposed ? with_overrun(size_of(folded.output) * window.y.output * window.x.output * shape.outputs)
                             : 0};
  }

  [[nodiscard]] constexpr Needs needs() const {
    const Needs inner = folded.needs();
    Needs all{.packed_bytes = inner.packed_bytes, .scratch_bytes = gathered_bytes + phases_bytes + inner.scratch_bytes};
    if (layer.is_flat() && layer.shape.window.batches == 1) all.lead = 0;
    return all;
  }

  [[nodiscard]] std::size_t used_bytes(const std::byte* packed) const { return folded.used_bytes(packed); }

  template <simd::Target T>
  TYNE_INLINE void run(const Buffers& buffers) const {
    const Window& window = layer.shape.window;
    const std::size_t input_plane = input_pixel() * window.y.input * window.x.input;
    const std::size_t output_plane = output_pixel() * window.y.output * window.x.output;
    const FoldedAxis planes = layer.planes();
    auto* const gathered = reinterpret_cast<std::uint8_t*>(buffers.scratch);
    std::uint8_t* const phases = gathered + gathered_bytes;
    for (int batch = 0; batch < window.batches; ++batch) {
      const std::uint8_t* const input = buffers.in<std::uint8_t>() + batch * input_plane * layer.z.input;
      std::uint8_t* const output = buffers.out<std::uint8_t>() + batch * output_plane * layer.z.output;
      for (int plane = 0; plane < planes.folded().output; ++plane) {
        const void* const from = gathered_bytes > 0 ? gather<T>(input, plane, gathered) : input;
        folded.run_dense<T>({&from, layer.transposed ? phases : output + plane * output_plane, buffers.packed,
                             buffers.scratch + gathered_bytes + phases_bytes});
        for (int phase = 0; layer.transposed && phase < planes.phases(); ++phase) {
          const int z = plane * planes.phases() + phase - planes.cropped();
          if (z >= 0 && z < layer.z.output) scatter<T>(phases, phase, output + z * output_plane);
        }
      }
    }
  }

 private:
  [[nodiscard]] TYNE_INLINE std::size_t input_pixel() const { return size_of(folded.input) * layer.shape.inputs; }
  [[nodiscard]] TYNE_INLINE std::size_t output_pixel() const { return size_of(folded.output) * layer.shape.outputs; }

  /// Lays the planes under the window side by side, pixel by pixel. They are floats, so padding is zero bytes.
  template <simd::Target T>
  [[gnu::noinline]] TYNE_FLATTEN const std::uint8_t* gather(const std::uint8_t* image, int plane,
                                                            std::uint8_t* gathered) const {
    const WindowAxis z = layer.planes().folded();
    const std::size_t pixel = input_pixel();
    const std::size_t plane_size = pixel * layer.shape.window.y.input * layer.shape.window.x.input;
    const std::uint8_t* const end = image + plane_size * z.input;
    const typename T::Bytes zeros(0);
    std::uint8_t* to = gathered;
    for (std::size_t at = 0; at < plane_size; at += pixel) {
      for (int tap = 0; tap < z.taps; ++tap, to += pixel) {
        const int source = z.source(plane, tap);
        for (std::size_t i = 0; i < pixel; i += simd::width<T, std::uint8_t>) {
          T::store(to + i, z.contains(source) ? load_before<T>(image + source * plane_size + at + i, end) : zeros);
        }
      }
    }
    return gathered;
  }

  /// Writes one plane of the output from the phases of its rows and columns.
  template <simd::Target T>
  [[gnu::noinline]] TYNE_FLATTEN void scatter(const std::uint8_t* phases, int plane_phase, std::uint8_t* to) const {
    const FoldedAxis rows = layer.rows();
    const FoldedAxis columns = layer.columns();
    const std::size_t run = output_pixel() * columns.phases();
    const std::size_t folded_pixel = run * rows.phases() * layer.planes().phases();
    const std::size_t folded_row = folded_pixel * columns.folded().output;
    const std::size_t cropped = output_pixel() * columns.cropped();
    const std::size_t row_bytes = output_pixel() * columns.own.output;
    const std::size_t head = cropped > 0 ? std::min(run - cropped, row_bytes) : 0;
    const std::size_t whole = (row_bytes - head) / run;
    const std::size_t tail = (row_bytes - head) % run;
    with_copier<T>(run, [&](auto copy) TYNE_INLINE_LAMBDA {
      for (int y = rows.cropped(); y < rows.cropped() + rows.own.output; ++y, to += row_bytes) {
        const std::uint8_t* from =
            phases + y / rows.phases() * folded_row + (plane_phase * rows.phases() + y % rows.phases()) * run;
        if (head > 0) {
          copy_run<T>(to, from + cropped, head);
          from += folded_pixel;
        }
        for (std::size_t x = 0; x < whole; ++x) copy(to + head + x * run, from + x * folded_pixel);
        if (tail > 0) copy_run<T>(to + row_bytes - tail, from + whole * folded_pixel, tail);
      }
    });
  }
};

}  // namespace tyne::kernels
