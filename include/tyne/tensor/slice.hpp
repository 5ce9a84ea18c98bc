// Views of a part of a tensor.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "tyne/tensor/stop.hpp"
#include "tyne/tensor/views.hpp"

namespace tyne {

namespace slicing {

/// From `first` towards `last`, which is left out.
struct Steps {
  std::int64_t first;
  std::int64_t last;
  std::int64_t step;

  [[nodiscard]] constexpr int count() const {
    return static_cast<int>((last - first + step + (step > 0 ? -1 : 1)) / step);
  }
  [[nodiscard]] constexpr bool fits(int extent) const {
    if (step > 0) return 0 <= first && first <= last && last <= extent;
    return step < 0 && -1 <= last && last <= first && first < extent;
  }
};

/// What is known of a selection before running, which decides whether a slice is dense.
enum class Kind : std::uint8_t { index, run, whole, scattered };

// A selector has a `kind`, the `dim` that it makes of a constant or dynamic one, and its `steps` along an extent.

struct Index {
  std::int64_t index;

  static constexpr Kind kind = Kind::index;
  template <int Dim>
  static constexpr int dim = 1;
  [[nodiscard]] constexpr Steps steps(int /*extent*/) const {
    return {index, index < std::numeric_limits<std::int64_t>::max() ? index + 1 : index, 1};
  }
};

template <Kind Known>
struct Range {
  Steps given;

  static constexpr Kind kind = Known;
  template <int Dim>
  static constexpr int dim = dynamic;
  [[nodiscard]] constexpr Steps steps(int /*extent*/) const { return given; }
};

template <int First, int Last, int Step>
struct ConstantRange {
  static constexpr Steps given{First, Last, Step};

  static constexpr Kind kind = Step == 1 ? Kind::run : Kind::scattered;
  template <int Dim>
  static constexpr int dim = [] {
    static_assert(given.fits(Dim == dynamic ? std::max(First + 1, Last) : Dim), "the range is outside its axis");
    return given.count();
  }();
  static constexpr Steps steps(int /*extent*/) { return given; }
};

template <bool Reversed>
struct Whole {
  static constexpr Kind kind = Reversed ? Kind::scattered : Kind::whole;
  template <int Dim>
  static constexpr int dim = Dim;
  static constexpr Steps steps(int extent) { return Reversed ? Steps{extent - 1, -1, -1} : Steps{0, extent, 1}; }
};

template <class S>
concept Selector = std::same_as<decltype(S::kind), const Kind>;

constexpr Index selector_of(std::integral auto index) { return {static_cast<std::int64_t>(index)}; }
constexpr auto selector_of(Selector auto selector) { return selector; }

/// Indices, then at most one run, then whole axes.
template <Selector... Selectors>
inline constexpr bool stays_dense = [] {
  bool kept_an_axis = false;
  for (const Kind kind : {Selectors::kind...}) {
    if (kind == Kind::scattered || (kept_an_axis && kind != Kind::whole)) return false;
    kept_an_axis = kind != Kind::index;
  }
  return true;
}();

template <Kind Known, int Dim>
struct Selected {};

/// Puts the dim that a selector keeps, if any, after those of the axes before it.
template <int... Before, Kind Known, int Dim>
auto operator+(Extents<Before...> before, Selected<Known, Dim> axis)
    -> std::conditional_t<Known == Kind::index, Extents<Before...>, Extents<Before..., Dim>>;

/// Axes without a selector are kept whole.
template <bool Dense, class E, int... Dims, Selector... Selectors>
constexpr auto select(const StridedView<E, Dims...>& view, Selectors... selectors) {
  if constexpr (sizeof...(Selectors) < sizeof...(Dims)) {
    return select<Dense>(view, selectors..., Whole<false>{});
  } else {
    using Kept = decltype((Extents<>() + ... + Selected<Selectors::kind, Selectors::template dim<Dims>>{}));
    std::array<int, Kept::rank> sizes{};
    std::array<std::ptrdiff_t, Kept::rank> strides{};
    std::ptrdiff_t offset = 0;
    int axis = 0;
    int kept = 0;
    const auto narrow = [&]<class S>(S selector) {
      const int extent = view.extents().sizes()[axis];
      const Steps steps = selector.steps(extent);
      if (!steps.fits(extent)) {
        detail::stop("the slice ", steps.first, ":", steps.last, ":", steps.step, " is outside axis ", axis, " of ",
                     view.shape());
      }
      const std::ptrdiff_t stride = view.strides()[axis++];
      offset += stride * static_cast<std::ptrdiff_t>(steps.first);
      if constexpr (S::kind != Kind::index) {
        sizes[kept] = steps.count();
        strides[kept++] = stride * static_cast<std::ptrdiff_t>(steps.step);
      }
    };
    (narrow(selectors), ...);

    const Kept extents = Kept::from(sizes);
    // An empty slice may start outside the buffer.
    E* const origin = view.origin() + (extents.size() == 0 ? 0 : offset);
    if constexpr (Dense && stays_dense<Selectors...>) {
      return TensorView(origin, extents);
    } else {
      return StridedView(origin, extents, strides);
    }
  }
}

}  // namespace slicing

/// The indices from `first` up to, but without, `last`.
constexpr slicing::Range<slicing::Kind::run> range(int first, int last) { return {{first, last, 1}}; }

/// A negative step counts down, to a `last` as low as -1.
constexpr slicing::Range<slicing::Kind::scattered> range(int first, int last, int step) {
  return {{first, last, step}};
}

/// Gives the axis a constant extent.
template <int First, int Last, int Step = 1>
  requires(Step != 0 && slicing::Steps{First, Last, Step}.count() > 0)
constexpr slicing::ConstantRange<First, Last, Step> range() {
  return {};
}

constexpr slicing::Whole<false> all() { return {}; }
constexpr slicing::Whole<true> reversed() { return {}; }

/// Takes an index, which drops its axis, or a range for each leading axis. Scales along an axis would no longer line
/// up, so such tensors have no slices.
template <Viewable X, class... Parts>
  requires(sizeof...(Parts) > 0 && sizeof...(Parts) <= ExtentsOf<X>::rank &&
           !element_quantization<ElementOf<X>>.per_axis()) &&
          ((std::integral<Parts> || slicing::Selector<Parts>) && ...)
constexpr auto slice(X&& x, Parts... parts) {
  return slicing::select<detail::DenseView<decltype(as_view(x))>>(detail::strided(as_view(x)),
                                                                  slicing::selector_of(parts)...);
}

}  // namespace tyne
